// Active editing time, for each visit to a segment.

// At most this much of each interval between input events counts as editing time.
const MAX_IDLE_MS = 60_000;
// A shorter visit with no keystroke is navigation, and is not logged.
const MIN_VISIT_SECONDS = 2;

export class Stopwatch {
  #sync;
  #row = null;
  #visit = null;
  /** Null while the window is in the background. */
  #lastEventTime = null;

  constructor(sync) {
    this.#sync = sync;
    for (const type of ["keydown", "pointerdown", "wheel", "compositionupdate", "focus"]) {
      addEventListener(type, () => this.#accumulateTime(), { passive: true });
    }
    addEventListener("blur", () => {
      this.#accumulateTime();
      this.#lastEventTime = null;
    });
    addEventListener("pagehide", () => this.switchVisit(null));
  }

  #accumulateTime() {
    const now = performance.now();
    if (this.#visit && this.#lastEventTime !== null) {
      this.#visit.editing_seconds += Math.min(now - this.#lastEventTime, MAX_IDLE_MS) / 1000;
    }
    this.#lastEventTime = now;
  }

  #buildRecord() {
    const editing_seconds = Math.round(this.#visit.editing_seconds * 100) / 100;
    const { confirmed, segment } = this.#row;
    return { ...this.#visit, editing_seconds, edited: segment.target, confirmed };
  }

  /** End the current visit, and begin one to `row` if that can be edited. */
  switchVisit(row) {
    this.#accumulateTime();
    if (this.#visit?.keystrokes || this.#visit?.editing_seconds >= MIN_VISIT_SECONDS) {
      this.#sync.outbox.addVisit(this.#buildRecord());
      this.#sync.flushOutbox();
    }
    this.#row = row;
    this.#visit = null;
    if (!row || row.locked) return;
    const { id, source, target, source_lang, target_lang } = row.segment;
    this.#visit = {
      ...{ visit: crypto.randomUUID(), started: new Date().toISOString() },
      ...{ id, source, target, source_lang, target_lang, editing_seconds: 0, keystrokes: 0 },
    };
  }

  /** Count an edit or a confirmation of the current row. */
  recordKeystroke() {
    if (!this.#visit) return;
    this.#accumulateTime();
    this.#visit.keystrokes++;
    this.#sync.outbox.storeActiveVisit(this.#buildRecord());
  }
}
