// Reports photos and posts that the user has deleted on the site.

import { queryElements } from "./read.js";

/** @import { AdapterContext, PageObservation } from "./adapter.js" */

/** Returns the timing entry of the navigation that loaded this document. */
export const getNavigationTiming = () =>
  /** @type {PerformanceNavigationTiming} */ (performance.getEntriesByType("navigation")[0]);

/**
 * Builds the observation of a deletion.
 * @param {string[]} ids Ids or aliases. The daemon ignores those that are not of a stored photo.
 * @returns {PageObservation[]} An observation that marks these photos as deleted.
 */
export const reportDeletedPhotos = (ids) =>
  ids.length ? [{ photos: ids.map((id) => ({ id, gone: true })), known_only: true }] : [];

/**
 * Stores a submitted deletion for the tab's next page, which shows whether it succeeded.
 * @param {string[]} ids The photos that the form deletes.
 * @param {AdapterContext} context
 */
export function storeSubmittedDeletion(ids, context) {
  context.documentState.isDeletionSubmitted = true;
  context.updateTabState({ submittedDeletion: ids });
}

/**
 * Consumes the deletion that `storeSubmittedDeletion` stored on the previous page.
 * @param {boolean} isSuccessPage Whether this is the page to which the site redirects after a deletion.
 * @param {AdapterContext} context
 * @returns {PageObservation[]} The deletion that the previous page submitted, if it succeeded.
 */
export function confirmSubmittedDeletion(isSuccessPage, context) {
  /** @type {string[] | undefined} */
  const ids = context.tabState.submittedDeletion;
  if (!ids || context.documentState.isDeletionSubmitted) return [];
  context.updateTabState({ submittedDeletion: undefined });
  if (!isSuccessPage || !getNavigationTiming().redirectCount) return [];
  const linkedIds = getLinkedPhotoIds();
  return reportDeletedPhotos(ids.filter((id) => !linkedIds.includes(id)));
}

/** @returns {string[]} The ids of the photos in the grid of a Hubzilla or Friendica page. */
export const getLinkedPhotoIds = () =>
  queryElements("a[id^=photo-top-photo-link-]").flatMap(
    (link) => link.getAttribute("href")?.match(/\/image\/([\w-]+)/)?.[1] ?? [],
  );

/**
 * Hubzilla and Friendica answer a deleted photo's address with status 200 and a page without the image.
 * @param {string} id The photo whose page the owner has opened.
 * @returns {PageObservation[]} Its deletion, if nothing on the page refers to it.
 */
export function detectMissingPhoto(id) {
  const escapedId = CSS.escape(id);
  const references = queryElements(`img[src*="${escapedId}"], #photo-photo, #photo-view-wrapper`);
  return getNavigationTiming().responseStatus === 200 && !references.length ? reportDeletedPhotos([id]) : [];
}
