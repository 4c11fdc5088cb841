// The status bar and the banners.
import { toAtoms } from "./atoms.js";
import { renderAtoms } from "./cell.js";
import { getElement, createElement, formatCount, formatDuration, setProperties, setText } from "./dom.js";

const [HINT_MS, UNDO_HINT_MS] = [6000, 30_000];
const CONFLICT_LABELS = {
  replaced: "Written elsewhere, and replaced by your edit",
  unplaced: "Your edit; its segment is now gone, changed or locked",
  overwritten: "Your saved edit; another program has changed it",
  exchanged: "The target before you chose “Use this”",
};

let hintTimer;
/** With `canUndo`, the hint has a button that undoes the last change of several rows. */
export function showHint(text, { canUndo = false } = {}) {
  setText(getElement("hint"), text);
  getElement("undo").hidden = !canUndo;
  clearTimeout(hintTimer);
  if (text) hintTimer = setTimeout(() => showHint(""), canUndo ? UNDO_HINT_MS : HINT_MS);
}

function computeTotals(rows, weakBelow) {
  let [editableCount, confirmedCount, weakCount, lockedWeakCount, untranslatedCount] = [0, 0, 0, 0, 0];
  let [unscoredCount, timedCount, seconds] = [0, 0, 0];
  for (const row of rows) {
    if (row.locked) {
      if (row.isWeak(weakBelow)) lockedWeakCount++;
      continue;
    }
    editableCount++;
    if (row.needsAttention(weakBelow)) weakCount++;
    if (row.confirmed) {
      confirmedCount++;
      continue;
    }
    if (row.untranslated && !row.isAccepted) untranslatedCount++;
    if (!row.result) unscoredCount++;
    else if (row.result.seconds) {
      timedCount++;
      seconds += row.result.seconds;
    }
  }
  // Unscored rows are extrapolated from the mean of the scored rows.
  seconds *= 1 + unscoredCount / timedCount;
  return { editableCount, confirmedCount, weakCount, lockedWeakCount, untranslatedCount, seconds };
}

export function drawTotals(rows, visibleCount, weakBelow, scoring) {
  const { editableCount, confirmedCount, weakCount, lockedWeakCount, untranslatedCount, seconds } =
    computeTotals(rows, weakBelow);
  setProperties(getElement("progress"), { max: editableCount || 1, value: confirmedCount });
  const parts = [
    visibleCount < rows.length && `Showing ${formatCount(visibleCount)}`,
    `${formatCount(confirmedCount)} of ${formatCount(editableCount)} confirmed`,
    // A count of zero is only true once every row has its final score.
    (weakCount || !scoring.pendingRows.size) && `${formatCount(weakCount, "needs", "need")} attention`,
    lockedWeakCount && `${formatCount(lockedWeakCount)} locked and flagged`,
    seconds && `about ${formatDuration(seconds)} of editing left`,
    untranslatedCount && `${formatCount(untranslatedCount)} to translate`,
  ];
  setText(getElement("totals"), parts.filter(Boolean).join(" · "));
  const progressText =
    scoring.pendingRows.size > 1 ? `Scoring, ${formatCount(scoring.pendingRows.size)} to go` : "";
  setText(getElement("activity"), scoring.errorMessage ? "No scores for now; trying again" : progressText);
  setProperties(getElement("activity"), { title: scoring.errorMessage });
  document.body.classList.toggle("unscored", Boolean(scoring.errorMessage));
}

function formatSaveStatus({ status, offline, serverError, outbox }, output) {
  if (offline || serverError) return "Not connected; edits are kept in this browser";
  if (!status || !output) return "Loading…";
  if (outbox.hasEdits || status.unsaved) return `Edits kept, not yet in ${output}`;
  return status.saved ? `Saved in ${output}` : `Will save to ${output}`;
}

export function drawSync(sync, output) {
  document.body.classList.toggle("offline", sync.offline || Boolean(sync.serverError));
  setText(getElement("saving"), formatSaveStatus(sync, output));
  const problem = sync.serverError || sync.status?.problem || "";
  setProperties(getElement("problem"), { textContent: problem, hidden: !problem });
  setText(getElement("notice").firstChild, sync.status?.notice ?? "");
  setProperties(getElement("notice"), { hidden: !sync.status?.notice });
}

/** `getActions` returns a conflict's buttons, as pairs of a label and a click handler. */
export function drawConflicts(conflicts, getActions) {
  getElement("aside").hidden = !conflicts.length;
  setText(
    getElement("aside").firstChild,
    `Texts set aside when two versions met: ${formatCount(conflicts.length)}`,
  );
  const createItem = (conflict) => {
    const { id, source, target, target_codes } = conflict.segment;
    // Rendered with its tags, which may be its only difference from the current target.
    const version = createElement("bdi");
    renderAtoms(version, toAtoms(target, target_codes), conflict.segment);
    const label = createElement(
      "small",
      "",
      `ID ${id} · ${CONFLICT_LABELS[conflict.reason]} · `,
      createElement("bdi", "", source),
    );
    const createButton = ([name, onclick]) => Object.assign(createElement("button", "", name), { onclick });
    return createElement(
      "li",
      "",
      createElement("div", "", label, version),
      ...getActions(conflict).map(createButton),
    );
  };
  getElement("aside").lastChild.replaceChildren(...conflicts.map(createItem));
}
