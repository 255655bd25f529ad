import { sendMessage } from "./messaging.js";

/** @import { Routes } from "../background/daemon.js" */

/**
 * Calls the daemon from the toolbar or the dashboard, through the background script.
 * Resolves to the route's response, or rejects with a MessageError. It waits for as long as the daemon works on it.
 * @template {keyof Routes} Path
 * @param {Path} path
 * @param {Routes[Path]["request"]} request
 * @returns {Promise<Routes[Path]["reply"]>}
 */
export async function callDaemon(path, request) {
  let response = await sendMessage("call", { path, request });
  while (response.deferred_id)
    response = await sendMessage("pollCall", { path, deferredId: response.deferred_id });
  return response;
}

/**
 * Repeats a request to a pollable route until its response is `ready`, and resolves to that response.
 * @template {keyof Routes} Path
 * @param {Path} path
 * @param {Routes[Path]["request"]} request
 * @param {AbortSignal} signal Stops the polling, and rejects the promise.
 */
export async function pollUntilReady(path, request, signal) {
  for (;;) {
    signal.throwIfAborted();
    const response = await callDaemon(path, request);
    if (!("ready" in response) || response.ready) return response;
  }
}
