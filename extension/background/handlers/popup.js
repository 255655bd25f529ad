// The messages that the popup may send. A suggestion goes from the daemon to the popup, never through the page.

import { MessageError, sendTabMessage } from "../../shared/messaging.js";
import { getAccountId } from "../../shared/origins.js";
import { suggestAudience } from "../audience-suggestion.js";
import { callDaemon } from "../daemon.js";
import { logBackgroundError, storeErrorSummary } from "../error-log.js";
import { deliverObservations } from "../outbox.js";
import { getVerifiedPairing } from "../pairing.js";

/** @import { DecisionRequest, Friend } from "schema" */
/** @import { Command, Outcome, PopupContext } from "../../content/popup-controller.js" */
/** @import { SuggestionResult } from "../../popup/state.js" */
/** @import { Site } from "../sites.js" */

/**
 * @template T
 * @param {T | null | undefined} response A content script's response to a message with a popup id.
 * @returns {T}
 */
function requirePopupResponse(response) {
  if (!response) throw new MessageError("no_such_popup", "The tab has no open popup with this `popupId`.");
  return response;
}

/**
 * Reads the current state of the page from the popup's content script.
 * @param {{popupId: string}} message `popupId` is known only to the popup and its content script.
 * @param {Site} site
 * @returns {Promise<PopupContext>}
 */
const getPopupContext = async ({ popupId }, { tabId }) =>
  requirePopupResponse(await sendTabMessage(tabId, "getPopupContext", { popupId }));

/** @typedef {{user: string, kind: PopupContext["kind"], outcome: DecisionRequest["outcome"]}} Decision */

/**
 * Records whether the user accepted, changed or dismissed a suggestion.
 * @param {Decision} decision
 * @param {Site} site
 */
async function recordDecision({ user, kind, outcome }, { origin }) {
  // Only Firefox has `data_collection`. There, these counts need the user's consent to interaction data.
  const { data_collection } = /** @type {{data_collection?: string[]}} */ (await chrome.permissions.getAll());
  if (data_collection && !data_collection.includes("technicalAndInteraction")) return;
  await callDaemon("/v1/decision", {
    account: getAccountId(origin, user),
    moment: kind === "friend" ? "groups" : "audiences",
    outcome,
  });
}

/**
 * Forwards `command` to the popup's content script.
 * @param {{popupId: string, command: Command, decision?: Decision}} message `decision` is recorded if the command
 *   succeeds. The popup cannot do that, since the page may be gone by then.
 * @param {Site} site
 * @returns {Promise<Outcome>}
 */
async function runCommand({ popupId, command, decision }, site) {
  const outcome = requirePopupResponse(await sendTabMessage(site.tabId, "runCommand", { popupId, command }));
  if (decision && outcome.result === "done")
    recordDecision(decision, site).catch((error) => logBackgroundError("recordDecision", error));
  return outcome;
}

export const popupHandlers = {
  /**
   * @param {{popupId: string}} message
   * @param {Site} site
   * @returns {Promise<SuggestionResult>}
   */
  async getSuggestion({ popupId }, site) {
    const context = await getPopupContext({ popupId }, site);
    const account = getAccountId(site.origin, context.user);
    if (context.kind === "photo" && !context.holdEnabled) {
      // The handshake is answered even while the daemon is busy, so a slow first suggestion holds files too.
      await getVerifiedPairing();
      await runCommand({ popupId, command: { name: "setHoldEnabled", enabled: true } }, site);
    }
    await deliverObservations();
    if (context.kind === "friend") {
      const suggestion = await callDaemon("/v1/suggest/groups", { account, friend: context.friend });
      return { context, suggestion };
    }
    const result = await suggestAudience(account, context, site);
    // The image process starts after the first suggestion, which it must not delay, and before a file is picked.
    if (context.hasPicker && !context.holdEnabled)
      callDaemon("/v1/images/preload", {}).catch((error) => logBackgroundError("preloadImageModel", error));
    return result;
  },

  /**
   * Stores that the user chose no group for `friend`. Someone who is not a friend yet is not stored.
   * @param {{user: string, friend: Friend}} message
   * @param {Site} site
   * @returns {Promise<boolean>} Whether the stored friend changed.
   */
  async storeNoGroup({ user, friend: { id, aliases } }, { origin }) {
    await deliverObservations();
    const changedCounts = await callDaemon("/v1/observe", {
      account: getAccountId(origin, user),
      friends: [{ id, aliases, no_group: true }],
      known_only: true,
    });
    return Boolean(changedCounts.friends);
  },

  /**
   * Counts, for each group, the photos that the friend could see as its member.
   * @param {{user: string, friendId: string}} message
   * @param {Site} site
   */
  async getGroupViews({ user, friendId }, { origin }) {
    const request = { account: getAccountId(origin, user), friend: friendId };
    for (;;) {
      const response = await callDaemon("/v1/view-as/groups", request);
      if (response.ready) return response;
    }
  },

  recordDecision,
  getPopupContext,
  runCommand,
  logError: storeErrorSummary,
};
