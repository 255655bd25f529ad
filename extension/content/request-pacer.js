// Connects `fetchFromSite` to the background script's rate limiter.

import { RateLimitError } from "../adapters/adapter.js";
import { sendContentScriptMessage } from "../shared/messaging.js";

/**
 * Returns a pacer that observes the `rateLimits` of `adapter`.
 * @param {Pick<import("../adapters/adapter.js").Adapter, "rateLimits">} adapter
 * @returns {import("../adapters/write.js").RequestPacer}
 */
export function createRequestPacer(adapter) {
  /** @param {string} requestLine */
  const matchLimits = (requestLine) =>
    (adapter.rateLimits ?? []).flatMap(({ requestCount, windowMs, pattern }, index) =>
      !pattern || pattern.test(requestLine) ? [{ requestCount, windowMs, index }] : [],
    );
  return {
    async acquireRequestSlot(requestLine, isBulk) {
      const limits = matchLimits(requestLine);
      const { retryAt } = await sendContentScriptMessage("acquireRequestSlot", { limits, isBulk });
      if (retryAt) throw new RateLimitError(retryAt);
    },
    deferRequests: (requestLine, retryAt) =>
      sendContentScriptMessage("deferRequests", { limits: matchLimits(requestLine), retryAt }),
  };
}
