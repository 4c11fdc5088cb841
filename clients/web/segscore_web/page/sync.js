// Synchronizes the page with the server's copy of the document.
import { ServerError, postJson } from "./connection.js";
import { sleep } from "./dom.js";
import { Outbox } from "./outbox.js";

const RETRY_MS = 700;

export class DocumentSync {
  outbox = new Outbox();
  /** The file status in the server's last response. */
  status = null;
  offline = false;
  /** The message with which the server rejected the last request. */
  serverError = "";
  #tabId = crypto.randomUUID();
  #queue = Promise.resolve();
  #flushQueued = false;
  #onLoad;
  #onChange;

  constructor({ onLoad, onChange }) {
    this.#onLoad = onLoad;
    this.#onChange = onChange;
  }

  async #callServer(name, body = {}) {
    try {
      const { segments, ...status } = await postJson(`editor/${name}`, { tab: this.#tabId, ...body });
      Object.assign(this, { status, offline: false });
      if (name !== "watch" || this.outbox.isEmpty) this.serverError = "";
      return { segments, ...status };
    } catch (error) {
      this.offline = !(error instanceof ServerError);
      this.serverError = this.offline ? "" : error.message;
      this.outbox.persistDeferredEdits();
      throw error;
    } finally {
      this.#onChange();
    }
  }

  /** Run tasks sequentially, so that a copy of the document is never older than a delivered edit. */
  #enqueueTask(task) {
    this.#queue = this.#queue.then(task).catch(() => null);
    return this.#queue;
  }

  async #sendOutbox() {
    if (this.outbox.isEmpty) return;
    await this.outbox.sendItems((items) => this.#callServer("store", items));
    this.#onChange();
  }

  flushOutbox() {
    if (this.offline) this.outbox.persistDeferredEdits();
    if (this.#flushQueued || this.offline) return;
    this.#flushQueued = true;
    this.#enqueueTask(() => {
      this.#flushQueued = false;
      return this.#sendOutbox();
    });
  }

  /** Resolves to the response, or to null if the request failed. */
  sendRequest(name, body) {
    return this.#enqueueTask(async () => {
      await this.#sendOutbox();
      const response = await this.#callServer(name, body);
      if (response.segments) this.#onLoad(response);
      return response;
    });
  }

  async run() {
    while (!(await this.sendRequest("document"))) await sleep(RETRY_MS);
    for (;;) {
      const status = await this.#callServer("watch").catch(() => sleep(RETRY_MS));
      if (status?.stale && !document.hidden) await this.sendRequest("document");
      else if (status && !this.outbox.isEmpty) this.flushOutbox();
    }
  }
}
