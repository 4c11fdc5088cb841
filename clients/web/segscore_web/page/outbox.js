// Edits and visits that the server has not acknowledged. They are persisted in localStorage, so they
// survive a crash of both the tab and the server.
import { isEqual } from "./atoms.js";
import { STORAGE_PREFIX, writeStorage, readStorage } from "./connection.js";
import { serializeTarget } from "./row.js";

const [EDIT_PREFIX, VISIT_PREFIX] = [`${STORAGE_PREFIX}edit/`, `${STORAGE_PREFIX}visit/`];

// Writing more edits than this to localStorage would block the page, so it waits until delivery fails.
const MAX_EAGER_EDITS = 200;
// Serializing more would delay a frame.
const ITEMS_PER_REQUEST = 500;

/** Return the fields of a segment that the server reads from an edit. */
function selectEditFields({ id, source, source_codes, target, target_codes, target_lang, state }) {
  return { id, source, source_codes, target, target_codes, target_lang, state };
}

export class Outbox {
  #items = new Map();
  #deferredKeys = new Set();
  #storageFailed = false;

  constructor() {
    for (const [key, text] of Object.entries(readStorage())) {
      if (key.startsWith(EDIT_PREFIX) || key.startsWith(VISIT_PREFIX)) this.#items.set(key, JSON.parse(text));
    }
    // Another tab has delivered it.
    addEventListener("storage", ({ key, oldValue, newValue }) => {
      if (!newValue && JSON.stringify(this.#items.get(key)) === oldValue) this.#deleteItem(key);
    });
    addEventListener("beforeunload", (event) => {
      this.persistDeferredEdits();
      if (this.#storageFailed && this.hasEdits) event.preventDefault();
    });
  }

  get isEmpty() {
    return !this.#items.size;
  }

  get hasEdits() {
    return this.#items.keys().some((key) => key.startsWith(EDIT_PREFIX));
  }

  hasEdit(id) {
    return this.#items.has(EDIT_PREFIX + id);
  }

  #deleteItem(key) {
    this.#items.delete(key);
    this.#deferredKeys.delete(key);
  }

  #storeItem(key, item) {
    this.#items.set(key, item);
    if (!this.#deferredKeys.has(key)) this.#storageFailed = !writeStorage(key, JSON.stringify(item));
  }

  persistDeferredEdits() {
    for (const key of this.#deferredKeys) {
      this.#storageFailed = !writeStorage(key, JSON.stringify(this.#items.get(key)));
      if (this.#storageFailed) return;
      this.#deferredKeys.delete(key);
    }
  }

  /** Each of `edits` has a `segment`, and its version `before`. They are part of `batchSize` edits. */
  addEdits(edits, batchSize = edits.length) {
    for (const { segment, before } of edits) {
      const key = EDIT_PREFIX + segment.id;
      // The targets that the server may hold without there being a conflict.
      const replaces = this.#items.get(key)?.replaces ?? [serializeTarget(before)];
      if (batchSize > MAX_EAGER_EDITS) this.#deferredKeys.add(key);
      else this.#deferredKeys.delete(key);
      this.#storeItem(key, { segment: selectEditFields(segment), replaces });
    }
  }

  /** Persist an unfinished `visit`. It is sent only if this tab crashes and a later one loads it. */
  storeActiveVisit(visit) {
    writeStorage(VISIT_PREFIX + visit.visit, JSON.stringify(visit));
  }

  addVisit(visit) {
    this.#storeItem(VISIT_PREFIX + visit.visit, visit);
  }

  async sendItems(send) {
    const keys = [...this.#items.keys()];
    for (let start = 0; start < keys.length; start += ITEMS_PER_REQUEST) {
      const remainingKeys = keys
        .slice(start, start + ITEMS_PER_REQUEST)
        .filter((key) => this.#items.has(key));
      await this.#sendChunk(
        remainingKeys.map((key) => [key, this.#items.get(key)]),
        send,
      );
    }
  }

  async #sendChunk(sent, send) {
    const [edits, visits] = [EDIT_PREFIX, VISIT_PREFIX].map((prefix) =>
      sent.filter(([key]) => key.startsWith(prefix)),
    );
    // The server may store these even if its response never arrives.
    for (const [key, edit] of edits) {
      const sentTarget = serializeTarget(edit.segment);
      edit.replaces = [...edit.replaces.filter((other) => !isEqual(other, sentTarget)), sentTarget];
      this.#storeItem(key, edit);
    }
    await send({ edits: edits.map(([, edit]) => edit), visits: visits.map(([, visit]) => visit) });
    for (const [key, item] of sent) {
      const current = this.#items.get(key);
      if (current === item) {
        this.#deleteItem(key);
        writeStorage(key, undefined);
      } else if (current) this.#storeItem(key, { ...current, replaces: [serializeTarget(item.segment)] });
    }
  }
}
