// Calls the daemon. The token is sent only here, and only after a successful handshake.

import { createDaemonError, postJson } from "./http.js";
import { waitWithKeepAlive } from "./keep-alive.js";
import { getVerifiedPairing } from "./pairing.js";

/** @import { Protocol } from "schema" */
/** @typedef {Protocol["routes"]} Routes */

// Bounds a request to a daemon that hangs. Chosen by judgement.
const REQUEST_TIMEOUT_MS = 120_000;
// The browser ends a service worker whose fetch waits for 30 s. The daemon defers a request after 5 s.
const FETCH_TIMEOUT_MS = 28_000;

/**
 * Posts `request` to the route `path`. Resolves to the response, or rejects with a DaemonError.
 * @template {keyof Routes} Path
 * @param {Path} path
 * @param {Routes[Path]["request"]} request
 * @returns {Promise<Routes[Path]["reply"]>}
 */
export async function callDaemon(path, request) {
  const response = await postAndPoll(path, request, REQUEST_TIMEOUT_MS);
  if (response.deferred_id) throw createDaemonError("daemon_down", "daemonDown");
  return response;
}

/**
 * As `callDaemon`, for a request with the string `fields` and the bytes `data`, which are not encoded.
 * A message cannot hold a Blob, so the dashboard calls this itself.
 * @template {keyof Routes} Path
 * @param {Path} path
 * @param {Record<string, string>} fields
 * @param {Blob} data
 * @returns {Promise<Routes[Path]["reply"]>}
 */
export const uploadToDaemon = (path, fields, data) =>
  postAndPoll(
    `${path}?${new URLSearchParams(fields)}`,
    new Blob([data], { type: "application/octet-stream" }),
    Infinity,
  );

/**
 * Posts `request` to `path`, and polls for the response while the daemon defers it.
 * @param {string} path
 * @param {object} request
 * @param {number} timeoutMs Ends the polling. The result then has a `deferred_id`.
 * @param {string} [deferredId] Continues the polling of an earlier call, and sends no new request.
 * @returns {Promise<any>}
 */
export async function postAndPoll(path, request, timeoutMs, deferredId) {
  const deadline = Date.now() + timeoutMs;
  let response = await postWithToken(path, request, deferredId);
  while (response.deferred_id && Date.now() < deadline)
    response = await postWithToken(path, {}, response.deferred_id);
  return response;
}

/**
 * @param {string} path
 * @param {object} request
 * @param {string} [deferredId]
 */
async function postWithToken(path, request, deferredId) {
  // The native host may take long to start the daemon.
  const { url, token } = await waitWithKeepAlive(getVerifiedPairing());
  const headers = {
    Authorization: `Bearer ${token}`,
    Prefer: "respond-async",
    "Whosees-Extension": chrome.runtime.getManifest().version,
    ...(deferredId && { "Whosees-Deferred-Id": deferredId }),
  };
  return postJson(url + path, request, headers, FETCH_TIMEOUT_MS);
}
