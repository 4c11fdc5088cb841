// Placeholders and markup that stand in the text itself, such as %@, {name} and <b>.

const PLACEHOLDER = new RegExp(
  [
    /%#@\w+@/,
    /%(?:\d+\$|\([\w.]+\))?[-+#0']*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh|ll|[hlLqz])?[@a-zA-Z]/,
    /%L?\d+%?|\$\d+|\$\(\w+\)|\$[A-Za-z_]\w*\$?/,
    /[$%#]?\{\{[ -z|~]+?\}\}|[$%#]?\{[ -z|~]*\}/,
    /<\/?[A-Za-z0-9][ -;=?-~]*>|&#?\w+;|\\[nrt]/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);

/** Return the `start` and `end`, in UTF-16 units, of each placeholder in `text`. */
export const findPlaceholders = (text) =>
  Array.from(text.matchAll(PLACEHOLDER), ({ index, 0: { length } }) => ({
    start: index,
    end: index + length,
  }));

/** Return `text` as strings and elements, which keep each placeholder left to right in any context. */
export function isolatePlaceholders(text) {
  const nodes = [];
  let position = 0;
  for (const { start, end } of findPlaceholders(text)) {
    const properties = { className: "placeholder", dir: "ltr", textContent: text.slice(start, end) };
    nodes.push(text.slice(position, start), Object.assign(document.createElement("span"), properties));
    position = end;
  }
  return [...nodes, text.slice(position)].filter(Boolean);
}
