// A FIFO queue of observations for the daemon. Entries are mirrored in `storage.session`, which survives a restart
// of this script, and which the browser keeps in memory only.
// An entry leaves the queue when it is stored, or when its loss is counted in the site's health.

import { callDaemon } from "./daemon.js";
import { countDroppedRecords } from "./dropped.js";
import { logBackgroundError } from "./error-log.js";
import { DaemonError } from "./http.js";
import { countRecords, sliceRecords } from "./split-observation.js";
import { updateStaleObservation } from "./stale-observation.js";

/** @import { Observation } from "schema" */
/** @typedef {"/v1/collect" | "/v1/plans/record"} OutboxPath */

/**
 * @typedef {object} Entry
 * @property {OutboxPath} path
 * @property {string} account
 * @property {number} recordCount
 * @property {string} [json] The observation. Absent from a persisted entry that exceeded the storage quota.
 * @property {boolean} [hasFailed] A delivery was attempted, and failed.
 * @property {boolean} [isDeferred] It failed while a later entry succeeded. Only the alarm retries it.
 */

// Above this size the oldest entries are evicted; pages will show their records again.
// Chosen by judgement, well below the 10 MB quota of `storage.session`.
const MAX_QUEUE_BYTES = 4_000_000;
// An estimate of the storage that an entry needs in addition to its JSON.
const ENTRY_OVERHEAD_BYTES = 200;
const STORAGE_KEY_PREFIX = "outbox ";
export const RETRY_ALARM = "outbox";

/** @type {Map<number, Entry>} By sequence number, in order of arrival. */
const entries = new Map();
let queueBytes = 0;
let lastEntryId = 0;

const entriesLoaded = chrome.storage.session.get(null).then((items) => {
  const entryIds = Object.keys(items).flatMap((key) =>
    key.startsWith(STORAGE_KEY_PREFIX) ? [+key.slice(STORAGE_KEY_PREFIX.length)] : [],
  );
  for (const entryId of entryIds.sort((a, b) => a - b)) {
    const item = /** @type {Entry | string} */ (items[STORAGE_KEY_PREFIX + entryId]);
    // Version 0.1.0 persisted only the observation's JSON.
    addEntry(entryId, typeof item === "string" ? createEntry(JSON.parse(item), "/v1/collect") : item);
  }
});

/** @type {Promise<void> | undefined} */
let activeFlush;

/**
 * Queues `observation`, if given, and sends the queue. Resolves when it is empty or blocked. Never rejects.
 * @param {Observation} [observation]
 * @param {OutboxPath} [path] The route that stores `observation`.
 */
export async function deliverObservations(observation, path = "/v1/collect") {
  await entriesLoaded;
  if (observation) {
    addEntry(lastEntryId + 1, createEntry(observation, path));
    for (const [entryId, entry] of entries) {
      if (queueBytes <= MAX_QUEUE_BYTES || entryId === lastEntryId) break;
      countDroppedRecords(entry.account, entry.recordCount);
      removeEntry(entryId);
    }
    persistEntry(lastEntryId);
  }
  if (entries.size) activeFlush ??= flushQueue(false);
  return activeFlush;
}

/** Attempts every entry, including deferred ones and those behind an entry that fails. Never rejects. */
export async function retryAllEntries() {
  await entriesLoaded;
  while (activeFlush) await activeFlush;
  activeFlush = flushQueue(true);
  return activeFlush;
}

/** @returns {Promise<number>} The number of queued observations. */
export async function countPendingObservations() {
  await entriesLoaded;
  return entries.size;
}

/**
 * @param {string} accountPrefix A host and a slash.
 * @returns {Promise<boolean>} Whether a failed entry of one of that site's accounts awaits a retry.
 */
export async function hasFailedEntries(accountPrefix) {
  await entriesLoaded;
  return entries.values().some(({ account, hasFailed }) => hasFailed && account.startsWith(accountPrefix));
}

/**
 * @param {boolean} retriesAll Continue after an internal error, so that an entry which always causes one
 *   cannot block the queue permanently.
 */
