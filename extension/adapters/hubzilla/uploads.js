// Uploads in the photos app and the files app. Both publish a file as soon as it is picked, and then reload.

import { queryElement, queryElements, requireElement, requireValue } from "../read.js";
import { createAudienceControl, parseAccess } from "./audience.js";
import { parseDirectoryPhotos } from "./files.js";
import { buildPhotoUrl, parseWords, toChosenAlbum } from "./photos.js";

/** @import { HttpExchange, PageObservation, PhotoTrigger } from "../adapter.js" */
/** @import { HubzillaContext } from "./state.js" */

/** The form and the file input of each app, by the first segment of its path. */
const SELECTORS_BY_SECTION = new Map([
  ["photos", { form: "#photos-upload-form", input: "#invisible-photos-file-upload" }],
  ["cloud", { form: "#ajax-upload-files", input: "#invisible-cloud-file-upload" }],
]);
// The files app also takes documents, and the request has only their names.
const IMAGE_NAME_PATTERN = /\.(jpe?g|png|gif|webp|avif)$/i;

/**
 * Returns a photo's metadata from the upload form's `fields`.
 * @param {{get(name: string): FormDataEntryValue | null}} fields
 */
function parseUploadFields(fields) {
  const [title, body, album] = ["description", "body", "newalbum"].map((name) =>
    String(fields.get(name) ?? "").trim(),
  );
  return { ...parseWords(title, body), album: toChosenAlbum(album) };
}

/**
 * Returns the page's photos. A grid has no file names, and is reversed to put the oldest first.
 * @param {HubzillaContext} context
 * @returns {{id: string, file_name?: string | null}[]}
 */
const listPagePhotos = (context) =>
  location.pathname.startsWith("/cloud/")
    ? parseDirectoryPhotos(document, location.pathname, context)
    : /** @type {HTMLAnchorElement[]} */ (queryElements("a[id^=photo-top-photo-link-]"))
        .map((link) => ({ id: link.pathname.replace(/.*\//, "") }))
        .reverse();

/**
 * Stores an upload in the tab state. The response is empty and the page then reloads; the photo's id is read
 * from the new page.
 * @param {HttpExchange} exchange
 * @param {HubzillaContext} context
 */
export function storePendingUpload({ url, body }, context) {
  const fields = new URLSearchParams(body);
  const name = requireValue(fields.get("files"), "upload: files");
  const isOwnImage = fields.get("channick") === context.user && IMAGE_NAME_PATTERN.test(name);
  if (url.endsWith("/file_upload") && !isOwnImage) return;
  const access = parseAccess((field) => fields.getAll(field), context);
  // Keyed by file name, since a large file is sent in several requests.
  context.documentState.uploadsByFileName = {
    ...context.documentState.uploadsByFileName,
    [name]: { ...parseUploadFields(fields), file_name: name, access, posted_at: new Date().toISOString() },
  };
  context.updateTabState({
    upload: {
      photos: Object.values(context.documentState.uploadsByFileName),
      pageUrl: location.href,
      previousIds: listPagePhotos(context).map(({ id }) => id),
    },
  });
}

/**
 * Returns the photos that the previous page uploaded. One that this page does not identify gets a placeholder
 * id, which the daemon merges with the photo of the same file name and time.
 * @param {HubzillaContext} context
 * @returns {PageObservation[]}
 */
export function resolvePendingUploads(context) {
  const upload = context.tabState.upload;
  if (!upload || context.documentState.uploadsByFileName) return [];
  context.updateTabState({ upload: undefined });
  const newPhotos =
    upload.pageUrl === location.href
      ? listPagePhotos(context).filter(({ id }) => !upload.previousIds.includes(id))
      : [];
  const isOrdered = newPhotos.length === upload.photos.length && !newPhotos[0].file_name;
  const photos = upload.photos.map((photo, index) => {
    const match = isOrdered
      ? newPhotos[index]
      : newPhotos.find(({ file_name }) => file_name === photo.file_name);
    return match
      ? { ...photo, id: match.id, url: buildPhotoUrl(match.id, context) }
      : { ...photo, id: `upload ${photo.posted_at} ${index}` };
  });
  return [{ photos }];
}

/**
 * Returns a trigger while an upload form of the user's own channel is visible.
 * @param {HubzillaContext} context
 * @returns {PhotoTrigger | undefined}
 */
export function findUploadTrigger(context) {
  const [section, owner] = location.pathname.split("/").slice(1);
  const selectors = owner === context.user ? SELECTORS_BY_SECTION.get(section) : undefined;
  const form = selectors && /** @type {HTMLFormElement | undefined} */ (queryElement(selectors.form));
  if (!selectors || !form?.checkVisibility()) return undefined;
  const input = /** @type {HTMLInputElement} */ (requireElement(selectors.input));
  return {
    ...createAudienceControl(form, context),
    photo: { id: "new", ...parseUploadFields(new FormData(form)) },
    picker: { input, dropZone: form, sendsAtOnce: true },
  };
}
