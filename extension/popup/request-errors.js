import { logError } from "../shared/error-log.js";
import { MessageError } from "../shared/messaging.js";

/**
 * Logs `error`, unless it only says that this frame is preloaded and has no trigger yet, or that its hold ended.
 * @param {string} operation
 * @param {unknown} error
 */
export function logRequestError(operation, error) {
  if (!(error instanceof MessageError && error.code === "no_such_popup")) logError(operation, error);
}
