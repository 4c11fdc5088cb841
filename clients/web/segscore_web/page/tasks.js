// Long computations, written as generators, that run in time slices so that frames are drawn between them.

const SLICE_MS = 10;
const CHUNK_ITEMS = 100;

/** Call `action` with each consecutive chunk of `items`. It yields only between chunks. */
export function* processChunks(items, action) {
  for (let start = 0; start < items.length; start += CHUNK_ITEMS) {
    if (start) yield;
    action(items.slice(start, start + CHUNK_ITEMS));
  }
}

export function runToCompletion(task) {
  while (!task.next().done);
}

export class TaskRunner {
  #task = null;
  #timer;

  /** Run the first slice of the generator `task` now. It replaces any unfinished task. */
  startTask(task) {
    this.#takeTask();
    const deadline = performance.now() + SLICE_MS;
    do if (task.next().done) return;
    while (performance.now() < deadline);
    this.#task = task;
    this.#timer = setTimeout(() => this.startTask(task));
  }

  /** Run the rest of the unfinished task, if there is one, synchronously. */
  finishTask() {
    const task = this.#takeTask();
    if (task) runToCompletion(task);
  }

  #takeTask() {
    const task = this.#task;
    clearTimeout(this.#timer);
    this.#task = null;
    return task;
  }
}
