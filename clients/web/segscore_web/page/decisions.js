// The translator's decisions, which the server stores in the project.
import { showHint } from "./status.js";

export class DecisionClient {
  #editor;
  #revision = null;
  #pendingCount = 0;

  constructor(editor) {
    this.#editor = editor;
  }

  /** Score the affected rows again if another tab or command has changed the decisions. */
  handleRevision({ decisions_revision: revision, withdrawal }) {
    if (withdrawal?.previous_revision === this.#revision) {
      this.#revision = revision;
      this.#handleWithdrawal(new Set(withdrawal.ids));
    }
    const isExternalChange = ![null, revision].includes(this.#revision) && !this.#pendingCount;
    this.#revision = revision;
    if (!isExternalChange) return;
    const { rows, scoring, sync, metadata } = this.#editor;
    // A withdrawn acceptance must not return when an edit is undone.
    for (const row of rows) if (row.acceptedSegment !== row.segment) row.acceptedSegment = null;
    scoring.rescoreRows(
      rows.filter((row) => row.hasDecisions || row.highlights.length || row.isWeak(metadata.weak_below)),
    );
    sync.sendRequest("document");
  }

  /** Forget the decisions about the rows with `ids`, which this tab's edits have withdrawn. */
  #handleWithdrawal(ids) {
    const rows = this.#editor.rows.filter((row) => ids.has(row.segment.id));
    for (const row of rows) row.consistentTarget = row.acceptedSegment = null;
    this.#editor.scoring.rescoreRows(rows.filter((row) => row.hasDecisions));
  }

  /** Resolves to the number of decisions that changed, or to null after an error. */
  async #sendDecision(row, action, highlight) {
    const { segment } = row;
    this.#pendingCount++;
    const response = await this.#editor.sync.sendRequest("decide", { action, segment, highlight });
    this.#pendingCount--;
    if (!response) {
      showHint(`The decision was not stored: ${this.#editor.sync.serverError || "not connected"}.`);
      return null;
    }
    // A decision holds for every segment with the same text.
    const rows = this.#editor.rows.filter(
      ({ segment: { source, target } }) => source === segment.source && target === segment.target,
    );
    for (const other of rows) {
      if (action === "undo") other.consistentTarget = other.acceptedSegment = null;
      else if (action === "accept") other.acceptedSegment = other.segment;
      else if (highlight?.category === "inconsistency") other.consistentTarget = segment.target;
    }
    this.#editor.scoring.rescoreRows(rows);
    return response.decision_count;
  }

  acceptSegment(row) {
    return this.#sendDecision(row, "accept");
  }

  dismissHighlight(row, { origin, ...highlight }) {
    return this.#sendDecision(row, "dismiss", highlight);
  }

  undoDecisions(row) {
    return this.#sendDecision(row, "undo");
  }
}
