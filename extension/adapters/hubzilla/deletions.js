// Detects deletions on Hubzilla's photo, album and file pages.

import { getLinkedPhotoIds, reportDeletedPhotos, storeSubmittedDeletion } from "../deletions.js";
import { queryElements } from "../read.js";

/** @import { HttpExchange, PageObservation } from "../adapter.js" */
/** @import { HubzillaContext } from "./state.js" */

/**
 * Handles the submission of a photo's or an album's edit form.
 * @param {HttpExchange} exchange
 * @param {HubzillaContext} context
 */
export function handlePhotoFormSubmit({ url, body }, context) {
  const [section, owner, id] = new URL(url).pathname.split("/").slice(1);
  const fields = new URLSearchParams(body);
  if (section !== "photos" || owner !== context.user || !id) return;
  if (id === "album" && fields.has("dropalbum")) storeSubmittedDeletion(getLinkedPhotoIds(), context);
  else if (fields.has("delete")) storeSubmittedDeletion([id], context);
}

/**
 * Caches each listed file's id by its number. A deletion names only the number, and removes the file's row.
 * @param {HubzillaContext} context
 */
export function cacheFileIds(context) {
  context.documentState.fileIds ??= new Map();
  for (const link of queryElements("a.cloud-tool-download-btn[href^='/attach/']"))
    context.documentState.fileIds.set(link.dataset.id, link.getAttribute("href")?.split("/")[2]);
}

/**
 * Maps the file numbers in a delete request to photo ids.
 * @param {HttpExchange} exchange A successful request to `/attach_edit`.
 * @param {HubzillaContext} context
 * @returns {PageObservation[]} The files that it deleted.
 */
export function parseFileDeletion({ body, responseBody }, context) {
  const fields = new URLSearchParams(body);
  if (fields.get("delete") !== "1" || !JSON.parse(responseBody).success) return [];
  const numbers = [...fields.getAll("attach_id"), ...fields.getAll("attach_ids[]")];
  return reportDeletedPhotos(numbers.flatMap((number) => context.documentState.fileIds?.get(number) ?? []));
}
