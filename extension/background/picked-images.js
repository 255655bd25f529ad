// The embedding and thumbnail of each picked file, which only the popup and the daemon receive.
// They are mirrored in `storage.session`, which is in memory only, and survives a restart of this script.

import { callDaemon } from "./daemon.js";
import { logBackgroundError } from "./error-log.js";
import { deliverObservations } from "./outbox.js";

/** @import { Inspection } from "../content/file-inspection.js" */
/** @import { Site } from "./sites.js" */
/** @typedef {{embedding: string, thumbnail: string}} PickedImage Both are in base64. */
/** @typedef {Site & {time: number, image: PickedImage}} Entry */

// Above this count the oldest entries are evicted. At about 8 kB each, they and the outbox fit in the 10 MB
// quota of `storage.session`.
const MAX_ENTRY_COUNT = 400;
const STORAGE_KEY_PREFIX = "pickedImage ";
/** @type {Record<string, Inspection["analysis"]>} */
const ANALYSIS_BY_ERROR_CODE = {
  no_model: "noModel",
  model_unsupported: "modelUnsupported",
  image_too_large: "tooLarge",
};

/** @type {Map<string, Entry>} By storage key, oldest first. */
const entries = new Map();
/** @type {Map<string, Promise<unknown>>} The running inspections, by storage key. They never reject. */
const pendingInspections = new Map();

const entriesLoaded = chrome.storage.session.get(null).then((items) => {
  const storedEntries = /** @type {[string, Entry][]} */ (
    Object.entries(items).filter(([key]) => key.startsWith(STORAGE_KEY_PREFIX))
  );
  for (const [key, entry] of storedEntries.sort(([, a], [, b]) => a.time - b.time)) entries.set(key, entry);
});

/**
 * @param {string} fileId
 * @param {Site} site
 */
const getStorageKey = (fileId, { tabId, origin }) => `${STORAGE_KEY_PREFIX}${tabId} ${origin} ${fileId}`;

/**
 * Has the daemon analyse a file, and keeps its embedding and thumbnail under `fileId`.
 * @param {{fileId: string, image: string, isHeld: boolean}} message `image` is the whole file, in base64.
 * @param {Site} site
 * @returns {Promise<Inspection & {copy?: string}>} The file's own metadata, and whether it was analysed. A held
 *   file gets a `copy` without metadata if the user always removes the location.
 */
export async function inspectImage({ fileId, image, isHeld }, site) {
  const key = getStorageKey(fileId, site);
  const inspection = requestInspection(image, key, site).finally(() => pendingInspections.delete(key));
  pendingInspections.set(key, Promise.allSettled([inspection]));
  const [result, removesLocation] = await Promise.all([inspection, isHeld && getRemoveLocationSetting()]);
  if (!removesLocation) return result;
  // Without a copy, the check holds the file.
  const copy = await removeMetadata({ image }).catch((error) => logBackgroundError("removeMetadata", error));
  return copy ? { ...result, has_gps: false, copy } : result;
}

/** @returns {Promise<boolean>} The setting `remove_location` as last read since the browser started. */
export const getCachedRemoveLocationSetting = async () =>
  Boolean((await chrome.storage.session.get("removesLocation")).removesLocation);

/**
 * @returns {Promise<boolean>} Whether the user always removes the location. If the daemon is unreachable, it
 *   rejects unless the setting was on when last read.
 */
export async function getRemoveLocationSetting() {
  try {
    const { remove_location } = await callDaemon("/v1/profile", {});
    if (remove_location) await chrome.storage.session.set({ removesLocation: true });
    else await chrome.storage.session.remove("removesLocation");
    return Boolean(remove_location);
  } catch (error) {
    if (await getCachedRemoveLocationSetting()) return true;
    throw error;
  }
}

/**
 * @param {{image: string}} message `image` is a whole file, in base64.
 * @returns {Promise<string>} A copy of it without identifying metadata, in base64.
 */
export const removeMetadata = async ({ image }) =>
  (await callDaemon("/v1/images/remove-metadata", { image })).image;

/**
 * @param {string} image
 * @param {string} key
 * @param {Site} site
 * @returns {Promise<Inspection>}
 */
async function requestInspection(image, key, { tabId, origin }) {
  const inspect = () => callDaemon("/v1/inspect/image", { image, analyze: true });
  let response = await inspect();
  // The next request starts a new image process.
  if (response.analysis_error_code === "image_worker_failed") response = await inspect();
  const { keywords, caption, has_gps, embedding, thumbnail, analysis_error_code } = response;
  const metadata = { keywords, caption, has_gps };
  if (!embedding || !thumbnail)
    return { ...metadata, analysis: ANALYSIS_BY_ERROR_CODE[analysis_error_code ?? ""] ?? "failed" };
  await entriesLoaded;
  const entry = { tabId, origin, time: Date.now(), image: { embedding, thumbnail } };
  entries.set(key, entry);
  removeEntries(Array.from(entries.keys()).slice(0, -MAX_ENTRY_COUNT));
  chrome.storage.session.set({ [key]: entry }).catch((error) => logBackgroundError("storeImage", error));
  return { ...metadata, analysis: "done" };
}

/**
 * @param {string[]} fileIds
 * @param {Site} site
 * @returns {Promise<(PickedImage | undefined)[]>} Undefined for a file that is not analysed, or was evicted.
 */
export async function getPickedImages(fileIds, site) {
  await entriesLoaded;
  return fileIds.map((fileId) => entries.get(getStorageKey(fileId, site))?.image);
}

/**
 * Queues the image of the file `fileId` for the photo `photoId` of `account`, once its inspection has ended.
 * @param {string} account
 * @param {{photoId: string, fileId: string}} upload
 * @param {Site} site
 */
export async function sendUploadedImage(account, { photoId, fileId }, site) {
  await pendingInspections.get(getStorageKey(fileId, site));
  const [image] = await getPickedImages([fileId], site);
  if (!image) return;
  await deliverObservations({ account, photos: [{ id: photoId, ...image }], known_only: true });
}

/** @param {(site: Site) => boolean} isRemoved Selects images by the site on which they were picked. */
export async function removePickedImages(isRemoved) {
  await entriesLoaded;
  await removeEntries(Array.from(entries).flatMap(([key, entry]) => (isRemoved(entry) ? [key] : [])));
}

/** @param {string[]} keys */
function removeEntries(keys) {
  for (const key of keys) entries.delete(key);
  return chrome.storage.session.remove(keys);
}
