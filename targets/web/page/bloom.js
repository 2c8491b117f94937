import { cell, counted, filler, joined, keyButton, keyName, list, paragraph, quoted, verdict, wire } from "./parts.js";

export function showBloom(section, ask) {
  const fill = filler(section);
  const act = wire(section, ask, (reply) => {
    const { length, set, rate, keys, focus } = reply;
    fill(".cells", Array.from({ length }, (_, index) => bit(reply, index)));
    fill(".set-bits", `${set.length} of ${length}`);
    fill(".rate", rate.toLocaleString("en-US", { style: "percent", maximumSignificantDigits: 2 }));
    fill(".keys", keys.map((key) => keyButton(key, ["chip", key === focus?.key && "lit"], keyName(key))));
    fill(".story", story(reply));
  });
  act({ action: "sample" });
  act({ action: "sample" });
}

function bit({ set, focus }, index) {
  const isSet = set.includes(index);
  const probed = focus?.probes.some(({ bit }) => bit === index);
  const mistaken = focus?.found && !focus.inserted;
  return cell(index, Number(isSet), [isSet ? "set" : "blank", probed && "lit", probed && isSet && (mistaken ? "moved" : "chosen")]);
}

function story({ keys, focus, tries }) {
  if (!keys.length && !focus) return paragraph("Every bit is clear, so no key can be a false positive. Insert some.");
  if (!focus) return paragraph("The search found no false positive. Insert more keys.");
  const { key, found, inserted, probes } = focus;
  const probe = ({ bit, setBy }) =>
    setBy.length ? [`Bit ${bit} was set by `, joined(setBy.map(quoted), ", "), "."] : `Bit ${bit} is clear.`;
  let headline = verdict("plain", quoted(key), " is certainly not in the filter.");
  if (inserted) headline = verdict("good", quoted(key), " is found, as an inserted key always is.");
  else if (found) headline = verdict("wrong", "False positive: ", quoted(key), " is found, but was never inserted.");
  return [headline, list(probes.map(probe)), tries ? paragraph(`Finding it took ${counted(tries, "look-up")}.`) : []];
}
