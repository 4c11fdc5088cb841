// The find and replace bar. It changes only the targets of the listed rows that are not locked.
import { getElement, setText, formatCount } from "./dom.js";
import { filterAndSortRows, getSearch } from "./filters.js";
import { findTargetMatches, formatSkippedMatches, isReplaceable } from "./matches.js";
import { markCurrentMatch } from "./row_view.js";
import { countCodePoints } from "./search.js";
import { replaceRanges } from "./splicing.js";
import { showHint } from "./status.js";
import { TaskRunner, processChunks, runToCompletion } from "./tasks.js";

const getFields = () => getElement("view").elements;

const joinSentences = (...sentences) => sentences.filter(Boolean).join(" ");

/** Return a sentence that counts the confirmations that `changes` will remove, or "" if there are none. */
function formatStateChanges(changes) {
  const count = changes.filter(({ row, segment }) => row.confirmed && segment.state === "draft").length;
  return count ? `${formatCount(count, "confirmed segment is a draft", "confirmed segments are drafts")} again.` : "";
}

export class ReplaceBar {
  /** Whether a field was edited after the last change of several rows, so that Ctrl+Z applies to the field. */
  hasNewInput = false;
  #editor;
  /** The `row` and `range` that Replace changes, and the row's `segment` when it was found. */
  #current = null;
  #countRunner = new TaskRunner();

  constructor(editor) {
    this.#editor = editor;
  }

  get isOpen() {
    return !getElement("replace").hidden;
  }

  open() {
    Object.assign(getElement("replace"), { hidden: false, disabled: false });
    const { search, replacement } = getFields();
    if (search.value) this.#editor.applyFilters();
    (search.value ? replacement : search).select();
    this.resetMatches();
  }

  /** Close the bar, and clear the search with it. */
  close() {
    Object.assign(getElement("replace"), { hidden: true, disabled: true });
    getFields().search.value = "";
    this.#editor.applyFilters();
    this.resetMatches();
    this.#editor.revealLastActiveRow();
    const row = this.#editor.grid.active ?? this.#editor.grid.rows[0];
    if (row) this.#editor.focusRow(row);
  }

  resetMatches() {
    this.#setCurrent(null);
    this.#countRunner.startTask(this.#drawCount());
  }

  handleBatch() {
    this.hasNewInput = false;
    this.#countRunner.startTask(this.#drawCount());
  }

  *#drawCount() {
    if (!this.isOpen) return;
    const matches = [];
    yield* processChunks(this.#editor.grid.rows, (rows) => {
      for (const match of rows.flatMap(findTargetMatches)) matches.push(match);
    });
    const count = formatCount(matches.filter(isReplaceable).length, "match", "matches");
    const summary = [`${count} in targets`, formatSkippedMatches(matches, "Skipping")];
    setText(getElement("match-count"), getSearch() ? summary.filter(Boolean).join(". ") : "");
  }

  #showNoMatchHint() {
    const skipped = formatSkippedMatches(this.#editor.grid.rows.flatMap(findTargetMatches), "Left");
    showHint(skipped ? `No match can be replaced. ${skipped}` : "No target has a match.");
  }

  #setCurrent(current) {
    this.#current = current && { ...current, segment: current.row.segment };
    if (current) this.#editor.revealAndActivate(current.row);
    markCurrentMatch(current);
  }

  /** Go to the first match at or after `offset` in `row`, or in the rows after it, with wrap-around. */
  #findFrom(row, offset) {
    const { rows } = this.#editor.grid;
    const index = Math.max(rows.indexOf(row), 0);
    for (let step = 0; rows.length && step <= rows.length; step++) {
      const candidate = rows[(index + step) % rows.length];
      const range = findTargetMatches(candidate).find((match) => isReplaceable(match) && (step || match.start >= offset));
      if (range) return this.#setCurrent({ row: candidate, range });
    }
    this.#setCurrent(null);
    this.#showNoMatchHint();
  }

  findNext() {
    this.#findFrom(this.#current?.row ?? this.#editor.grid.active, this.#current?.range.end ?? 0);
  }

  /** The first call only finds a match, so that nothing is replaced unseen. */
  replaceCurrent() {
    const { row, range, segment } = this.#current ?? {};
    if (!row || row !== this.#editor.grid.active || row.segment.target !== segment.target)
      return this.findNext();
    const text = getFields().replacement.value;
    const change = { row, segment: row.buildSegment(replaceRanges(row.segment, [range], text)) };
    const stateChanges = formatStateChanges([change]);
    runToCompletion(this.#editor.batches.apply("replacement", [change]));
    this.#findFrom(row, range.start + countCodePoints(text));
    const outcome = this.#current ? "Replaced 1 match." : "Replaced the last match.";
    const remaining = this.#current ? [] : this.#editor.grid.rows.flatMap(findTargetMatches);
    showHint(joinSentences(outcome, formatSkippedMatches(remaining, "Left"), stateChanges), { canUndo: true });
  }

  replaceAll() {
    this.#editor.batches.startTask(this.#replaceAllMatches());
  }

  *#replaceAllMatches() {
    const text = getFields().replacement.value;
    const changes = [];
    const matches = [];
    const planChange = (row) => {
      const rowMatches = findTargetMatches(row);
      const ranges = rowMatches.filter(isReplaceable);
      matches.push(...rowMatches);
      if (ranges.length)
        changes.push({ row, segment: row.buildSegment(replaceRanges(row.segment, ranges, text)) });
    };
    const listedRows = filterAndSortRows(this.#editor.rows, this.#editor.metadata.weak_below);
    yield* processChunks(listedRows, (rows) => rows.forEach(planChange));
    const matchCount = matches.filter(isReplaceable).length;
    if (!matchCount) return this.#showNoMatchHint();
    const remarks = [formatSkippedMatches(matches, "Left"), formatStateChanges(changes)];
    this.#setCurrent(null);
    yield* this.#editor.batches.apply("replacement", changes);
    const counts = [formatCount(matchCount, "match", "matches"), formatCount(changes.length, "segment")];
    showHint(joinSentences(`Replaced ${counts.join(" in ")}.`, ...remarks), { canUndo: true });
  }
}
