// Schedules score requests: the edited row after a short debounce, the others while input is idle.
// If the server has a separate model for typing, the edited row is scored again after a pause.
import { postJson } from "./connection.js";
import { sleep } from "./dom.js";

// Short, since edits that arrive during a request are coalesced anyway.
const DEBOUNCE_MS = 5;
const TYPING_IDLE_MS = 700;
const POLL_MS = 150;
const RETRY_MS = 1000;
// Small, so that a keystroke never waits long behind a batch.
const [BATCH_SEGMENTS, BATCH_CHARACTERS] = [24, 5000];
// A pass assigns cached results, and must fit in a frame.
const ROWS_PER_PASS = 500;

/** Set `seconds`, in each result that has no target, to the time for translating its source. */
async function addTranslationSeconds(results) {
  const untranslated = results.filter((result) => result.skipped === "no_target");
  if (!untranslated.length) return;
  const segments = untranslated.map(({ source, source_lang }) => ({ source, source_lang }));
  const request = { segments, list_segments: true, grid: { repetition: 100 } };
  const quote = await postJson("segscore.v1.Quality/Quote", request);
  untranslated.forEach((result, index) => (result.seconds = quote.segments[index].seconds));
}

export class ScoreScheduler {
  pendingRows = new Set();
  /** The error of the last request, or "" if it succeeded. */
  errorMessage = "";
  hasTypingModel = false;
  #rows = [];
  /** Increases with each decision, which makes results in flight obsolete for its rows. */
  #generation = 0;
  #minGenerationByRow = new WeakMap();
  #resultCache = new Map();
  #model = null;
  #lastEdit = { row: null, time: -Infinity };
  #timer;
  #busy = false;
  #getMountedRows;
  #onScored;

  /** `onScored` receives the rows whose results have changed. */
  constructor({ getMountedRows, onScored }) {
    this.#getMountedRows = getMountedRows;
    this.#onScored = onScored;
  }

  setRows(rows) {
    this.#rows = rows;
    this.#resultCache.clear();
    // The first row is always rescored, to detect whether a restarted server has another model.
    this.pendingRows = new Set(rows.filter((row, index) => !row.result || !index));
  }

  handleEdit(row) {
    if (row.result) return;
    this.pendingRows.add(row);
    if (this.errorMessage) row.setResult(null);
    this.#lastEdit = { row, time: performance.now() };
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#scoreEditedRow(), DEBOUNCE_MS);
  }

  /** Queue the `rows` that a change of several rows has left without a result. */
  addRows(rows) {
    for (const row of rows) if (!row.result) this.pendingRows.add(row);
  }

  /** Score `rows` again, although their text is unchanged. */
  rescoreRows(rows) {
    this.#generation++;
    this.#resultCache.clear();
    for (const row of rows) {
      row.result = null;
      this.#minGenerationByRow.set(row, this.#generation);
    }
    this.addRows(rows);
    this.#onScored(rows);
  }

  async #scoreEditedRow() {
    if (this.#busy) return;
    this.#busy = true;
    let lastEdit;
    do {
      lastEdit = this.#lastEdit;
      await this.#scoreGroups(new Map([[lastEdit.row.key, [lastEdit.row]]]), { typing: true });
    } while (lastEdit !== this.#lastEdit && !this.#lastEdit.row.result && !this.errorMessage);
    this.#busy = false;
  }

  #assignResult(row, result, isProvisional = false) {
    if (isProvisional && row.result) return;
    row.setResult(result, isProvisional);
    if (!isProvisional) this.pendingRows.delete(row);
  }

  /** Score one row of each group, and give its result to those whose text is still the same. */
  async #scoreGroups(groups, { typing = false } = {}) {
    const [generation, isProvisional] = [this.#generation, typing && this.hasTypingModel];
    let results;
    try {
      const segments = [...groups.values()].map(([row]) => row.segment);
      ({ results } = await postJson("segscore.v1.Quality/Score", { segments, typing }));
      await addTranslationSeconds(results);
    } catch (error) {
      this.errorMessage = error.message;
      const outdated = [...this.pendingRows].filter((row) => !row.result && row.lastScore !== null);
      for (const row of outdated) row.setResult(null);
      this.#onScored(outdated);
      return;
    }
    this.errorMessage = "";
    const isCurrent = (row) => generation >= (this.#minGenerationByRow.get(row) ?? 0);
    const modelChanged = !isProvisional && this.#model !== null && this.#model !== results[0].model;
    if (!isProvisional) this.#model = results[0].model;
    if (modelChanged) {
      for (const row of this.#rows) row.setResult(null);
      this.setRows(this.#rows);
    }
    [...groups].forEach(([key, rows], index) => {
      if (!typing && generation === this.#generation) this.#resultCache.set(key, results[index]);
      for (const row of rows)
        if (row.key === key && isCurrent(row)) this.#assignResult(row, results[index], isProvisional);
    });
    this.#onScored(modelChanged ? this.#rows : [...groups.values()].flat());
  }

  *#iterateByPriority() {
    yield* this.#getMountedRows().filter((row) => this.pendingRows.has(row));
    yield* this.pendingRows;
  }

  async #scoreNextBatch() {
    const { row: editedRow } = this.#lastEdit;
    // Alone, so that its refined score does not wait for a whole batch.
    if (this.pendingRows.has(editedRow)) return this.#scoreGroups(new Map([[editedRow.key, [editedRow]]]));
    const [groups, repeated] = [new Map(), []];
    let [characterCount, rowCount] = [0, 0];
    for (const row of this.#iterateByPriority()) {
      const key = row.key;
      if (this.#resultCache.has(key)) {
        this.#assignResult(row, this.#resultCache.get(key));
        repeated.push(row);
      } else if (groups.has(key)) groups.get(key).push(row);
      else {
        groups.set(key, [row]);
        characterCount += row.segment.source.length + row.segment.target.length;
      }
      if (groups.size === BATCH_SEGMENTS || characterCount > BATCH_CHARACTERS) break;
      if (++rowCount === ROWS_PER_PASS) break;
    }
    this.#onScored(repeated);
    await (groups.size ? this.#scoreGroups(groups) : sleep(0));
  }

  async run() {
    for (;;) {
      if (!this.pendingRows.size || performance.now() - this.#lastEdit.time < TYPING_IDLE_MS)
        await sleep(POLL_MS);
      else {
        await this.#scoreNextBatch();
        if (this.errorMessage) await sleep(RETRY_MS);
      }
    }
  }
}
