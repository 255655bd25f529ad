// The error log: a bounded list in `storage.session`, which is in memory only and hidden from content scripts.

import { summarizeError } from "../shared/error-log.js";

/** @import { ErrorSummary } from "../shared/error-log.js" */
/** @typedef {ErrorSummary & {count: number, lastTime: string}} LogEntry `lastTime` is in ISO 8601. */

const STORAGE_KEY = "errorLog";
// The number of distinct errors that are kept; the least recent one is evicted. Chosen by judgement.
export const MAX_LOG_ENTRIES = 100;

/** @type {Record<keyof ErrorSummary, RegExp>} */
const FIELD_PATTERNS = {
  operation: /^[A-Za-z]{1,60}$/,
  name: /^[A-Za-z]{1,60}$/,
  code: /^[a-z_]{1,60}$/,
  location: /^[\w/-]{1,80}\.js:\d{1,5}$/,
};

/**
 * @param {LogEntry[]} entries The log, oldest first.
 * @param {ErrorSummary} summary Untrusted: a field that is not an identifier is stored as "".
 * @param {Date} time
 * @returns {LogEntry[]} The log with `summary` as its last entry. A repeated error increments `count`.
 */
export function appendLogEntry(entries, summary, time) {
  const keys = /** @type {(keyof ErrorSummary)[]} */ (Object.keys(FIELD_PATTERNS));
  /** @param {keyof ErrorSummary} key */
  const isValid = (key) => typeof summary[key] === "string" && FIELD_PATTERNS[key].test(summary[key]);
  const fields = /** @type {ErrorSummary} */ (
    Object.fromEntries(keys.map((key) => [key, isValid(key) ? summary[key] : ""]))
  );
  const previous = entries.find((entry) => keys.every((key) => entry[key] === fields[key]));
  return [
    ...entries.filter((entry) => entry !== previous),
    { ...fields, count: (previous?.count ?? 0) + 1, lastTime: time.toISOString() },
  ].slice(-MAX_LOG_ENTRIES);
}

/** @returns {Promise<LogEntry[]>} The errors since the browser started, oldest first. */
export const getErrorLog = async () =>
  /** @type {LogEntry[]} */ ((await chrome.storage.session.get(STORAGE_KEY))[STORAGE_KEY] ?? []);

/**
 * Appends `summary` to the log. Never rejects.
 * @param {ErrorSummary} summary
 */
export async function storeErrorSummary(summary) {
  await navigator.locks
    .request(STORAGE_KEY, async () =>
      chrome.storage.session.set({ [STORAGE_KEY]: appendLogEntry(await getErrorLog(), summary, new Date()) }),
    )
    .catch(console.error);
}

/**
 * `logError` of shared/error-log.js for the background script, which cannot send a message to itself.
 * @param {string} operation
 * @param {unknown} error
 * @returns {undefined}
 */
export function logBackgroundError(operation, error) {
  storeErrorSummary(summarizeError(operation, error));
}
