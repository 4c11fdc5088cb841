// Keyboard commands and their key bindings.
import { findNextTag, hasUnplacedTag, insertTag, isTag, removeSelectedTags, toAtoms } from "./atoms.js";
import { isCaretOnEdgeLine, getSelectedSpan, listTagIds } from "./cell.js";
import { getMatchAtoms, listInsertions } from "./context.js";
import { formatCount, getElement } from "./dom.js";
import { hasEmptyForm } from "./plurals.js";
import { transferTarget } from "./repetitions.js";
import { countCodePoints } from "./search.js";
import { replaceRanges } from "./splicing.js";
import { showHint } from "./status.js";
import { runToCompletion } from "./tasks.js";

/** Return a name such as "Ctrl+Shift+S", independent of the keyboard's script. Command counts as Ctrl. */
export function getKeyName({ key = "", code, ctrlKey, metaKey, altKey, shiftKey }) {
  const isNonAscii = /^[^ -~]$/u.test(key) && code.startsWith("Key");
  const name =
    isNonAscii || code?.startsWith("Digit")
      ? code.at(-1)
      : key === " "
        ? "Space"
        : key.length === 1
          ? key.toUpperCase()
          : key;
  return [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift", name]
    .filter(Boolean)
    .join("+");
}

function moveFocus(editor, step, predicate = (row) => !row.locked, { wrap = false } = {}) {
  const { rows, active } = editor.grid;
  const index = rows.indexOf(active);
  const [after, before] = [rows.slice(index + 1), rows.slice(0, Math.max(index, 0))];
  const [ahead, behind] = step > 0 ? [after, before] : [before.reverse(), after.reverse()];
  const row = ahead.find(predicate) ?? (wrap ? behind.find(predicate) : undefined);
  if (row) editor.focusRow(row);
  return Boolean(row);
}

function moveToWeakRow(editor, step) {
  const isWeakRow = (row) => row.needsAttention(editor.metadata.weak_below);
  if (!moveFocus(editor, step, isWeakRow, { wrap: true })) showHint("No other segment here needs attention.");
}

/** Give the repetitions of `row` its target. Return the `message` and `canUndo` of a hint. */
function updateRepetitions(editor, row) {
  const { changes = [], skippedCount = 0 } = row.repetitions?.planUpdate(row) ?? {};
  if (changes.length) runToCompletion(editor.batches.apply("update of repetitions", changes));
  // If one of them is edited and confirmed later, the others still count as its copies.
  for (const change of changes) change.row.setKnownVersion(change.segment);
  const updated = changes.length ? `Updated ${formatCount(changes.length, "repetition")}.` : "";
  const skipped = `Left ${formatCount(skippedCount, "repetition")} that ${skippedCount === 1 ? "is" : "are"} confirmed, locked or different.`;
  return {
    message: [updated, skippedCount && skipped].filter(Boolean).join(" "),
    canUndo: changes.length > 0,
  };
}

/** Confirm `row` and update its repetitions. `warning` is shown with the outcome. Return false if refused. */
function confirmRow(editor, row, warning) {
  const [target, source] = [row.getAtoms("target"), row.getAtoms("source")];
  if (row.open && hasEmptyForm(target, source)) {
    showHint("A plural form is empty. Each tag starts another form.");
    return false;
  }
  if (row.open) {
    const isUnchanged = row.withdrawnConfirmation && row.hasTarget(row.withdrawnConfirmation);
    row.setKnownVersion({ ...row.segment, state: isUnchanged ? row.withdrawnConfirmation.state : "translated" });
    editor.handleEdit(row, row.segment);
  }
  const { message, canUndo } = row.locked ? {} : updateRepetitions(editor, row);
  const hasTagFault = !row.locked && hasUnplacedTag(target, source, row.tagStates);
  const tagWarning =
    hasTagFault && `Segment ${row.number} has a missing, empty or displaced tag. F8 places it.`;
  showHint([message, tagWarning || warning].filter(Boolean).join(" "), { canUndo });
  return true;
}

function confirmSegment(editor, row) {
  if (row.untranslated) return showHint("The target is empty. Ctrl+Shift+S copies the source.");
  const isWeak = row.needsAttention(editor.metadata.weak_below);
  const warning =
    isWeak && `Segment ${row.number} still needs attention. Ctrl+Shift+Enter accepts it as it is.`;
  if (!confirmRow(editor, row, warning)) return;
  if (moveFocus(editor, 1, (next) => next.open, { wrap: true })) return;
  // A file that was loaded fully confirmed is still reviewed from top to bottom.
  if (!moveFocus(editor, 1) && !getElement("hint").textContent) showHint("Every segment here is confirmed.");
  editor.stopwatch.switchVisit(editor.grid.active);
}

function acceptSegment(editor, row) {
  const prompt = `Segment ${row.number} is not translated. Accept again to leave its target empty.`;
  const isPrompted = editor.promptedRow === row && getElement("hint").textContent === prompt;
  editor.promptedRow = row.hasEmptyTarget && !isPrompted ? row : null;
  if (editor.promptedRow) return showHint(prompt);
  const message = `Accepted segment ${row.number}${row.untranslated ? ", with its empty target" : ""}.`;
  if (row.untranslated) showHint(message);
  else if (!confirmRow(editor, row, message)) return;
  editor.decisions.acceptSegment(row);
  // The decision also covers the repetitions with the same target.
  const isCovered = (other) =>
    other.repetitions && other.repetitions === row.repetitions && other.wording === row.wording;
  const isWeakRow = (other) => other.needsAttention(editor.metadata.weak_below) && !isCovered(other);
  moveFocus(editor, 1, isWeakRow, { wrap: true });
}

/** Take back the decisions about `row` or, if there are none, its confirmation. */
async function takeBack(editor, row) {
  if (row.hasDecisions) {
    const count = await editor.decisions.undoDecisions(row);
    if (count !== null) showHint(`Took back ${formatCount(count, "decision")}.`);
  } else if (row.confirmed && !row.locked) {
    row.withdrawnConfirmation = row.segment;
    row.setKnownVersion({ ...row.segment, state: "draft" });
    editor.handleEdit(row, row.segment);
    showHint(`Segment ${row.number} is a draft again.`);
  } else showHint("This segment has no confirmation or decision to take back.");
}

async function dismissIssue(editor, row, issue = editor.pane.selectedIssue) {
  if (row.hasEmptyTarget) return showHint("The target is empty. Translate it, or accept the segment.");
  if (!issue) return showHint("Nothing is highlighted. Ctrl+Shift+Enter accepts the segment.");
  // A highlight that predates the last edit may not be one of the current text.
  if (!row.result) return showHint("Wait for the score of the current text.");
  if (await editor.decisions.dismissHighlight(row, issue)) showHint("Dismissed. Ctrl+U takes that back.");
}

function applySuggestion(editor, row, issue = editor.pane.suggestedIssue) {
  if (!issue) return showHint("No highlight here has a suggestion.");
  const { target, target_codes } =
    (issue.origin && transferTarget(issue.origin, row.segment)) ??
    replaceRanges(row.segment, [issue], issue.suggestion);
  const end = issue.start + countCodePoints(issue.suggestion);
  const atoms = toAtoms(target, target_codes);
  const caret = end + target_codes.filter((code) => code.offset < end).length;
  editor.input.replaceTarget(row, atoms, Math.min(caret, atoms.length));
}

/** Insert the memory match or the term at `index` in the side pane. A match replaces the whole target. */
async function insertEntry(editor, row, index) {
  const context = await editor.pane.loadContext(row);
  const entry = context && listInsertions(context)[index];
  if (row !== editor.grid.active) return;
  editor.batches.finishTask();
  if (!entry) showHint(`There is no memory match or term with the number ${index + 1}.`);
  else if (context.matches.includes(entry))
    editor.input.replaceTarget(row, getMatchAtoms(entry, row.segment));
  else editor.input.insertText(row, entry.target);
}

function insertNumberedTag(editor, row, index) {
  const id = listTagIds(row.segment.source_codes)[index];
  if (id === undefined) return showHint(`The source has no tag ${index + 1}.`);
  insertSourceTag(
    editor,
    row,
    row.getAtoms("source").findIndex((atom) => isTag(atom) && atom.id === id),
  );
}

export function insertSourceTag(editor, row, position) {
  const [atoms, source] = [row.getAtoms("target"), row.getAtoms("source")];
  position ??= findNextTag(atoms, source, row.tagStates);
  if (position === undefined)
    return showHint("Every tag is placed. Ctrl+Shift and its number, or a click in the source, moves one.");
  const change = insertTag(atoms, ...getSelectedSpan(row.getCell("target")), source, position);
  if (change) editor.input.applyChange(row, change);
  else showHint("Pairs of tags cannot cross. Select both tags of the other pair, or neither.");
}

function removeTags(editor, row) {
  const change = removeSelectedTags(row.getAtoms("target"), ...getSelectedSpan(row.getCell("target")));
  if (change) editor.input.applyChange(row, change);
  else showHint("Select a tag, or put the cursor beside it.");
}

function copySource(editor, row) {
  editor.input.replaceTarget(row, row.getAtoms("source"));
}

async function saveDocument(editor) {
  if (!(await editor.sync.sendRequest("save"))) showHint("Not saved: is “segscore edit” still running?");
}

// In a text field, these leave the key to the browser unless the last change was one of several rows.
function undoEdit(editor, row) {
  if (editor.batches.isUndoNext && (row || !editor.replaceBar.hasNewInput)) editor.batches.undo();
  else if (row) editor.input.stepHistory(row, row.undoStack, row.redoStack);
  else return false;
}

function redoEdit(editor, row) {
  if (editor.batches.isRedoNext && (row || !editor.replaceBar.hasNewInput)) editor.batches.redo();
  else if (row) editor.input.stepHistory(row, row.redoStack, row.undoStack);
  else return false;
}

function focusPane(editor) {
  const pane = getElement("details");
  if (!pane.contains(document.activeElement)) pane.focus();
  else if (editor.grid.active) editor.focusRow(editor.grid.active);
}

function returnToGrid(editor) {
  if (getElement("details").contains(document.activeElement)) focusPane(editor);
  else if (editor.replaceBar.isOpen) editor.replaceBar.close();
  else return false;
}

const bindDigits = (prefix, command) =>
  Object.fromEntries(
    Array.from({ length: 9 }, (_, index) => [
      prefix + (index + 1),
      (editor, row) => command(editor, row, index),
    ]),
  );
const createArrowCommand = (step) => (editor, row) =>
  isCaretOnEdgeLine(row.getCell("target"), step) && moveFocus(editor, step);

// A command that returns false leaves the key to the browser.
export const GLOBAL_COMMANDS = {
  "Ctrl+S": saveDocument,
  "Ctrl+F": () => getElement("view").elements.search.select(),
  "Ctrl+H": (editor) => editor.replaceBar.open(),
  F3: (editor) => editor.replaceBar.findNext(),
  Escape: returnToGrid,
  F6: focusPane,
  "Ctrl+Z": undoEdit,
  "Ctrl+Y": redoEdit,
  "Ctrl+Shift+Z": redoEdit,
  F1: () => getElement("help").showModal(),
  F4: (editor) => moveToWeakRow(editor, 1),
  "Shift+F4": (editor) => moveToWeakRow(editor, -1),
  "Ctrl+ArrowDown": (editor) => void moveFocus(editor, 1),
  "Ctrl+ArrowUp": (editor) => void moveFocus(editor, -1),
};

export const TARGET_COMMANDS = {
  "Ctrl+Enter": confirmSegment,
  "Ctrl+Shift+Enter": acceptSegment,
  "Ctrl+U": takeBack,
  "Ctrl+D": dismissIssue,
  F2: (editor) => editor.pane.selectNextIssue(),
  Enter: (editor) => void moveFocus(editor, 1),
  ArrowDown: createArrowCommand(1),
  ArrowUp: createArrowCommand(-1),
};

export const EDITING_COMMANDS = {
  F8: insertSourceTag,
  "Ctrl+,": insertSourceTag,
  "Shift+F8": removeTags,
  "Ctrl+Shift+S": copySource,
  "Alt+Insert": copySource,
  "Shift+Enter": (editor, row) => editor.input.insertText(row, "\n"),
  "Ctrl+Shift+Space": (editor, row) => editor.input.insertText(row, "\u00a0"),
  F9: applySuggestion,
  "Ctrl+.": applySuggestion,
  ...bindDigits("Ctrl+", insertEntry),
  ...bindDigits("Ctrl+Shift+", insertNumberedTag),
};

/** Return a function that runs `command` on the active row, with the caret in its target. */
export const bindToActiveRow = (editor, command) => (argument) => {
  const row = editor.grid.active;
  if (!row) return;
  if (!row.element.contains(document.activeElement)) editor.focusRow(row, row.getAtoms("target").length);
  command(editor, row, argument);
};

export const createPaneActions = (editor) => ({
  dismiss: bindToActiveRow(editor, dismissIssue),
  applySuggestion: bindToActiveRow(editor, applySuggestion),
  insertEntry: bindToActiveRow(editor, insertEntry),
  insertTag: bindToActiveRow(editor, insertNumberedTag),
});
