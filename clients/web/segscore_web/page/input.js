// Text input in a target. Each `beforeinput` event is cancelled and applied to the atoms instead, so
// that a cell holds only tags and plain text. Only an input method writes to the DOM directly.
import { isTag, replaceRange, isEqual, sanitizeText, getPlainText } from "./atoms.js";
import { readAtoms, getSelectedSpan, setCaret, getAtomSpan } from "./cell.js";
import { drawText, findRow } from "./row_view.js";
import { showHint } from "./status.js";

const UNDO_GROUP_MS = 800;

export class InputHandler {
  /** The number of undo steps in all rows. It orders them relative to changes of several rows. */
  undoDepth = 0;
  #onEdit;
  #lastChange = {};
  /** The selection at which the current composition began. */
  #compositionSpan = null;

  /** `onEdit` receives the row and its previous segment. */
  constructor(root, onEdit) {
    this.#onEdit = onEdit;
    const addRowListener = (type, handler) =>
      root.addEventListener(type, (event) => {
        const row = findRow(event.target);
        if (row && !row.locked) handler.call(this, row, event);
      });
    addRowListener("beforeinput", this.#handleBeforeInput);
    addRowListener("compositionstart", this.#startComposition);
    addRowListener("compositionend", this.#endComposition);
    // A spelling menu or an extension can write without a `beforeinput` event.
    addRowListener(
      "input",
      (row, event) => event.isComposing || this.#compositionSpan || this.#acceptDomContent(row),
    );
    root.addEventListener("dragstart", (event) => event.preventDefault());
  }

  /** Changes of one `kind` in quick succession are undone together. */
  applyChange(row, { atoms, caret, sweptTags = [], placedTags = [] }, kind = null) {
    for (const { id } of sweptTags) row.tagStates.set(id, "swept");
    for (const { id } of placedTags) row.tagStates.set(id, "placed");
    if (!isEqual(atoms, row.getAtoms("target"))) {
      this.#pushUndoStep(row, kind, getSelectedSpan(row.getCell("target"))[1]);
      this.#setTarget(row, atoms, caret);
    } else setCaret(row.getCell("target"), caret);
  }

  /** Replace the whole target, with its tags. */
  replaceTarget(row, atoms, caret = atoms.length) {
    row.tagStates.clear();
    this.applyChange(row, { atoms, caret });
  }

  endUndoGroup() {
    this.#lastChange = {};
  }

  insertText(row, text) {
    this.applyChange(
      row,
      replaceRange(row.getAtoms("target"), ...getSelectedSpan(row.getCell("target")), text),
    );
  }

  /** Undo, or redo, by popping a step from the stack `from` and pushing the current state on `to`. */
  stepHistory(row, from, to) {
    const step = from.pop();
    if (!step) return;
    to.push({ atoms: row.getAtoms("target"), caret: getSelectedSpan(row.getCell("target"))[1] });
    this.undoDepth += to === row.undoStack ? 1 : -1;
    this.endUndoGroup();
    row.tagStates.clear();
    this.#setTarget(row, step.atoms, step.caret);
  }

  #pushUndoStep(row, kind, caret) {
    const lastChange = this.#lastChange;
    this.#lastChange = { row, kind, time: performance.now() };
    const isSameGroup = kind && lastChange.row === row && lastChange.kind === kind;
    if (!isSameGroup || this.#lastChange.time - lastChange.time > UNDO_GROUP_MS) {
      row.undoStack.push({ atoms: row.getAtoms("target"), caret });
      this.undoDepth++;
    }
    row.redoStack.length = 0;
  }

  /** Omit `caret` if the cell already displays `atoms`. */
  #setTarget(row, atoms, caret) {
    const before = row.segment;
    row.setTarget(atoms);
    if (caret !== undefined) {
      drawText(row, "target");
      setCaret(row.getCell("target"), caret);
    }
    this.#onEdit(row, before);
  }

  #handleBeforeInput(row, event) {
    const type = event.inputType;
    if (!event.cancelable || type.includes("Composition")) return;
    event.preventDefault();
    if (type === "historyUndo") return this.stepHistory(row, row.undoStack, row.redoStack);
    if (type === "historyRedo") return this.stepHistory(row, row.redoStack, row.undoStack);
    const isDeletion = type.startsWith("delete");
    const text = isDeletion ? "" : (event.data ?? event.dataTransfer?.getData("text/plain"));
    if (type.startsWith("format") || !(text || isDeletion)) return;
    const cell = row.getCell("target");
    const [range] = event.getTargetRanges();
    const isInside = range && cell.contains(range.startContainer) && cell.contains(range.endContainer);
    const [start, end] = isInside ? getAtomSpan(cell, range) : getSelectedSpan(cell);
    const atoms = row.getAtoms("target");
    const change = replaceRange(atoms, start, end, text);
    if (isDeletion && start < end && atoms.slice(start, end).every(isTag)) {
      if (type.endsWith("Forward")) change.caret = end;
      showHint("Tags are protected. Shift+F8 removes one.");
    }
    this.applyChange(row, change, text === " " || event.dataTransfer ? null : type);
  }

  #startComposition(row) {
    const [start, end] = getSelectedSpan(row.getCell("target"));
    // The browser would delete the selected tags with the text.
    if (row.getAtoms("target").slice(start, end).some(isTag)) this.insertText(row, "");
    this.#compositionSpan = getSelectedSpan(row.getCell("target"));
  }

  #endComposition(row, event) {
    const selection = this.#compositionSpan;
    this.#compositionSpan = null;
    if (!this.#acceptDomContent(row) && selection) {
      this.applyChange(row, replaceRange(row.getAtoms("target"), ...selection, event.data));
    }
  }

  /** Accept the cell's DOM content if its tags are intact, and otherwise restore the previous content. */
  #acceptDomContent(row) {
    const cell = row.getCell("target");
    const [old, domAtoms, [, caret]] = [row.getAtoms("target"), readAtoms(cell), getSelectedSpan(cell)];
    if (isEqual(old, domAtoms)) return true;
    if (!isEqual(old.filter(isTag), domAtoms.filter(isTag))) {
      drawText(row, "target");
      setCaret(cell, Math.min(caret, old.length));
      return false;
    }
    this.#pushUndoStep(row, "composition", Math.min(caret, old.length));
    // Redrawing would cut off Korean input, where one syllable ends as the next begins.
    const isPlain =
      !cell.querySelector(":not(.tag, .placeholder, br)") &&
      sanitizeText(getPlainText(domAtoms)) === getPlainText(domAtoms);
    if (isPlain) this.#setTarget(row, domAtoms);
    else
      this.#setTarget(
        row,
        domAtoms.flatMap((atom) => (isTag(atom) ? atom : [...sanitizeText(atom)])),
        caret,
      );
    return true;
  }
}
