// The active row's context in the side pane: length limit, notes, memory matches, terms and tags.
import { isFormTag, toAtoms } from "./atoms.js";
import { listTagIds, renderAtoms } from "./cell.js";
import { postJson } from "./connection.js";
import { createButton, createElement, createText, formatCount, getElement } from "./dom.js";
import { countCodePoints } from "./search.js";
import { mapTargetCodes } from "./splicing.js";

const MAX_SHORTCUTS = 9;
const contextByRow = new WeakMap();

/** Resolves to the `matches`, `terms` and `tags` of `row`, or to null if the request fails. */
export function loadContext(row, previousRow) {
  if (!contextByRow.has(row)) {
    const request = { segment: row.segment, previous_source: previousRow?.segment.source ?? "" };
    const handleError = () => {
      contextByRow.delete(row);
      return null;
    };
    contextByRow.set(row, postJson("editor/context", request).catch(handleError));
  }
  return contextByRow.get(row);
}

/** Return the matches and then the approved terms, in the order of their shortcuts. */
export const listInsertions = ({ matches, terms }) => [
  ...matches,
  ...terms.filter((term) => !term.forbidden),
];

export const getMatchAtoms = (match, segment) => toAtoms(match.target, mapTargetCodes(match, segment));

export function drawLength(row) {
  const { target = "", max_length, max_bytes } = row?.segment ?? {};
  const limits = [
    [countCodePoints(target), max_length, "characters"],
    [new TextEncoder().encode(target).length, max_bytes, "bytes"],
  ].filter(([, limit]) => Number.isInteger(limit));
  getElement("length").replaceChildren(
    ...limits.map(([size, limit, unit]) =>
      createElement(
        "div",
        size > limit ? "critical" : "",
        `${formatCount(size)} of ${formatCount(limit)} ${unit}`,
      ),
    ),
  );
}

function createSection(title, className, items) {
  const list = createElement(
    "ul",
    className,
    ...items.map((children) => createElement("li", "", ...children)),
  );
  return items.length ? [createElement("h2", "", title), list] : [];
}

/** Return the source of `match`, with the words that the segment's `source` lacks or adds. */
function createDifferences(match, source) {
  const [old, current] = [[...match.source], [...source]];
  const nodes = [];
  let position = 0;
  for (const { old: removed, new: added } of match.differences) {
    nodes.push(old.slice(position, removed.start).join(""));
    if (removed.start < removed.end)
      nodes.push(createElement("del", "", old.slice(removed.start, removed.end).join("")));
    if (added.start < added.end)
      nodes.push(createElement("ins", "", current.slice(added.start, added.end).join("")));
    position = removed.end;
  }
  return Object.assign(createElement("div", "remark", ...nodes, old.slice(position).join("")), {
    dir: "auto",
  });
}

/** `context` is null while it loads. `actions` has the handlers `insertEntry` and `insertTag`. */
export function drawContext(row, context, actions) {
  if (!row) return getElement("context").replaceChildren();
  const { segment } = row;
  const { matches = [], terms = [], tags = {} } = context ?? {};
  const insertions = listInsertions({ matches, terms });
  const createShortcut = (prefix, index, action) =>
    row.locked ? "" : createButton(index < MAX_SHORTCUTS ? `${prefix}${index + 1}` : "Insert", action, "key");
  const createEntryShortcut = (entry) => {
    const index = insertions.indexOf(entry);
    return createShortcut("Ctrl+", index, () => actions.insertEntry(index));
  };
  const createMatch = (match) => {
    const target = Object.assign(createElement("div", "match-target"), { dir: row.getDirection("target") });
    renderAtoms(target, getMatchAtoms(match, segment), segment);
    const rate = createElement("b", "", match.percent > 100 ? "Context match" : `${match.percent}%`);
    const heading = createElement("span", "", rate, ` ${match.memory}`);
    return [heading, createEntryShortcut(match), createDifferences(match, segment.source), target];
  };
  const createTerm = (term) => [
    createElement(
      "span",
      "",
      createText(term.source),
      " → ",
      createText(term.target, term.forbidden ? "forbidden" : ""),
    ),
    term.forbidden ? createElement("span", "critical", "Forbidden") : createEntryShortcut(term),
  ];
  const createTag = (id, index) => {
    const code = segment.source_codes.find((candidate) => candidate.id === id);
    const label = createElement("span");
    renderAtoms(label, [{ kind: code.kind, id }], segment);
    const kind = isFormTag(code)
      ? "Starts a plural form"
      : code.kind === "empty"
        ? "Standalone tag"
        : "Tag pair";
    const description = Object.hasOwn(tags, id) && tags[id];
    label.lastChild.replaceWith(
      " ",
      description ? createElement("code", "", description) : `${kind}, ID ${id}`,
    );
    if (code.sub_text) label.append(" ", createText(code.sub_text));
    return [label, createShortcut("Ctrl+Shift+", index, () => actions.insertTag(index))];
  };
  getElement("context").replaceChildren(
    ...createSection(
      "Notes",
      "notes",
      segment.notes.map((note) => [createText(note)]),
    ),
    ...createSection("Memory", "matches", matches.map(createMatch)),
    ...createSection("Glossary", "terms", terms.map(createTerm)),
    ...createSection("Tags", "tags", listTagIds(segment.source_codes).map(createTag)),
  );
}
