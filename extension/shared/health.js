import { getMessage, getPluralMessage } from "./dom.js";
import { joinSentences } from "./format.js";

/**
 * @param {import("../background/health.js").Health | undefined} health
 * @returns {string} What was read on the site and not stored, as sentences. Empty if everything was stored.
 */
export const describeDeliveryFailures = (health) =>
  joinSentences(
    health?.droppedCount && getPluralMessage("healthDropped", health.droppedCount),
    health?.isRetrying && getMessage("healthRetrying"),
  );
