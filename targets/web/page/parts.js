// What the sections share. Text reaches the page only as text nodes, never as markup.

/** An element of these classes, which may be a list with falsy entries. */
export function element(tag, classes, ...children) {
  const node = document.createElement(tag);
  node.className = [classes].flat().filter(Boolean).join(" ");
  node.append(...children.flat(Infinity));
  return node;
}

export const number = (value) => value.toLocaleString("en-US");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const keyName = (key) => element("bdi", "", spelled(key));
export const quoted = (key) => element("bdi", "key", spelled(key));
export const paragraph = (...children) => element("p", "", children);
export const verdict = (tone, ...children) => element("p", ["verdict", tone], children);
export const list = (items) => element("ul", "", items.map((item) => element("li", "", item)));

// Spaces that no eye can count, other blanks, and characters with no shape, except within an emoji.
const UNSEEN = /^ | $| (?= )|(?<= ) |(?! |(?<=\p{Extended_Pictographic}|\p{Emoji_Modifier}|\ufe0f)[\u200d\ufe0f])[\p{Z}\p{Cc}\p{Default_Ignorable_Code_Point}]/u;

/** A key with a sign for each character that would make it look like another key. */
function spelled(key) {
  // A letter and a separate accent look like the accented letter.
  const accents = key === key.normalize() ? "" : "|\\p{M}";
  const sign = (character) => (character === " " ? "␣" : `U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`);
  const pieces = key.split(new RegExp(`(${UNSEEN.source}${accents})`, "u"));
  return pieces.map((piece, index) => (index % 2 ? element("span", "unseen", sign(piece)) : piece));
}

/** The first few items with a separator between them, and a count of the rest. */
export function joined(items, separator) {
  const shown = items.slice(0, 4).flatMap((item, index) => (index ? [separator, item] : [item]));
  return items.length > 4 ? [shown, ` and ${items.length - 4} more`] : shown;
}

export function cell(position, value, classes) {
  return element("div", ["cell", ...classes], element("small", "", position), element("b", "", value));
}

/** A button that stands for a key: a click on it looks the key up. */
export function keyButton(key, classes, ...children) {
  const button = element("button", classes, children);
  Object.assign(button.dataset, { action: "look-up", key });
  button.title = keyName(key).textContent;
  return button;
}

/**
 * Sends each action of the section's form and buttons to `ask`, and hands the reply to `draw`.
 * Returns a function that does the same for an action of the caller's.
 */
export function wire(section, ask, draw) {
  const act = (request) => draw(ask(request), request);
  const { key: input } = section.querySelector("form").elements;
  section.addEventListener("submit", (event) => {
    event.preventDefault();
    act({ action: event.submitter.value, key: input.value.toWellFormed() });
    // Enter in the field means the first button, so any other keeps the focus.
    if (event.submitter.matches(".primary")) input.select();
    else event.submitter.focus();
  });
  section.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-action]");
    if (!button) return;
    const { action, key, count } = button.dataset;
    const [seed] = crypto.getRandomValues(new Uint32Array(1));
    act({ action, key, count: Number(count), seed });
    if (key === undefined) return;
    input.value = key;
    // Drawing replaced the button, and a keyboard would lose its place.
    section.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus();
  });
  return act;
}

/** A function that replaces the contents of one of the section's parts. */
export function filler(section) {
  return (selector, ...children) =>
    section.querySelector(selector).replaceChildren(...children.flat(Infinity));
}
