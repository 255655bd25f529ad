// The messages of the general guard, from any frame of a guarded tab and from the guard's popup. `site` is that
// of the tab's top frame.

import { MessageError, sendFrameMessage } from "../../shared/messaging.js";
import { callDaemon } from "../daemon.js";
import { logBackgroundError, storeErrorSummary } from "../error-log.js";
import { buildPhotos, checkFiles, getGuardAdvice } from "../guard-advice.js";
import { getVerifiedPairing } from "../pairing.js";
import {
  getCachedRemoveLocationSetting,
  getRemoveLocationSetting,
  inspectImage,
  removeMetadata,
} from "../picked-images.js";
import { getGuardSettings, setSiteMuted } from "../sites.js";

/** @import { RecordChoiceRequest } from "schema" */
/** @import { GuardCommand } from "../../content/guard.js" */
/** @import { Site } from "../sites.js" */

/**
 * `unavailable`: the guard is on, but the daemon is unreachable. With the setting `remove_location` the status
 * stays `on`, so that no file keeps its position without the user's decision.
 * @typedef {"on" | "off" | "unavailable"} GuardStatus
 * @typedef {Omit<RecordChoiceRequest, "photos">} AudienceChoice
 */

const preloadModel = () =>
  callDaemon("/v1/images/preload", {}).catch((error) => logBackgroundError("preloadImageModel", error));

/** For content scripts, which a page may have compromised. They receive no learned data but `shouldHold`. */
export const guardScriptHandlers = {
  /**
   * @param {{preloadsModel: boolean}} message
   * @param {Site} site
   * @returns {Promise<GuardStatus>}
   */
  async getGuardStatus({ preloadsModel }, { origin }) {
    if ((await getGuardSettings()).mutedOrigins.includes(origin)) return "off";
    if ((await getCachedRemoveLocationSetting()) && (await getRemoveLocationSetting().catch(() => false))) {
      if (preloadsModel) preloadModel();
      return "on";
    }
    const [pairing] = await Promise.allSettled([getVerifiedPairing()]);
    if (pairing.status === "rejected") return "unavailable";
    if (preloadsModel) preloadModel();
    return "on";
  },

  /**
   * @param {{popupId: string, isOpen: boolean}} message
   * @param {Site} site
   */
  setGuardPopup: ({ popupId, isOpen }, { tabId }) =>
    sendFrameMessage(tabId, "setGuardPopup", { popupId, isOpen }),

  checkFiles,
  inspectImage,
  removeMetadata,
  logError: storeErrorSummary,
};

/**
 * Reads the held files. If their frame is gone, it removes the popup and rejects.
 * @param {{popupId: string}} message `popupId` is known only to the popup and the content scripts.
 * @param {Site} site
 */
async function getGuardContext({ popupId }, { tabId, origin }) {
  const context = await sendFrameMessage(tabId, "getGuardContext", { popupId });
  if (context) return { ...context, host: new URL(origin).host };
  await sendFrameMessage(tabId, "setGuardPopup", { popupId, isOpen: false });
  throw new MessageError("no_such_popup", "The tab holds no files for this `popupId`.");
}

export const guardPopupHandlers = {
  getGuardContext,

  /**
   * @param {{popupId: string, excludedIds: string[]}} message
   * @param {Site} site
   */
  getGuardAdvice: async ({ popupId, excludedIds }, site) =>
    getGuardAdvice((await getGuardContext({ popupId }, site)).files, excludedIds, site),

  /**
   * Sets the popup's height, and sends a heartbeat to the frame that holds the files if the popup is visible.
   * @param {{popupId: string, height: number}} message
   * @param {Site} site
   */
  async reportHeight({ popupId, height }, site) {
    await getGuardContext({ popupId }, site);
    if (await sendFrameMessage(site.tabId, "resizeGuardPopup", { popupId, height }))
      await sendFrameMessage(site.tabId, "runGuardCommand", { popupId, command: { name: "heartbeat" } });
  },

  /**
   * Forwards the user's decision to the frame that holds the files.
   * @param {{popupId: string, command: GuardCommand, choice?: AudienceChoice}} message `choice` is stored with
   *   the files if they are uploaded. The popup cannot do that, since it is gone by then.
   * @param {Site} site
   * @returns {Promise<boolean>} Whether the command succeeded.
   */
  async runGuardCommand({ popupId, command, choice }, site) {
    const { files } = await getGuardContext({ popupId }, site);
    const outcome = await sendFrameMessage(site.tabId, "runGuardCommand", { popupId, command });
    if (outcome?.isDone && choice && "excludedIds" in command) {
      const uploadedFiles = files
        .filter(({ id }) => !command.excludedIds.includes(id))
        .map((file) => (command.name === "uploadWithoutLocation" ? { ...file, has_gps: false } : file));
      buildPhotos(uploadedFiles, site)
        .then(
          ([first, ...rest]) =>
            first && callDaemon("/v1/guard/record-choice", { ...choice, photos: [first, ...rest] }),
        )
        .catch((error) => logBackgroundError("recordChoice", error));
    }
    return Boolean(outcome?.isDone);
  },

  /**
   * @param {undefined} _
   * @param {Site} site
   */
  muteSite: (_, { origin }) => setSiteMuted({ origin, isMuted: true }),

  logError: storeErrorSummary,
};
