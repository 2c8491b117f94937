import { element, filler, joined, keyButton, keyName, list, paragraph, quoted, verdict, wire } from "./parts.js";

const hex = (print) => print.toString(16).padStart(2, "0");

export function showCuckoo(section, ask) {
  const fill = filler(section);
  const act = wire(section, ask, (reply) => {
    const { buckets, len, capacity, focus } = reply;
    fill(".buckets", buckets.map((slots, index) => bucket(slots, index, focus)));
    fill(".load", `${len} of ${capacity} slots are in use.`);
    fill(".story", focus ? story(reply) : paragraph("Every slot is vacant. Insert a key."));
  });
  for (const key of ["ant", "bee", "cat", "dog", "eel", "fox"]) act({ action: "insert", key });
}

function bucket(slots, index, focus) {
  const slot = (resident) => {
    if (!resident) return element("div", "slot vacant");
    const { key, print } = resident;
    const moved = focus?.moves.some((move) => move.key === key && move.to === index);
    return keyButton(key, ["slot", key === focus?.key && "chosen", moved && "moved"], element("b", "", hex(print)), keyName(key));
  };
  return element("div", ["bucket", focus?.buckets.includes(index) && "lit"], element("small", "", index), slots.map(slot));
}

function story({ focus }) {
  const { key, print, buckets, outcome, moves, homes, twins } = focus;
  const name = quoted(key);
  const copies = homes.length;
  const filled = [...new Set(homes)].sort();
  const where = `${filled.length > 1 ? "buckets" : "bucket"} ${filled.join(" and ")}`;
  const headlines = {
    inserted: ["good", name, ` goes into bucket ${homes.at(-1)}${copies > 1 ? ` as copy ${copies}` : ""}${moves.length ? ", after a displacement" : ""}.`],
    full: ["wrong", name, ` is refused: ${copies === 4 * buckets.length ? "its own copies fill every slot that it may use" : "no chain of moves makes room"}. Every other key stays where it was.`],
    present: ["good", name, ` is found in ${where}.`],
    absent: ["plain", name, " is certainly not in the filter."],
    removed: copies
      ? ["plain", "One copy of ", name, ` is removed. It is still found, in ${where}.`]
      : ["good", name, ` is removed, and a slot is free again.${twins.length ? " It is still found, as a false positive." : ""}`],
    "false-positive": ["wrong", "False positive: ", name, " has another key's fingerprint and buckets."],
    "unsafe-removal": ["wrong", name, " was never inserted, so it is left alone. Removing it would erase another key's fingerprint."],
  };
  const places = buckets.length > 1 ? `bucket ${buckets.join(" or ")}` : `bucket ${buckets[0]} only`;
  return [
    verdict(...headlines[outcome]),
    list([
      ["Its fingerprint is ", element("code", "", hex(print)), `, and belongs in ${places}.`],
      ...moves.map(({ key, from, to }) => [quoted(key), ` moved from bucket ${from} to bucket ${to} to make room.`]),
      copies > 1 && `The filter holds ${copies} copies of it. Each insert takes a slot, and each removal frees one.`,
      twins.length > 0 && ["The filter cannot tell it from ", joined(twins.map(quoted), ", "), ": the fingerprint and the buckets are the same."],
    ].filter(Boolean)),
  ];
}
