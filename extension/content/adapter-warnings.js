// Notices that an adapter may have stopped working although it throws no error.

/** @import { Photo } from "schema" */
/** @import { AdapterContext } from "../adapters/adapter.js" */

// All constants here are chosen by judgement.
// A photo whose date is this close to the present was just posted.
const MAX_POST_AGE_MS = 60_000;
// A photo that is posted this soon after a popup was open belongs to that popup. An upload can be slow.
const POPUP_VALIDITY_MS = 10 * 60_000;
const POPUP_TIME_RESOLUTION_MS = 30_000;

/**
 * @param {string | undefined} siteVersion
 * @param {string | undefined} testedVersion Only as many of its numbers as it has are compared.
 * @returns {boolean} Whether both are known, and `siteVersion` is the later release.
 */
export function isNewerVersion(siteVersion, testedVersion) {
  const [siteNumbers, testedNumbers] = [siteVersion, testedVersion].map(
    (version) =>
      version
        ?.match(/\d+(\.\d+)*/)?.[0]
        .split(".")
        .map(Number) ?? [],
  );
  const differences = testedNumbers.map((number, index) => (siteNumbers[index] ?? 0) - number);
  return (differences.find(Boolean) ?? 0) > 0;
}

/**
 * Notes in the tab's state that the popup for a photo is open now.
 * @param {Pick<AdapterContext, "tabState" | "updateTabState">} context
 */
export function recordPhotoPopup(context) {
  if (Date.now() - (context.tabState.photoPopupTime ?? 0) > POPUP_TIME_RESOLUTION_MS)
    context.updateTabState({ photoPopupTime: Date.now() });
}

/**
 * @param {Pick<AdapterContext, "tabState">} context
 * @param {Photo[]} photos Of one observation.
 * @param {boolean} isWriteResponse Whether they come from a request that is not a GET. Otherwise only an
 *   upload, which has a file name, can have been posted from this tab.
 * @returns {boolean | undefined} Whether one was just posted without a popup. Undefined if none was just posted.
 */
export function detectMissedPopup({ tabState }, photos, isWriteResponse) {
  const isPosted = photos.some(
    ({ posted_at, file_name }) =>
      (isWriteResponse || file_name) && Math.abs(Date.now() - Date.parse(posted_at ?? "")) < MAX_POST_AGE_MS,
  );
  return isPosted ? Date.now() - (tabState.photoPopupTime ?? 0) > POPUP_VALIDITY_MS : undefined;
}
