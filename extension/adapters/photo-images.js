// Helpers with which adapters say which `img` element shows which of the user's photos.

import { filterPresent, queryElement, queryElements } from "./read.js";

/** @import { AdapterContext, PhotoImage } from "./adapter.js" */

/**
 * Returns the image that matches `selector` as that of photo `id`, if the page has one.
 * @param {string} id
 * @param {string} selector
 * @returns {PhotoImage[]}
 */
export function findSingleImage(id, selector) {
  const element = /** @type {HTMLImageElement | undefined} */ (queryElement(selector));
  return element ? [{ photo: { id }, element }] : [];
}

/**
 * Returns the images in the grid of a Hubzilla or Friendica page that link to a photo of `user`, oldest first.
 * @param {string} user
 * @returns {PhotoImage[]}
 */
export function findGridImages(user) {
  const prefix = new URL(`photos/${user}/image/`, document.baseURI).href;
  const elements = /** @type {HTMLImageElement[]} */ (queryElements("a[id^=photo-top-photo-link-] img"));
  return elements.reverse().flatMap((element) => {
    const href = element.closest("a")?.href ?? "";
    const id = href.startsWith(prefix) && href.slice(prefix.length).match(/^[\w-]+/)?.[0];
    return id ? [{ photo: { id, url: prefix + id }, element }] : [];
  });
}

/**
 * Records the URLs of the image of the user's photo `id`, for `findRegisteredImages`.
 * @param {string} id
 * @param {unknown[]} urls One for each size of the image. Values other than valid URLs are ignored.
 * @param {AdapterContext} context
 */
export function registerImageUrls(id, urls, { documentState }) {
  documentState.photoIdsByImageUrl ??= new Map();
  for (const url of filterPresent(
    urls.map((url) => typeof url === "string" && URL.parse(url, location.href)),
  ))
    documentState.photoIdsByImageUrl.set(url.href, id);
}

/**
 * Returns the document's images whose URL `registerImageUrls` has recorded.
 * @param {AdapterContext} context
 * @returns {PhotoImage[]}
 */
export function findRegisteredImages({ documentState: { photoIdsByImageUrl } }) {
  if (!photoIdsByImageUrl) return [];
  return Array.from(document.images).flatMap((element) => {
    const id = photoIdsByImageUrl.get(element.src);
    return id ? [{ photo: { id }, element }] : [];
  });
}
