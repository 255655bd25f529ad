// Shows what an audit has found so far, while the daemon still computes the rest.

import { callDaemon, pollUntilReady } from "../../shared/daemon.js";
import { createElement } from "../../shared/dom.js";
import { logError } from "../../shared/error-log.js";

/** @import { Routes } from "../../background/daemon.js" */

/** How long a partial result stays before it is replaced by a later one. Chosen by judgement. */
const PARTIAL_REFRESH_INTERVAL_MS = 3000;

/**
 * Returns a function that fetches a request from `path`, for `createPagedList`.
 * Until one response was complete, it resolves to partial ones, and calls `refresh` when a later one is due.
 * @template {"/v1/audit" | "/v1/groups/misfiled"} Path
 * @param {Path} path
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} refresh
 * @returns {(request: Routes[Path]["request"]) => Promise<Routes[Path]["reply"]>}
 */
export function createPartialFetcher(path, signal, refresh) {
  let wasComplete = false;
  let isWaiting = false;
  /** @param {Routes[Path]["request"]} request */
  const refreshWhenDue = async (request) => {
    isWaiting = true;
    const timeout = AbortSignal.any([signal, AbortSignal.timeout(PARTIAL_REFRESH_INTERVAL_MS)]);
    // A failure other than the timeout recurs in the next request.
    await pollUntilReady(path, { ...request, limit: 1 }, timeout).catch(() => {});
    isWaiting = false;
    if (!signal.aborted) await refresh();
  };
  return async (request) => {
    if (wasComplete) return pollUntilReady(path, request, signal);
    const response = await callDaemon(path, { ...request, partial: true });
    wasComplete ||= Boolean(response.ready);
    if (!wasComplete && !isWaiting) refreshWhenDue(request).catch((error) => logError("refreshAudit", error));
    return response;
  };
}

/**
 * Returns the notice `text` that a result is partial.
 * @param {string} text
 */
export const createPartialNotice = (text) =>
  createElement("p", { className: "quiet working", ariaBusy: "true" }, text);
