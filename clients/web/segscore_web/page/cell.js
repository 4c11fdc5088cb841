// Conversion between atoms and the DOM. A cell holds only text nodes, placeholders, tags and a closing <br>.
import { isTag } from "./atoms.js";
import { createElement } from "./dom.js";
import { isolatePlaceholders } from "./placeholders.js";

/** A tag is an image, because the caret can enter any other element. */
function createTagImage(atom, number) {
  const [width, height] = [11 + 7 * String(number).length, 17];
  const svg =
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">` +
    `<text x="50%" y="12.5" text-anchor="middle" fill="white" font-size="11" font-weight="600" ` +
    `font-family="sans-serif">${number}</text></svg>`;
  const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  // Without an `alt`, the browser copies the title as if it were text.
  const tag = Object.assign(createElement("img", "tag"), { width, height, src, alt: "" });
  tag.title =
    tag.ariaLabel = `Tag ${atom.id}${{ open: ", opening", close: ", closing", empty: "" }[atom.kind]}`;
  Object.assign(tag.dataset, atom, { label: number });
  return tag;
}

/** Files name tags with anything from digits to UUIDs, so they are numbered by this order instead. */
export const listTagIds = (codes) => [...new Set(codes.map((code) => code.id))];

export function renderAtoms(cell, atoms, segment) {
  const ids = listTagIds([...segment.source_codes, ...segment.target_codes]);
  const nodes = [""];
  for (const atom of atoms) {
    if (isTag(atom)) nodes.push(createTagImage(atom, ids.indexOf(atom.id) + 1), "");
    else nodes[nodes.length - 1] += atom;
  }
  // The bidirectional algorithm would display "%@" as "@%" in right-to-left text.
  const isolate = (node) =>
    cell.dir === "ltr" || typeof node !== "string" ? node : isolatePlaceholders(node);
  // Without the <br>, an empty last line would have no caret position.
  cell.replaceChildren(...nodes.filter(Boolean).flatMap(isolate), createElement("br"));
}

export function readAtoms(node) {
  if (node.nodeType === Node.TEXT_NODE) return [...node.data];
  if (node.className === "tag") return [{ kind: node.dataset.kind, id: node.dataset.id }];
  return [...node.childNodes].flatMap(readAtoms);
}

export function getAtomIndex(cell, node, offset) {
  const before = new Range();
  before.setStart(cell, 0);
  before.setEnd(node, offset);
  return readAtoms(before.cloneContents()).length;
}

export function getAtomSpan(cell, range) {
  return [
    getAtomIndex(cell, range.startContainer, range.startOffset),
    getAtomIndex(cell, range.endContainer, range.endOffset),
  ];
}

export function getSelectedSpan(cell) {
  const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
  if (range && cell.contains(range.commonAncestorContainer)) return getAtomSpan(cell, range);
  const end = readAtoms(cell).length;
  return [end, end];
}

/** Return the DOM position before code point `index`, or before atom `index` if `countTags`. */
function getDomPosition(cell, index, { countTags = false, afterTags = false } = {}) {
  for (const [position, child] of cell.childNodes.entries()) {
    const node = child.className === "placeholder" ? (child.firstChild ?? child) : child;
    if (node.nodeType === Node.TEXT_NODE) {
      const characters = [...node.data];
      const isInside = afterTags ? index < characters.length : index <= characters.length;
      if (isInside) return [node, characters.slice(0, index).join("").length];
      index -= characters.length;
    } else if (node.nodeName === "BR" || (countTags && index-- === 0)) return [cell, position];
  }
  return [cell, cell.childNodes.length];
}

export function setCaret(cell, index) {
  getSelection().collapse(...getDomPosition(cell, index, { countTags: true }));
}

/** Return the DOM range of a highlight, whose `start` and `end` count code points of the plain text. */
export function createTextRange(cell, { start, end }) {
  const range = new Range();
  range.setStart(...getDomPosition(cell, start, { afterTags: true }));
  range.setEnd(...getDomPosition(cell, end));
  return range;
}

/** Whether the caret is on the last line (`step` 1) or the first (`step` -1). */
export function isCaretOnEdgeLine(cell, step) {
  if (!getSelection().rangeCount) return true;
  const caret = getSelection().getRangeAt(0);
  const { startContainer: node, startOffset: offset } = caret;
  const adjacentNode = node === cell ? cell.childNodes[offset] : node.nextSibling;
  const box = caret.getClientRects()[0] ?? adjacentNode?.getClientRects?.()[0];
  if (!box) return true;
  const cellRange = new Range();
  cellRange.selectNodeContents(cell);
  const { top, bottom } = cellRange.getBoundingClientRect();
  return (step > 0 ? bottom - box.bottom : box.top - top) < box.height / 2;
}
