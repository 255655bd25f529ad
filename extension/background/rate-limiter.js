// Paces all of the extension's requests to a site, across tabs, runs and restarts, with a sliding window log.

import { sleep } from "../shared/timing.js";
import { persistentStorage } from "./persistent-storage.js";

/** @typedef {{requestCount: number, windowMs: number, index: number}} MatchedLimit `index` identifies it. */
/** @typedef {{limits: MatchedLimit[], isBulk: boolean}} Reservation `isBulk` marks the requests of a sync. */

/**
 * Holds times only, in epoch milliseconds. `sendTimes` are by limit. `retryTimes` are by the set of limits that
 * the refused request matched.
 * @typedef {{sendTimes: Record<string, number[]>, retryTimes: Record<string, number>}} RequestLog
 */

// The share of a site's limit that all requests together may use.
const LIMIT_SHARE = 0.5;
// The remaining constants are chosen by judgement.
// The share that a sync may fill, so that a popup, a plan or a fix can still send requests during one.
const BULK_LIMIT_SHARE = 0.4;
// The site counts a request when it arrives, which is later than its reservation.
const WINDOW_MARGIN_SHARE = 0.02;
// Applies to every site in addition to its own limits: 20 requests a second for a sync.
const DEFAULT_LIMIT = { requestCount: 50, windowMs: 1000, index: -1 };
// A longer wait is left to the caller, which can show it and be cancelled.
const MAX_WAIT_MS = 2000;

/** @type {Promise<unknown>} */
let lastUpdate = Promise.resolve();

/**
 * Calls `update` on the log of `origin` and saves it. Calls run in sequence.
 * @template T
 * @param {string} origin
 * @param {(log: RequestLog) => T} update
 * @returns {Promise<T>} The result of `update`.
 */
function updateLog(origin, update) {
  const result = lastUpdate.then(async () => {
    const key = `requests ${origin}`;
    const log = (await persistentStorage.get(key)) ?? { sendTimes: {}, retryTimes: {} };
    const value = update(log);
    await persistentStorage.set(key, log);
    return value;
  });
  // The caller handles the error.
  lastUpdate = result.catch(() => undefined);
  return result;
}

/** @param {MatchedLimit[]} limits */
const getRetryKey = (limits) => limits.map(({ index }) => index).join();

/**
 * Logs a request if every limit allows one now.
 * @param {RequestLog} log
 * @param {Reservation} reservation
 * @returns {number | undefined} When to try again, if the request was not logged.
 */
function tryReserve({ sendTimes, retryTimes }, { limits, isBulk }) {
  const now = Date.now();
  const allLimits = [DEFAULT_LIMIT, ...limits];
  let retryAt = retryTimes[getRetryKey(limits)] ?? 0;
  for (const { requestCount, windowMs, index } of allLimits) {
    const lifetimeMs = windowMs * (1 + WINDOW_MARGIN_SHARE);
    // A time in the future means that the clock was set back.
    const times = (sendTimes[index] ?? [])
      .filter((time) => time + lifetimeMs > now)
      .map((time) => Math.min(time, now));
    sendTimes[index] = times;
    const maxCount = Math.max(Math.floor(requestCount * (isBulk ? BULK_LIMIT_SHARE : LIMIT_SHARE)), 1);
    if (times.length >= maxCount) retryAt = Math.max(retryAt, times[times.length - maxCount] + lifetimeMs);
  }
  if (retryAt > now) return Math.ceil(retryAt);
  for (const { index } of allLimits) sendTimes[index].push(now);
  return undefined;
}

/**
 * Reserves one request to the sender's site, after a short wait if necessary.
 * @param {Reservation} reservation
 * @param {{origin: string}} site
 * @returns {Promise<{retryAt?: number}>} With `retryAt`, the request must not be sent before that time.
 */
export async function acquireRequestSlot(reservation, { origin }) {
  const deadline = Date.now() + MAX_WAIT_MS;
  while (true) {
    const retryAt = await updateLog(origin, (log) => tryReserve(log, reservation));
    if (retryAt === undefined || retryAt > deadline) return { retryAt };
    await sleep(retryAt - Date.now());
  }
}

/**
 * Refuses the requests that match the same `limits` until `retryAt`, as the sender's site has asked.
 * @param {{limits: MatchedLimit[], retryAt: number}} message
 * @param {{origin: string}} site
 */
export const deferRequests = ({ limits, retryAt }, { origin }) =>
  updateLog(origin, ({ retryTimes }) => {
    retryTimes[getRetryKey(limits)] = retryAt;
  });
