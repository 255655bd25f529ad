// The guard's requests to the daemon about the held files of a tab.

import { sendTabMessage } from "../shared/messaging.js";
import { getAccountId, getAccountPrefix } from "../shared/origins.js";
import { callDaemon } from "./daemon.js";
import { getPickedImages, getRemoveLocationSetting } from "./picked-images.js";

/** @import { CheckPhotosRequest, CheckPhotosResponse, Photo, PhotoCheckResult } from "schema" */
/** @import { PickedFile } from "../content/file-batch.js" */
/** @import { GuardContext } from "../content/guard.js" */
/** @import { Site } from "./sites.js" */

/**
 * `verdicts` and `thumbnails` are by file id. `advice` is for the files that the user has not left out.
 * @typedef {object} GuardAdvice
 * @property {Record<string, PhotoCheckResult>} verdicts
 * @property {Record<string, string | undefined>} thumbnails WebP files in base64.
 * @property {string[]} uncopiedIds The files whose metadata was to be removed, and could not be.
 * @property {CheckPhotosResponse} [advice]
 */

/** @typedef {CheckPhotosRequest["photos"]} Photos At least one. */

// MAX_BATCH_PHOTOS of the schema.
const MAX_BATCH_PHOTOS = 1000;

/** @param {PickedFile} file */
const keepsMetadata = ({ analysis, hasCopy }) => analysis !== "notImage" && !hasCopy;

/**
 * @param {PickedFile[]} files
 * @param {Site} site
 * @returns {Promise<Photo[]>} One for each image among `files`, with the file's id.
 */
export async function buildPhotos(files, site) {
  const imageFiles = files.filter(({ analysis }) => analysis !== "notImage");
  const fileIds = imageFiles.map(({ id }) => id);
  const images = await getPickedImages(fileIds, site);
  return imageFiles.map(({ id, file_name, keywords, has_gps, caption }, index) => ({
    ...{ id, file_name, keywords, has_gps, alt: caption ?? undefined },
    ...images[index],
  }));
}

/**
 * @param {Photo[]} photos
 * @param {Site} site
 * @returns {Promise<CheckPhotosResponse>} For the signed-in account, if an adapter knows it.
 */
async function checkPhotos(photos, { tabId, origin }) {
  const user = (await sendTabMessage(tabId, "getPageState"))?.user;
  return callDaemon("/v1/guard/check", {
    photos: /** @type {Photos} */ (photos.map(({ thumbnail, ...photo }) => photo)),
    host: getAccountPrefix(origin).slice(0, -1),
    account: user && getAccountId(origin, user),
  });
}

/**
 * @param {{files: PickedFile[], scope: GuardContext["scope"]}} message
 * @param {Site} site
 * @returns {Promise<{shouldHold: boolean}>} No reason, since the content script must not learn one.
 */
export async function checkFiles({ files, scope }, site) {
  // The user relies on the setting, so a file that keeps its metadata must not pass silently.
  if (files.some(keepsMetadata) && (await getRemoveLocationSetting())) return { shouldHold: true };
  if (scope === "location") return { shouldHold: files.some((file) => file.has_gps) };
  const photos = await buildPhotos(files, site);
  if (photos.length > MAX_BATCH_PHOTOS) return { shouldHold: true };
  const { verdicts } = await checkPhotos(photos, site);
  return { shouldHold: verdicts.some(({ causes }) => causes.length > 0) };
}

/**
 * @param {PickedFile[]} files
 * @param {string[]} excludedIds The ids of those that the user has left out.
 * @param {Site} site
 * @returns {Promise<GuardAdvice>}
 */
export async function getGuardAdvice(files, excludedIds, site) {
  const photos = await buildPhotos(files, site);
  const response = await checkPhotos(photos, site);
  const includedPhotos = photos.filter(({ id }) => !excludedIds.includes(id));
  const isSubset = includedPhotos.length > 0 && includedPhotos.length < photos.length;
  return {
    verdicts: Object.fromEntries(photos.map(({ id }, index) => [id, response.verdicts[index]])),
    thumbnails: Object.fromEntries(photos.map(({ id, thumbnail }) => [id, thumbnail ?? undefined])),
    uncopiedIds: response.always_remove_location ? files.filter(keepsMetadata).map(({ id }) => id) : [],
    advice: isSubset ? await checkPhotos(includedPhotos, site) : response,
  };
}
