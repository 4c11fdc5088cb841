// The explanation of the highlight under the pointer.
import { createTextRange } from "./cell.js";
import { getElement, createElement, createText } from "./dom.js";
import { highlightLayers, getPaintedHighlights, findRow } from "./row_view.js";

export const sortBySeverity = (highlights) =>
  highlights.toSorted((a, b) => highlightLayers[b.severity].priority - highlightLayers[a.severity].priority);
const getOtherSide = (highlight) => (highlight.side === "source" ? "target" : "source");
export const createHeading = (highlight) =>
  createElement("b", highlight.severity, `${highlight.severity} ${highlight.category.replaceAll("_", " ")}`);

export function createQuote(row, side, ranges) {
  const characters = [...row.segment[side]];
  const text = ranges.map(({ start, end }) => characters.slice(start, end).join("")).join(" … ");
  return createElement("span", "words", "“", createText(text), "”");
}

export function showLinks(row, highlights) {
  highlightLayers.linked.clear();
  for (const highlight of row?.element ? highlights : []) {
    for (const link of highlight.links)
      highlightLayers.linked.add(createTextRange(row.getCell(getOtherSide(highlight)), link));
  }
}

export function hideTooltip() {
  getElement("tip").hidden = true;
  highlightLayers.linked.clear();
}

function handlePointerMove({ target, clientX: x, clientY: y, buttons }) {
  const row = buttons ? null : findRow(target);
  const containsPointer = (box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
  const findHoveredBox = ({ range }) => [...range.getClientRects()].find(containsPointer);
  const hits = row ? getPaintedHighlights(row).filter(findHoveredBox) : [];
  if (!hits.length) return hideTooltip();
  const tooltip = getElement("tip");
  const highlights = sortBySeverity(hits.map(({ highlight }) => highlight));
  const createExplanation = (highlight) => {
    const side = getOtherSide(highlight);
    const linked = createElement("small", "", `In the ${side}: `, createQuote(row, side, highlight.links));
    return createElement(
      "div",
      "issue",
      createHeading(highlight),
      highlight.message,
      highlight.links.length ? linked : "",
    );
  };
  tooltip.replaceChildren(...highlights.map(createExplanation));
  tooltip.hidden = false;
  const { left, top, bottom } = findHoveredBox(hits[0]);
  const fitsBelow = bottom + 8 + tooltip.offsetHeight < innerHeight;
  tooltip.style.left = `${Math.min(left, innerWidth - tooltip.offsetWidth - 12)}px`;
  tooltip.style.top = `${fitsBelow ? bottom + 8 : top - 8 - tooltip.offsetHeight}px`;
  showLinks(row, highlights);
}

export function watchPointer(grid) {
  grid.addEventListener("pointermove", handlePointerMove);
  for (const type of ["pointerleave", "scroll", "keydown"]) grid.addEventListener(type, hideTooltip);
}
