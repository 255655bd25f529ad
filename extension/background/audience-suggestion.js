// Requests the audience for a form and its picked files, with the thumbnails that the popup shows.

import { callDaemon } from "./daemon.js";
import { logBackgroundError } from "./error-log.js";
import { getPickedImages } from "./picked-images.js";

/** @import { Photo } from "schema" */
/** @import { PickedFile } from "../content/file-batch.js" */
/** @import { PhotoContext, PhotoResult } from "../popup/state.js" */
/** @import { Site } from "./sites.js" */

// Each response carries the thumbnails again, so only the first files and the deciding file get one.
// Chosen by judgement.
const MAX_FILE_THUMBNAILS = 30;

/**
 * While `context.inspection` is pending, the suggestion rests on the words and on the files analysed so far.
 * @param {string} account
 * @param {PhotoContext} context
 * @param {Site} site
 * @returns {Promise<PhotoResult>}
 */
export async function suggestAudience(account, context, site) {
  const { photo: formFields, files, current } = context;
  const fileIds = files.map(({ id }) => id);
  const images = await getPickedImages(fileIds, site);
  const [photo = formFields, ...other_photos] = files.map((file, index) =>
    buildPhoto(formFields, file, images[index]?.embedding),
  );
  const suggestion = await callDaemon("/v1/suggest/audience", { account, photo, other_photos, current });
  /** @type {PickedFile[]} */
  const judgedFiles = files.map((file, index) =>
    file.analysis === "done" && !images[index] ? { ...file, analysis: "failed" } : file,
  );
  return {
    context: { ...context, files: judgedFiles },
    suggestion,
    fileThumbnails: images.map((image, index) =>
      index < MAX_FILE_THUMBNAILS || index === suggestion.deciding_index ? (image?.thumbnail ?? "") : "",
    ),
    similarThumbnails: await getStoredThumbnails(account, suggestion.similar_photos ?? []),
  };
}

/**
 * @param {Photo} formFields
 * @param {PickedFile} file
 * @param {string | undefined} embedding
 * @returns {Photo}
 */
function buildPhoto(formFields, { file_name, keywords, caption, has_gps }, embedding) {
  const alt = [formFields.alt, caption].filter(Boolean).join("\n") || undefined;
  // The time tells the daemon whether the file continues a set of photos.
  return { ...formFields, file_name, keywords, has_gps, alt, embedding, posted_at: new Date().toISOString() };
}

/**
 * @param {string} account
 * @param {string[]} photoIds
 * @returns {Promise<string[]>} The thumbnails that are stored, in order. None if the request fails.
 */
async function getStoredThumbnails(account, photoIds) {
  if (!photoIds.length) return [];
  try {
    const { thumbnails } = await callDaemon("/v1/thumbnails", { account, photos: photoIds });
    return photoIds.flatMap((id) => (Object.hasOwn(thumbnails, id) ? [thumbnails[id]] : []));
  } catch (error) {
    logBackgroundError("getThumbnails", error);
    return [];
  }
}
