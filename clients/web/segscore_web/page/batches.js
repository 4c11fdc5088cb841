// The undo history of changes to several rows at once: replacements and updates of repetitions.
import { formatCount } from "./dom.js";
import { showHint } from "./status.js";
import { TaskRunner } from "./tasks.js";

const MAX_BATCHES = 50;
// An unfinished batch is completed before these are handled, so that it is atomic for the translator.
const BARRIER_EVENTS = [
  ...["keydown", "pointerdown", "click", "beforeinput", "input", "compositionstart", "cut", "paste"],
  ...["visibilitychange", "beforeunload"],
];

export class BatchHistory {
  #undoStack = [];
  #redoStack = [];
  #input;
  #applyChanges;
  #runner = new TaskRunner();

  /** The generator function `applyChanges` receives objects with a `row` and its new `segment`. */
  constructor(input, applyChanges) {
    this.#input = input;
    this.#applyChanges = applyChanges;
    for (const type of BARRIER_EVENTS) addEventListener(type, () => this.finishTask(), { capture: true });
  }

  /** Run the generator `task`, which changes rows, in time slices. */
  startTask(task) {
    this.finishTask();
    this.#runner.startTask(task);
  }

  /** Call this before changing a row's segment other than in response to `BARRIER_EVENTS`. */
  finishTask() {
    this.#runner.finishTask();
  }

  /** Whether the last batch is newer than any typing that has not been undone. */
  get isUndoNext() {
    return this.#input.undoDepth <= this.#undoStack.at(-1)?.undoDepth;
  }

  get isRedoNext() {
    return this.#input.undoDepth === this.#redoStack.at(-1)?.undoDepth;
  }

  *apply(name, changes) {
    this.#undoStack = this.#undoStack.slice(1 - MAX_BATCHES);
    this.#redoStack = [];
    yield* this.#applyAndRecord(name, changes, this.#undoStack);
  }

  undo() {
    this.startTask(this.#revertBatch(this.#undoStack, this.#redoStack, "Undid"));
  }

  redo() {
    this.startTask(this.#revertBatch(this.#redoStack, this.#undoStack, "Redid"));
  }

  *#applyAndRecord(name, changes, stack) {
    const inverse = changes.map(({ row, segment }) => ({ row, segment: row.segment, applied: segment }));
    stack.push({ name, inverse, undoDepth: this.#input.undoDepth });
    this.#input.endUndoGroup();
    yield* this.#applyChanges(changes);
  }

  *#revertBatch(from, to, verb) {
    const batch = from.pop();
    if (!batch) return;
    const changes = batch.inverse.filter(({ row, applied }) => row.hasTarget(applied));
    yield* this.#applyAndRecord(batch.name, changes, to);
    const skippedCount = batch.inverse.length - changes.length;
    const skipped = skippedCount ? ` Left ${formatCount(skippedCount)} that changed since.` : "";
    showHint(`${verb} the ${batch.name} in ${formatCount(changes.length, "segment")}.${skipped}`);
  }
}
