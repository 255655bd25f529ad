// Rate and size limits on messages from content scripts, which a page may have compromised.

import { MessageError } from "../shared/messaging.js";
import { getAccountPrefix } from "../shared/origins.js";
import { countDroppedRecords } from "./dropped.js";
import { countRecords } from "./split-observation.js";

/** @import { Observation } from "schema" */
/** @import { Site } from "./sites.js" */

// The JSON length of a message, by its type and by default, and the messages per tab and window.
// That of `inspectImage` is the daemon's request limit; the others are chosen by judgement.
const MAX_CHARS_BY_TYPE = new Map([
  ["collect", 16_000_000],
  ["inspectImage", 64 * 2 ** 20],
]);
const MAX_MESSAGE_CHARS = 1_000_000;
const MAX_MESSAGES_PER_WINDOW = 5000;
const RATE_WINDOW_MS = 10_000;

/** @type {Map<number, number>} The number of messages in the current window, by tab id. */
const messageCounts = new Map();
let windowEndTime = 0;

/**
 * Throws a MessageError if `message` exceeds a limit. A refused observation is counted as dropped.
 * @param {{type: string, observation?: Observation}} message
 * @param {Site} site The sender.
 */
export function enforceMessageLimits(message, { tabId, origin }) {
  if (Date.now() > windowEndTime) {
    messageCounts.clear();
    windowEndTime = Date.now() + RATE_WINDOW_MS;
  }
  const messageCount = (messageCounts.get(tabId) ?? 0) + 1;
  messageCounts.set(tabId, messageCount);
  const maxChars = MAX_CHARS_BY_TYPE.get(message.type) ?? MAX_MESSAGE_CHARS;
  if (messageCount <= MAX_MESSAGES_PER_WINDOW && JSON.stringify(message).length <= maxChars) return;
  if (message.observation) countDroppedRecords(getAccountPrefix(origin), countRecords(message.observation));
  throw messageCount > MAX_MESSAGES_PER_WINDOW
    ? new MessageError(
        "too_many_messages",
        `More than ${MAX_MESSAGES_PER_WINDOW} messages in ${RATE_WINDOW_MS} ms.`,
      )
    : new MessageError("too_large", `The message exceeds ${maxChars} characters.`);
}
