// Long waits in the background script, which the browser terminates after 30 s without an extension API call.

import { sleep } from "../shared/timing.js";

// Short enough for a cancellation to seem immediate. Chosen by judgement.
const POLL_INTERVAL_MS = 500;
// Well below the browser's 30 s, since timers are late on a busy machine.
const KEEP_ALIVE_INTERVAL_MS = 10_000;

/**
 * Keeps the script running until `promise` settles, and settles like it.
 * @template T
 * @param {Promise<T>} promise
 */
export function waitWithKeepAlive(promise) {
  const timer = setInterval(() => chrome.runtime.getPlatformInfo(), KEEP_ALIVE_INTERVAL_MS);
  return promise.finally(() => clearInterval(timer));
}

/**
 * Resolves at `time`, or soon after `signal` aborts, and keeps the script running meanwhile.
 * @param {number} time In epoch milliseconds.
 * @param {AbortSignal} [signal]
 */
export async function waitUntilTime(time, signal) {
  while (Date.now() < time && !signal?.aborted) {
    await sleep(Math.min(time - Date.now(), POLL_INTERVAL_MS));
    await chrome.runtime.getPlatformInfo();
  }
}