async function flushQueue(retriesAll) {
  // The caller assigns `activeFlush` first.
  await entriesLoaded;
  /** @type {[number, Entry][]} */
  const failedEntries = [];
  // The loop also visits entries that are added while it runs.
  for (const [entryId, entry] of entries) {
    if (entry.isDeferred && !retriesAll) continue;
    try {
      const { path, json, account, recordCount } = entry;
      await countDroppedRecords(account, json ? await sendValidRecords(path, JSON.parse(json)) : recordCount);
      updateOvertakenEntries(entryId, entry);
      removeEntry(entryId);
      for (const [failedId, failedEntry] of failedEntries.splice(0)) {
        failedEntry.isDeferred = true;
        persistEntry(failedId);
      }
    } catch (error) {
      if (!entry.hasFailed) {
        logBackgroundError("deliverObservation", error);
        entry.hasFailed = true;
        persistEntry(entryId);
      }
      if (!(retriesAll && error instanceof DaemonError && error.code === "internal")) break;
      failedEntries.push([entryId, entry]);
    }
  }
  activeFlush = undefined;
  // Creating the alarm again would postpone it.
  if (entries.size && !(await chrome.alarms.get(RETRY_ALARM)))
    chrome.alarms.create(RETRY_ALARM, { delayInMinutes: 1 });
}

/**
 * Updates the account's earlier entries that are still queued, so that a retry does not overwrite `storedEntry`.
 * @param {number} storedId
 * @param {Entry} storedEntry
 */
function updateOvertakenEntries(storedId, { account, json }) {
  for (const [entryId, entry] of entries) {
    if (entryId >= storedId) break;
    if (entry.account !== account || !entry.json || !json) continue;
    queueBytes -= getEntryBytes(entry);
    entry.json = JSON.stringify(updateStaleObservation(JSON.parse(entry.json), JSON.parse(json)));
    queueBytes += getEntryBytes(entry);
    persistEntry(entryId);
  }
}

/**
 * Rejects on a temporary error. Sending a record twice changes nothing, so the whole entry is then retried.
 * @param {OutboxPath} path
 * @param {Observation} observation
 * @returns {Promise<number>} The number of records that the daemon rejected; 1 if it rejected only metadata.
 */
export async function sendValidRecords(path, observation) {
  /** @param {Observation} part */
  const trySend = (part) =>
    callDaemon(path, part).then(
      () => true,
      (error) => (error instanceof DaemonError && !error.temporary ? false : Promise.reject(error)),
    );
  /**
   * @param {number} start
   * @param {number} end
   * @returns {Promise<number>}
   */
  async function sendRange(start, end) {
    if (await trySend(sliceRecords(observation, start, end))) return 0;
    if (end - start <= 1) return 1;
    const middle = Math.floor((start + end) / 2);
    return (await sendRange(start, middle)) + (await sendRange(middle, end));
  }

  if (await trySend(observation)) return 0;
  const recordCount = countRecords(observation);
  const isMetadataValid = await trySend(sliceRecords(observation, 0, 0));
  return isMetadataValid ? sendRange(0, recordCount) : Math.max(recordCount, 1);
}

/**
 * An entry that exceeds the quota is persisted without `json`, so that a restart of this script counts its loss.
 * @param {number} entryId
 */
function persistEntry(entryId) {
  /** @param {Partial<Entry>} [overrides] */
  const writeEntry = async (overrides) =>
    entries.has(entryId) &&
    chrome.storage.session.set({ [STORAGE_KEY_PREFIX + entryId]: { ...entries.get(entryId), ...overrides } });
  writeEntry().catch(() => writeEntry({ json: "" }));
}

/**
 * @param {Observation} observation
 * @param {OutboxPath} path
 * @returns {Entry}
 */
function createEntry(observation, path) {
  const { account } = observation;
  return { path, account, recordCount: countRecords(observation), json: JSON.stringify(observation) };
}

/** @param {Entry} entry */
const getEntryBytes = ({ json }) => new TextEncoder().encode(json).length + ENTRY_OVERHEAD_BYTES;

/**
 * @param {number} entryId
 * @param {Entry} entry
 */
function addEntry(entryId, entry) {
  entries.set(entryId, entry);
  queueBytes += getEntryBytes(entry);
  lastEntryId = entryId;
}

/** @param {number} entryId */
function removeEntry(entryId) {
  const entry = entries.get(entryId);
  if (entry === undefined) return;
  entries.delete(entryId);
  queueBytes -= getEntryBytes(entry);
  chrome.storage.session.remove(STORAGE_KEY_PREFIX + entryId);
}
