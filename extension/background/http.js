// JSON requests to a loopback port, and their errors.

import { localizeTexts } from "../shared/daemon-texts.js";

/** @import { ErrorResponse } from "schema" */

/** The daemon is unreachable, or responded with an error. `message` is for the user. */
export class DaemonError extends Error {
  name = "DaemonError";

  /**
   * @param {string} code
   * @param {string} message
   * @param {boolean} [temporary] The same request may succeed later.
   * @param {string[]} [choices] The valid values of an argument that the request lacks.
   */
  constructor(code, message, temporary = true, choices = undefined) {
    super(message);
    this.code = code;
    this.temporary = temporary;
    this.choices = choices;
  }
}

/**
 * @param {string} code
 * @param {string} messageKey The key of the localized error message.
 */
export const createDaemonError = (code, messageKey) =>
  new DaemonError(code, chrome.i18n.getMessage(messageKey));

/**
 * @param {string} url
 * @param {object | Blob} request A Blob is sent as it is.
 * @param {Record<string, string>} headers
 * @param {number} timeoutMs
 * @returns {Promise<any>} The parsed response body, with its display texts localized. Rejects with a DaemonError.
 */
export async function postJson(url, request, headers, timeoutMs) {
  const body =
    request instanceof Blob
      ? request
      : JSON.stringify(request, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  const signal = AbortSignal.timeout(timeoutMs);
  const response = await fetch(url, {
    method: "POST",
    body,
    headers: { ...headers, "Whosees-Texts": "codes" },
    signal,
    credentials: "omit",
    redirect: "error",
  }).catch(() => {
    throw createDaemonError("daemon_down", "daemonDown");
  });
  // A body that is not JSON is reported as `not_understood` below.
  const responseBody = localizeTexts(await response.json().catch(() => undefined));
  if (response.ok && responseBody) return responseBody;
  const error = /** @type {ErrorResponse | undefined} */ (responseBody)?.error;
  if (!error?.code) throw createDaemonError("not_understood", "daemonDown");
  // A daemon of another version may lack a route, which an upgrade fixes.
  const isRequestInvalid = [400, 404, 413].includes(response.status) && error.code !== "no_such_route";
  throw new DaemonError(error.code, error.message, !isRequestInvalid, error.choices);
}
