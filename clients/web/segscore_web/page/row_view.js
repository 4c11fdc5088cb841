// Rendering of a row. Highlights are painted over the text and never change the DOM, which
// would move the caret and break an input method's composition.
import { renderAtoms, createTextRange } from "./cell.js";
import { formatCount, getElement, setText } from "./dom.js";
import { getSearch } from "./filters.js";
import { findTargetMatches } from "./matches.js";

export const highlightLayers = {};
for (const [priority, name] of ["minor", "major", "critical", "linked", "skipped", "match", "current"].entries()) {
  highlightLayers[name] = Object.assign(new Highlight(), { priority });
  CSS.highlights.set(name, highlightLayers[name]);
}

const rowByElement = new WeakMap();
export const findRow = (node) => rowByElement.get(node.closest?.(".row"));

const paintedByRow = new WeakMap();
/** Return the highlights of a mounted `row`, each with its DOM range. */
export const getPaintedHighlights = (row) => paintedByRow.get(row) ?? [];

const matchRangesByRow = new WeakMap();

/** Mark the `range` in the target of the mounted `row` that Replace would change. Null marks none. */
export function markCurrentMatch(match) {
  highlightLayers.current.clear();
  if (match) highlightLayers.current.add(createTextRange(match.row.getCell("target"), match.range));
}

function paintMatches(row) {
  const isReplacing = !getElement("replace").hidden;
  const paintMatch = (side, match) => {
    const range = createTextRange(row.getCell(side), match);
    highlightLayers[isReplacing && match.skipReason ? "skipped" : "match"].add(range);
    return range;
  };
  matchRangesByRow.set(row, [
    ...(getSearch()?.findMatches(row.segment, "source") ?? []).map((match) => paintMatch("source", match)),
    ...findTargetMatches(row).map((match) => paintMatch("target", match)),
  ]);
}

export function drawRepetition(row) {
  const [badge, isInconsistent] = [row.getCell("repetition"), Boolean(row.inconsistency)];
  const count = formatCount(row.repetitions?.rows.length ?? 1);
  setText(badge, row.repetitions ? `${isInconsistent ? "≠" : "×"}${count}` : "");
  badge.title = `This source occurs ${count} times${isInconsistent ? ", with different targets" : ""}`;
  badge.classList.toggle("inconsistent", isInconsistent);
}

function clearHighlights(row) {
  for (const range of matchRangesByRow.get(row) ?? [])
    for (const name of ["match", "skipped"]) highlightLayers[name].delete(range);
  matchRangesByRow.delete(row);
  for (const { highlight, range } of getPaintedHighlights(row))
    highlightLayers[highlight.severity].delete(range);
  paintedByRow.delete(row);
}

export function drawText(row, side) {
  renderAtoms(row.getCell(side), row.getAtoms(side), row.segment);
}

export function drawStatus(row) {
  if (!row.element) return;
  const [score, state] = row.element.querySelector(".status").children;
  const stale = !row.result && row.lastScore !== null;
  const unscored = row.hasErrorWithoutScore ? "!" : row.result ? "–" : "…";
  score.textContent = row.result?.accepted
    ? "OK"
    : row.lastScore === null
      ? unscored
      : Math.floor(row.lastScore);
  score.classList.toggle("provisional", Boolean(row.result) && row.isProvisional);
  score.classList.toggle("faulty", row.hasErrorWithoutScore);
  score.classList.toggle("stale", stale);
  score.dataset.grade = row.result?.grade ?? "";
  score.title = stale ? "From before your last edit" : row.result?.accepted ? "Accepted" : "From 0 to 100";
  row.element.classList.toggle("confirmed", row.confirmed);
  state.title = row.locked ? "Locked" : row.confirmed ? "Confirmed" : "Not confirmed";
  setText(row.getCell("refusal"), row.saveError && `Not saved: ${row.saveError}.`);
  drawRepetition(row);
  clearHighlights(row);
  paintMatches(row);
  paintedByRow.set(
    row,
    row.highlights.map((highlight) => ({
      highlight,
      range: createTextRange(row.getCell(highlight.side), highlight),
    })),
  );
  for (const { highlight, range } of getPaintedHighlights(row))
    highlightLayers[highlight.severity].add(range);
}

export function mountRow(row) {
  const { segment } = row;
  row.element = getElement("row").content.firstElementChild.cloneNode(true);
  rowByElement.set(row.element, row);
  row.element.dataset.id = segment.id;
  row.element.classList.toggle("locked", row.locked);
  row.getCell("file-name").textContent = row.fileName;
  Object.assign(row.getCell("number"), { textContent: row.number, title: `ID ${segment.id}` });
  for (const side of ["source", "target"]) {
    const language = segment[`${side}_lang`];
    row.getCell(side).lang = language.replaceAll("_", "-");
    row.getCell(side).dir = row.getDirection(side);
    drawText(row, side);
  }
  const target = row.getCell("target");
  target.ariaLabel = `Target of segment ${row.number}`;
  if (row.locked) Object.assign(target, { tabIndex: -1, ariaReadOnly: "true" });
  else target.contentEditable = "true";
  drawStatus(row);
  return row.element;
}

export function unmountRow(row) {
  clearHighlights(row);
  row.element = null;
}
