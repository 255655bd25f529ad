// Reports errors to the local log in background/error-log.js. An error's message is never logged, since it
// may quote a name, a tag or an address.

/**
 * @typedef {object} ErrorSummary
 * @property {string} operation What failed, as a constant such as "loadOverview".
 * @property {string} name The error's class.
 * @property {string} code The daemon's error code. Empty for other errors.
 * @property {string} location The innermost stack frame in the extension, as `path:line`. May be empty.
 */

const STACK_FRAME_PATTERN = /-extension:\/\/[^/]+\/([\w/-]+\.js:\d+)/;

/**
 * @param {string} operation
 * @param {any} error Any thrown value.
 * @returns {ErrorSummary} The parts of `error` that hold no personal data.
 */
export const summarizeError = (operation, error) => ({
  operation,
  name: String(error?.name ?? typeof error),
  code: typeof error?.code === "string" ? error.code : "",
  location: STACK_FRAME_PATTERN.exec(error?.stack ?? "")?.[1] ?? "",
});

/**
 * Logs `error` from a content script or an extension page. Never throws.
 * @param {string} operation A constant of letters only that names what failed. Never a value from a page.
 * @param {unknown} error
 * @returns {undefined} So that `.catch((error) => logError("x", error))` resolves to undefined.
 */
export function logError(operation, error) {
  const summary = summarizeError(operation, error);
  // The background script is unreachable once the extension has been reloaded or removed.
  Promise.try(() => chrome.runtime.sendMessage({ ...summary, type: "logError" })).catch(() =>
    console.debug("whosees", summary),
  );
}
