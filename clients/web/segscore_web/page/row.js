// The state of one segment: its text, its result and its undo history.
import { extractCodes, isEqual, getPlainText, toAtoms } from "./atoms.js";
import { createEmptyForms } from "./plurals.js";

const CONFIRMED_STATES = ["translated", "reviewed", "final"];
const isMajorOrCritical = (highlight) => highlight.severity !== "minor";

/** Return a segment's target and tags in the form that the server compares. */
export const serializeTarget = ({ target, target_codes }) => [
  target,
  target_codes.map(({ offset, kind, id }) => [offset, kind, id]),
];

const isSameCode = (a, b) => a.offset === b.offset && a.kind === b.kind && a.id === b.id;
const hasSameTarget = (a, b) =>
  a.target === b.target &&
  a.target_codes.length === b.target_codes.length &&
  a.target_codes.every((code, index) => isSameCode(code, b.target_codes[index]));

/** Return the `highlights` outside the edit from `oldText` to `newText`, at their new offsets. */
function remapHighlights(highlights, oldText, newText) {
  const [old, current] = [[...oldText], [...newText]];
  const minLength = Math.min(old.length, current.length);
  let [prefixLength, suffixLength] = [0, 0];
  while (prefixLength < minLength && old[prefixLength] === current[prefixLength]) prefixLength++;
  while (
    suffixLength < minLength - prefixLength &&
    old.at(-1 - suffixLength) === current.at(-1 - suffixLength)
  )
    suffixLength++;
  const overlapsEdit = ({ start, end }) => start <= old.length - suffixLength && end >= prefixLength;
  const shiftRange = (range) => {
    const shift = range.start > prefixLength ? current.length - old.length : 0;
    return { ...range, start: range.start + shift, end: range.end + shift };
  };
  return highlights.flatMap((highlight) => {
    if (highlight.side === "target") return overlapsEdit(highlight) ? [] : [shiftRange(highlight)];
    return highlight.links.some(overlapsEdit)
      ? []
      : [{ ...highlight, links: highlight.links.map(shiftRange) }];
  });
}

export class Row {
  /** Whether `result` is from the model for typing, and awaits refinement. */
  isProvisional = false;
  /** Null unless it is the result for the current text. */
  result = null;
  /** Displayed as stale until the next result arrives. */
  lastScore = null;
  highlights = [];
  undoStack = [];
  redoStack = [];
  /** Null while the row is not mounted. */
  element = null;
  /** The one-based index in the document. */
  number = 0;
  /** Why the file format cannot store the current target. */
  saveError = "";
  /** Versions that were loaded or confirmed, oldest first. Going back to one restores its state. */
  knownVersions = [];
  /** The `RepetitionGroup` of the rows with the same source, if there are any. */
  repetitions = null;
  /** The target for which the translator has dismissed an inconsistency. */
  consistentTarget = null;
  /** The segment as it was last accepted. It stands in until a result confirms the decision. */
  acceptedSegment = null;
  /** The segment before its confirmation was taken back. Confirming the same target restores its state. */
  withdrawnConfirmation = null;
  /** The name of the file that starts at this row, in a job of several files. */
  fileName = "";
  /** See `classifyTags`. */
  tagStates = new Map();
  #directions;
  #originalSegment;
  #key = null;
  #wording = null;

  /** `isEdited` is whether `segment` already differs from the original file. */
  constructor(segment, directions, isEdited) {
    this.segment = segment;
    this.#directions = directions;
    this.#originalSegment = isEdited ? null : segment;
    this.knownVersions.push(segment);
  }

  get isAccepted() {
    return this.result?.accepted ?? this.acceptedSegment === this.segment;
  }

  get isEdited() {
    return !this.#originalSegment || !this.hasTarget(this.#originalSegment);
  }

