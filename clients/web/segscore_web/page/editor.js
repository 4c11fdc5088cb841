// The editor's controller: it holds the rows, and propagates each edit to sync, scoring and the views.
import { isTag, isEqual, toAtoms } from "./atoms.js";
import { getSelectedSpan, setCaret } from "./cell.js";
import { getElement, setProperties, setText } from "./dom.js";
import { Grid } from "./grid.js";
import { BatchHistory } from "./batches.js";
import { DecisionClient } from "./decisions.js";
import { DetailsPane } from "./details.js";
import { groupRepetitions } from "./repetitions.js";
import { ReplaceBar } from "./replace.js";
import { Row } from "./row.js";
import { drawRepetition, drawStatus, drawText } from "./row_view.js";
import { ScoreScheduler } from "./score_scheduler.js";
import { drawConflicts, drawSync, drawTotals } from "./status.js";
import { Stopwatch } from "./stopwatch.js";
import { DocumentSync } from "./sync.js";
import { processChunks } from "./tasks.js";
import { InputHandler } from "./input.js";
import { filterAndSortRows, dependsOnScores, updateSearch } from "./filters.js";

const TOTALS_THROTTLE_MS = 250;
const areSameRows = (a, b) => a.length === b.length && a.every((row, index) => row === b[index]);
const getIdentityKey = (s) =>
  JSON.stringify([s.id, s.source, s.source_codes, s.target_lang, s.locked, s.do_not_translate]);

export class Editor {
  rows = [];
  /** The server's document response, without its segments. */
  metadata = {};
  grid = new Grid(getElement("grid"));
  input = new InputHandler(getElement("grid"), (row, before) => this.handleEdit(row, before));
  // Before `sync`, so that on unloading a batch is completed before the outbox is persisted.
  batches = new BatchHistory(this.input, (changes) => this.#applyBatch(changes));
  sync = new DocumentSync({
    onLoad: (response) => this.#loadDocument(response),
    onChange: () => this.#handleSyncChange(),
  });
  stopwatch = new Stopwatch(this.sync);
  scoring = new ScoreScheduler({
    getMountedRows: () => this.grid.mountedRows,
    onScored: (rows) => this.#redrawRows(rows),
  });
  decisions = new DecisionClient(this);
  replaceBar = new ReplaceBar(this);
  /** The active row, if it has an empty target whose acceptance awaits confirmation. */
  promptedRow = null;
  #totalsTimer = null;
  /** The row that was active last, even if the toolbar has hidden it since. */
  #lastActiveRow = null;
  #rejectedEdits = {};

  /** `createPaneActions` receives this editor, and returns the handlers of the side pane's buttons. */
  constructor(createPaneActions) {
    this.pane = new DetailsPane(this, createPaneActions(this));
  }

  #flushEdits() {
    this.sync.flushOutbox();
    for (const row of this.grid.mountedRows) if (row.repetitions) drawRepetition(row);
    drawSync(this.sync, this.metadata.output);
  }

