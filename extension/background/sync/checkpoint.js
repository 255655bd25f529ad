// The state of a sync, as entries that the daemon stores. Only changed entries are sent, so a page costs the same
// in a large account. A lost change makes a request repeat, which is harmless.

/** @import { Collections, SyncStage, SyncTask } from "../../adapters/sync.js" */

/**
 * The entry "run", which exists while a sync is unfinished.
 * @typedef {object} RunEntry
 * @property {string} id
 * @property {number} startedAt In epoch milliseconds.
 * @property {boolean} isFull Details are read again.
 * @property {boolean} confirmsDeletions The user has confirmed that most of a list was deleted.
 * @property {number} stageIndex The index of the current stage in `SYNC_STAGES`.
 * @property {number} pageCount The number of "page" entries.
 * @property {number} failedCount The requests and records that were given up, without thumbnails.
 * @property {number} failedImageCount
 * @property {string} [incompleteReason] The key of the message that says why the account is not fully read.
 */

/**
 * An entry "task DIGEST".
 * @typedef {object} TaskEntry
 * @property {string} digest Of `task`.
 * @property {SyncStage} stage
 * @property {SyncTask} [task] Dropped when it is done, unless `isRoot` is set.
 * @property {boolean} isRoot It was not added by a page of its own stage.
 * @property {boolean} isLast It has no request, and runs after the other tasks of its stage.
 * @property {boolean} isDone
 * @property {string} firstDigest That of the first page of its list.
 * @property {number} receivedCount The items on the earlier pages of its list.
 */

/**
 * The collections under this prefix hold what the listings reported, and cannot clash with an adapter's.
 * "listed:records" has ids by record kind, "listed:members" by group, and "listed:suspected" by stage those that
 * its first pass did not list.
 */
export const LISTED_PREFIX = "listed:";

// How long a detail that was read is not read again. Chosen by judgement.
const DETAIL_LIFETIME_MS = 30 * 24 * 3_600_000;
const DIGEST_BYTES = 12;

/**
 * @param {SyncTask} task
 * @returns {Promise<string>} A digest that does not depend on the order of the task's parameters.
 */
export async function computeTaskDigest(task) {
  const parameters = Object.entries(task).filter(([, value]) => value !== undefined);
  const json = JSON.stringify(parameters.sort(([a], [b]) => (a < b ? -1 : 1)));
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(json));
  return btoa(String.fromCharCode(...new Uint8Array(digest, 0, DIGEST_BYTES)));
}

export class Checkpoint {
  /** @type {Map<string, any>} The entries "read DIGEST" hold a time, and outlive their run. */
  #entries;
  /** @type {Set<string>} */
  #changedKeys = new Set();
  /** @type {Map<string, Map<string, Set<string>>>} The union of the "page" entries. */
  #collections = new Map();
  /** @type {Map<string, {entries: TaskEntry[], index: number}>} The tasks before `index` are done. */
  #queues = new Map();
  /** The number of tasks, and of those that are done. */
  counts = { totalCount: 0, doneCount: 0 };

  /** @param {Record<string, string>} entries JSON texts, as the daemon returns them. */
  constructor(entries) {
    this.#entries = new Map(Object.entries(entries).map(([key, json]) => [key, JSON.parse(json)]));
    this.#rebuildIndexes();
  }

  /** @returns {Readonly<RunEntry>} Undefined unless `hasRun` is true. */
  get run() {
    return this.#entries.get("run");
  }

  get hasRun() {
    return this.#entries.has("run");
  }

  /** @param {Partial<RunEntry>} changes */
  updateRun(changes) {
    this.#setEntry("run", { ...this.run, ...changes });
  }