  /** The target with normalized whitespace, as the consistency check compares it. */
  get wording() {
    return (this.#wording ??= this.segment.target.trim().replace(/\s+/g, " "));
  }

  get inconsistency() {
    if (this.consistentTarget === this.segment.target || this.isAccepted) return null;
    return this.repetitions?.findInconsistency(this) ?? null;
  }

  get hasDecisions() {
    return Boolean(
      this.isAccepted || this.result?.dismissed.length || this.consistentTarget === this.segment.target,
    );
  }

  listIssues() {
    return [...this.highlights, this.inconsistency].filter(Boolean);
  }

  hasTarget(other) {
    return hasSameTarget(this.segment, other);
  }

  getDirection(side) {
    return this.#directions[this.segment[`${side}_lang`]] ?? "auto";
  }

  get locked() {
    return this.segment.locked || this.segment.do_not_translate;
  }

  get confirmed() {
    return CONFIRMED_STATES.includes(this.segment.state);
  }

  get open() {
    return !this.locked && !this.confirmed;
  }

  get hasEmptyTarget() {
    return !this.segment.target.trim() && Boolean(this.segment.source.trim());
  }

  get untranslated() {
    return !this.locked && this.hasEmptyTarget;
  }

  get score() {
    return this.result?.score ?? null;
  }

  /** The cache key: equal for segments that get the same result. */
  get key() {
    if (this.#key === null) {
      const { id, line, notes, state, origin, match_percent, editing_seconds, ...scored } = this.segment;
      this.#key = JSON.stringify([...Object.values(scored), !scored.target.trim() && this.confirmed]);
    }
    return this.#key;
  }

  /** Such as an empty target for a source with words or numbers. */
  get hasErrorWithoutScore() {
    if (this.isAccepted) return false;
    if (this.untranslated && /[\p{L}\p{N}]/u.test(this.segment.source)) return true;
    return this.result !== null && this.score === null && this.highlights.some(isMajorOrCritical);
  }

  isWeak(threshold) {
    if (this.saveError || this.hasErrorWithoutScore) return true;
    if (this.score === null) return false;
    if (this.score < threshold || this.highlights.some(isMajorOrCritical)) return true;
    return Boolean(this.repetitions?.isSerious && this.inconsistency);
  }

  /** The one predicate of the count, the filter and F4. */
  needsAttention(threshold) {
    return !this.locked && this.isWeak(threshold);
  }

  getAtoms(side) {
    const atoms = toAtoms(this.segment[side], this.segment[`${side}_codes`]);
    return side === "target" && !atoms.length ? createEmptyForms(this.getAtoms("source")) : atoms;
  }

  getCell(side) {
    return this.element.querySelector(`.${side}`);
  }

  /** Set `segment`, a version whose state comes from the file, another tab or a confirmation. */
  setKnownVersion(segment) {
    this.knownVersions = [...this.knownVersions.filter((old) => !hasSameTarget(old, segment)), segment];
    this.setSegment(segment);
  }

  setSegment(segment) {
    const before = this.segment;
    // Comparing the keys is slow for thousands of rows, and unnecessary if the text differs.
    const key = before.target === segment.target && this.key;
    this.segment = segment;
    this.#key = this.#wording = null;
    this.repetitions?.invalidate();
    if (key && key === this.key) return;
    this.result = null;
    if (before.target !== segment.target && this.highlights.length)
      this.highlights = remapHighlights(this.highlights, before.target, segment.target);
  }

  /** Return this row's segment with another target, in the state that this target had before, or as a draft. */
  buildSegment({ target, target_codes }) {
    const knownVersion = this.knownVersions.findLast((old) => hasSameTarget(old, { target, target_codes }));
    if (knownVersion) return knownVersion;
    const knownCodes = [...this.segment.target_codes, ...this.segment.source_codes];
    const restoreCode = ({ offset, kind, id }) => ({
      ...knownCodes.find((code) => code.id === id && code.kind === kind),
      ...{ offset, kind, id },
    });
    const codes = target_codes.map(restoreCode);
    return { ...this.segment, target, target_codes: codes, target_protected: [], state: "draft" };
  }

  setTarget(atoms) {
    const typed = isEqual(atoms, createEmptyForms(this.getAtoms("source"))) ? [] : atoms;
    this.setSegment(this.buildSegment({ target: getPlainText(typed), target_codes: extractCodes(typed) }));
  }

  setResult(result, isProvisional = false) {
    this.result = result;
    this.isProvisional = isProvisional;
    this.highlights = result?.highlights ?? [];
    this.lastScore = this.score;
  }
}