  *#applyBatch(changes) {
    yield* processChunks(changes, (chunk) => {
      const edits = chunk.map(({ row, segment }) => ({ segment, before: row.segment }));
      for (const { row, segment } of chunk) this.#replaceSegment(row, () => row.setSegment(segment));
      const rows = chunk.map(({ row }) => row);
      this.sync.outbox.addEdits(edits, changes.length);
      this.scoring.addRows(rows);
      this.#redrawRows(rows);
    });
    this.#flushEdits();
    this.#redrawRows(this.grid.active ? [this.grid.active] : []);
    this.replaceBar.handleBatch();
  }

  handleEdit(row, before) {
    this.sync.outbox.addEdits([{ segment: row.segment, before }]);
    this.#flushEdits();
    this.stopwatch.recordKeystroke();
    this.scoring.handleEdit(row);
    // The totals take a pass over all rows, so they wait for a pause in typing.
    clearTimeout(this.#totalsTimer);
    this.#totalsTimer = null;
    this.#redrawRows([row]);
    if (!this.grid.isRowVisible(row)) this.grid.revealRow(row);
  }

  #handleSyncChange() {
    drawSync(this.sync, this.metadata.output);
    if (!isEqual(this.#rejectedEdits, this.sync.status?.refused ?? {})) this.#markRejectedEdits();
    if (this.sync.status) this.decisions.handleRevision(this.sync.status);
  }

  #markRejectedEdits() {
    this.#rejectedEdits = this.sync.status.refused;
    const errorsById = new Map(Object.entries(this.#rejectedEdits));
    const affected = this.rows.filter((row) => row.saveError || errorsById.has(row.segment.id));
    for (const row of affected) row.saveError = errorsById.get(row.segment.id) ?? "";
    this.#redrawRows(affected);
  }

  activateRow(row) {
    const before = this.grid.active;
    before?.element?.classList.remove("active");
    row?.element.classList.add("active");
    this.grid.active = row;
    this.#lastActiveRow = row ?? this.#lastActiveRow;
    if (row !== this.promptedRow) this.promptedRow = null;
    if (row !== before) this.stopwatch.switchVisit(row);
    this.pane.showRow(row);
  }

  revealAndActivate(row) {
    const before = this.grid.active;
    // The grid must keep `row` mounted while it scrolls there.
    this.grid.active = row;
    this.grid.revealRow(row);
    this.grid.active = before;
    this.activateRow(row);
  }

  /** Show the row that was active last, if it is listed, and leave the focus where it is. */
  revealLastActiveRow() {
    if (this.grid.rows.includes(this.#lastActiveRow)) this.revealAndActivate(this.#lastActiveRow);
  }

  focusRow(row, caret = 0) {
    this.revealAndActivate(row);
    row.getCell("target").focus({ preventScroll: true });
    setCaret(row.getCell("target"), caret);
  }

  /** Apply the toolbar's filters and order. New scores never trigger this while a row is active. */
  applyFilters() {
    const { active } = this.grid;
    const focused = active?.element?.contains(document.activeElement);
    const caret = focused && getSelectedSpan(active.getCell("target"))[1];
    updateSearch();
    this.grid.setRows(filterAndSortRows(this.rows, this.metadata.weak_below));
    if (focused && this.grid.rows.includes(active)) this.focusRow(active, caret);
    else this.activateRow(null);
    getElement("update").hidden = true;
    this.#redrawRows([]);
  }

  #redrawRows(rows) {
    rows.forEach(drawStatus);
    if (rows.includes(this.grid.active)) this.pane.draw();
    this.#totalsTimer ??= setTimeout(() => {
      this.#totalsTimer = null;
      const { weak_below } = this.metadata;
      drawTotals(this.rows, this.grid.rows.length, weak_below, this.scoring);
      if (!dependsOnScores() || areSameRows(filterAndSortRows(this.rows, weak_below), this.grid.rows)) {
        setProperties(getElement("update"), { hidden: true });
      } else if (this.grid.active || this.scoring.pendingRows.size) {
        setProperties(getElement("update"), { hidden: false });
      } else this.applyFilters();
    }, TOTALS_THROTTLE_MS);
  }

  #loadDocument(response) {
    this.batches.finishTask();
    const { segments: records, earlier, defaults, edited_ids, consistent_ids, file_starts, ...metadata } = response;
    const addDefaults = (record) => ({ ...defaults, ...record });
    const segments = records.map(addDefaults);
    const [before, isFirstLoad] = [this.rows, !this.rows.length];
    const rowsByIdentity = new Map(before.map((row) => [getIdentityKey(row.segment), row]));
    const [editedIds, consistentIds] = [new Set(edited_ids), new Set(consistent_ids)];
    const fileNamesById = new Map(Object.entries(file_starts));
    this.metadata = metadata;
    this.rows = segments.map((segment) => {
      const row = isFirstLoad ? undefined : rowsByIdentity.get(getIdentityKey(segment));
      if (row && !this.sync.outbox.hasEdit(segment.id)) this.#applyExternalChange(row, segment);
      return row ?? new Row(segment, metadata.directions, editedIds.has(segment.id));
    });
    const versions = Map.groupBy(earlier.map(addDefaults), (segment) => segment.id);
    for (const [index, row] of this.rows.entries()) {
      row.number = index + 1;
      row.fileName = fileNamesById.get(row.segment.id) ?? "";
      row.consistentTarget = consistentIds.has(row.segment.id) ? row.segment.target : null;
      if (isFirstLoad || !rowsByIdentity.has(getIdentityKey(row.segment)))
        row.knownVersions.unshift(...(versions.get(row.segment.id) ?? []));
    }
    groupRepetitions(this.rows, metadata.inconsistency_level);
    this.#markRejectedEdits();
    this.scoring.hasTypingModel = metadata.has_typing_model;
    this.scoring.setRows(this.rows);
    document.title = `${metadata.name} – segscore`;
    setText(getElement("name"), metadata.name);
    for (const [side, name] of [
      ["source", "Source"],
      ["target", "Target"],
    ]) {
      const languages = [...new Set(segments.map((segment) => segment[`${side}_lang`]))].filter(Boolean);
      setText(getElement(`${side}-name`), [name, languages.join(", ")].filter(Boolean).join(" · "));
    }
    getElement("grid").dataset.empty = "No segment matches.";
    if (!areSameRows(before, this.rows)) this.applyFilters();
    if (isFirstLoad && this.grid.rows.length)
      this.focusRow(this.grid.rows.find((row) => row.open) ?? this.grid.rows[0]);
    drawConflicts(metadata.aside, (conflict) => this.#getConflictActions(conflict));
    drawSync(this.sync, metadata.output);
    this.#redrawRows(this.grid.mountedRows);
  }

  /** Update `row` to `segment`, which was changed in the file or in another tab. */
  #applyExternalChange(row, segment) {
    if (row.hasTarget(segment)) return row.setKnownVersion(segment);
    this.#replaceSegment(row, () => row.setKnownVersion(segment));
    row.setResult(null);
    row.undoStack.length = row.redoStack.length = 0;
  }

  /** Call `setSegment`, and redraw the target of `row` with its caret beside the same text. */
  #replaceSegment(row, setSegment) {
    const old = row.element && row.getAtoms("target");
    setSegment();
    row.tagStates.clear();
    if (!row.element) return;
    const [cell, current] = [row.getCell("target"), row.getAtoms("target")];
    const [, caret] = getSelectedSpan(cell);
    drawText(row, "target");
    if (cell !== document.activeElement) return;
    const changedBefore = !isEqual(old.slice(0, caret), current.slice(0, caret));
    setCaret(cell, changedBefore ? Math.max(caret + current.length - old.length, 0) : caret);
  }

  #getConflictActions({ key, segment }) {
    const discardConflict = () => this.sync.sendRequest("dismiss", { key });
    const row = this.rows.find((r) => r.segment.id === segment.id && r.segment.source === segment.source);
    if (!row || row.locked) return [["Discard", discardConflict]];
    const restoreConflict = async () => {
      if (!(await this.sync.sendRequest("make_way", { id: segment.id }))) return;
      this.batches.finishTask();
      if (!this.grid.rows.includes(row)) {
        getElement("view").reset();
        this.applyFilters();
      }
      this.focusRow(row);
      const tags = [...row.getAtoms("source"), ...row.getAtoms("target")].filter(isTag);
      const isUsable = (atom) => !isTag(atom) || tags.some((tag) => tag.id === atom.id);
      const atoms = toAtoms(segment.target, segment.target_codes).filter(isUsable);
      this.input.replaceTarget(row, atoms);
      discardConflict();
    };
    return [
      ["Use this", restoreConflict],
      ["Discard", discardConflict],
    ];
  }
}