  /** Deletes all entries but the unexpired records of details that were read. */
  discardRun() {
    for (const [key, value] of this.#entries)
      if (!key.startsWith("read ") || Date.now() - value > DETAIL_LIFETIME_MS) this.#deleteEntry(key);
    this.#rebuildIndexes();
  }

  /** @param {string} digest Of a detail's task. */
  hasBeenRead(digest) {
    return this.#entries.has(`read ${digest}`);
  }

  /** @param {string} digest Of a detail's task. */
  markRead(digest) {
    this.#setEntry(`read ${digest}`, Date.now());
  }

  /** @param {string} digest Of a detail's task. */
  markUnread(digest) {
    if (this.hasBeenRead(digest)) this.#deleteEntry(`read ${digest}`);
  }

  /**
   * @param {string} digest
   * @returns {TaskEntry | undefined}
   */
  getTask(digest) {
    return this.#entries.get(`task ${digest}`);
  }

  /** @param {TaskEntry} entry Ignored if an equal task was added before. */
  addTask(entry) {
    if (this.getTask(entry.digest)) return;
    this.#setEntry(`task ${entry.digest}`, entry);
    this.#enqueueTask(entry);
  }

  /**
   * @param {SyncStage} stage
   * @returns {TaskEntry | undefined} The oldest task of `stage` that is not done.
   */
  findNextTask(stage) {
    for (const isLast of [false, true]) {
      const queue = this.#getQueue(stage, isLast);
      while (queue.entries[queue.index]?.isDone) queue.index++;
      if (queue.index < queue.entries.length) return queue.entries[queue.index];
    }
    return undefined;
  }

  /** @param {TaskEntry} entry */
  markDone(entry) {
    entry.isDone = true;
    if (!entry.isRoot) entry.task = undefined;
    this.#setEntry(`task ${entry.digest}`, entry);
    this.counts.doneCount++;
  }

  /**
   * Queues the root tasks of `stage` again. The collections are kept, so the two passes are united.
   * @param {SyncStage} stage
   */
  restartStage(stage) {
    for (const entry of [false, true].flatMap((isLast) => this.#getQueue(stage, isLast).entries)) {
      if (entry.isRoot) this.#setEntry(`task ${entry.digest}`, { ...entry, isDone: false });
      else this.#deleteEntry(`task ${entry.digest}`);
    }
    this.#rebuildIndexes();
  }

  /** @param {Collections} collections Added to the stored ones. */
  addCollections(collections) {
    this.#setEntry(`page ${this.run.pageCount}`, collections);
    this.updateRun({ pageCount: this.run.pageCount + 1 });
    this.#mergeCollections(collections);
  }

  /**
   * @param {string} name
   * @returns {Record<string, string[]>}
   */
  getCollection(name) {
    const sets = Array.from(this.#collections.get(name) ?? []);
    return Object.fromEntries(sets.map(([key, values]) => [key, [...values]]));
  }

  /**
   * Calls `save` with the entries that changed since its last success, and returns its result.
   * @template T
   * @param {(entries: Record<string, string | null>) => Promise<T>} save
   */
  async saveChanges(save) {
    const changes = Array.from(this.#changedKeys, (key) => [
      key,
      JSON.stringify(this.#entries.get(key)) ?? null,
    ]);
    const result = await save(Object.fromEntries(changes));
    this.#changedKeys.clear();
    return result;
  }

  /**
   * @param {string} key
   * @param {unknown} value
   */
  #setEntry(key, value) {
    this.#entries.set(key, value);
    this.#changedKeys.add(key);
  }

  /** @param {string} key */
  #deleteEntry(key) {
    this.#entries.delete(key);
    this.#changedKeys.add(key);
  }

  #rebuildIndexes() {
    this.#queues.clear();
    this.#collections.clear();
    this.counts = { totalCount: 0, doneCount: 0 };
    for (const [key, value] of this.#entries) {
      if (key.startsWith("task ")) this.#enqueueTask(value);
      if (key.startsWith("page ")) this.#mergeCollections(value);
    }
  }

  /**
   * @param {SyncStage} stage
   * @param {boolean} isLast
   */
  #getQueue(stage, isLast) {
    const key = `${stage} ${isLast}`;
    const queue = this.#queues.get(key) ?? { entries: [], index: 0 };
    this.#queues.set(key, queue);
    return queue;
  }

  /** @param {TaskEntry} entry */
  #enqueueTask(entry) {
    this.#getQueue(entry.stage, entry.isLast).entries.push(entry);
    this.counts.totalCount++;
    if (entry.isDone) this.counts.doneCount++;
  }

  /** @param {Collections} collections */
  #mergeCollections(collections) {
    for (const [name, valuesByKey] of Object.entries(collections)) {
      const sets = this.#collections.get(name) ?? new Map();
      this.#collections.set(name, sets);
      for (const [key, values] of Object.entries(valuesByKey)) {
        if (!sets.has(key)) sets.set(key, new Set());
        for (const value of values) sets.get(key).add(value);
      }
    }
  }
}
