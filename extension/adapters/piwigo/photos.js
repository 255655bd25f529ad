// Piwigo's upload page and photo edit page.

import { reportDeletedPhotos } from "../deletions.js";
import {
  filterPresent,
  getText,
  queryElement,
  requireElement,
  requireId,
  requireValue,
  toOptionalText,
} from "../read.js";
import { computeAccess, storePlacement } from "./albums.js";
import {
  getSelectedValues,
  getUsername,
  hasSavedMessage,
  parseFormId,
  parseSavedValues,
  queryInControl,
} from "./forms.js";
import { createAlbumTrigger, PERMISSIONS_FORM } from "./permissions.js";

/** @import { PageObservation, PhotoTrigger } from "../adapter.js" */
/** @import { PiwigoContext } from "./state.js" */

/**
 * Returns the field `name` of the photo's edit form.
 * @param {string} name
 * @param {ParentNode} [root]
 */
const requirePhotoField = (name, root) =>
  /** @type {HTMLInputElement} */ (requireElement(`#pictureModify [name=${name}]`, root));

/**
 * Returns the last name in a path such as "Trips / Rome".
 * @param {string} albumPathText
 */
const getLastAlbumName = (albumPathText) => toOptionalText(albumPathText.split(" / ").at(-1));

/**
 * Returns whether the user added the photo of the edit page `root`. "Added by" is translated, so only the name
 * is matched.
 * @param {ParentNode} [root]
 */
export function isOwnPhoto(root) {
  const addedByText = getText(
    requireElement("#picture-infos .info-framed:has(.icon-calendar) > * > :nth-child(3)", root),
  );
  return /(?<![\w.@-])\n(?![\w.@-])/.test(
    requireValue(addedByText, "who added the photo").replaceAll(String(getUsername()), "\n"),
  );
}

/**
 * Returns the albums and privacy level that the edit page `root` has now.
 * @param {ParentNode} [root]
 */
export const readFormPlacement = (root) => ({
  albums: getSelectedValues("associate", root),
  level: requirePhotoField("level", root).value,
});

/**
 * Returns the tags that the server sent with the edit page `root`.
 * @param {ParentNode} [root]
 */
export const readSavedTags = (root) =>
  filterPresent(parseSavedValues("tags", root).map(({ name }) => toOptionalText(name)));

/**
 * Returns the text, album name and file name on the edit page `root`.
 * @param {ParentNode} [root]
 */
export const readFormPhoto = (root) => ({
  text:
    filterPresent([
      toOptionalText(requirePhotoField("name", root).value),
      toOptionalText(requirePhotoField("comment", root).value),
    ]).join("\n") || undefined,
  album: getText(queryElement(".related-categories-container .link-path a:last-of-type", root)),
  file_name: getText(queryElement("#picture-infos .info-framed-title", root)),
});

/**
 * Returns the photo on its edit page, if it is the user's.
 * @param {PiwigoContext} context
 * @returns {PageObservation[]}
 */
export function parsePhotoPage(context) {
  if (!isOwnPhoto()) return [];
  const placement = readFormPlacement();
  const isLocked = placement.albums.some((id) => context.tabState.locks?.lockedIds?.includes(id));
  const photo = {
    ...readFormPhoto(),
    tags: readSavedTags(),
    ...storePlacement(parseFormId("#pictureModify"), placement, context),
  };
  if (hasSavedMessage() || placement.level !== "0" || isLocked) photo.access ??= {};
  watchDeletionNavigation(photo.id, context);
  return [{ photos: [{ ...photo, gone: false }] }];
}

/**
 * Returns the photo that the upload request with `parameters` added.
 * @param {any} result Empty until the file's last chunk has arrived.
 * @param {URLSearchParams} parameters
 * @param {PiwigoContext} context
 * @returns {PageObservation[]}
 */
export function parseUpload(result, parameters, context) {
  if (!result?.category || result.add_status !== "add") return [];
  const id = requireId(result.image_id, "image_id");
  // A duplicate file is not added again: the existing photo joins one more album.
  const { albums = [], level = parameters.get("level") ?? "0" } = context.tabState.placements?.[id] ?? {};
  const placement = { albums: [...albums, requireId(result.category.id, "album's id")], level };
  const album = getLastAlbumName(requireValue(result.category.label, "album's label"));
  const metadata = {
    album,
    file_name: toOptionalText(parameters.get("name")),
    posted_at: new Date().toISOString(),
  };
  return [{ photos: [{ ...storePlacement(id, placement, context), ...metadata }] }];
}

/**
 * The edit page deletes its photo by navigating, and Piwigo then redirects to the gallery, which is not read.
 * @param {string} id The photo on this page.
 * @param {PiwigoContext} context
 */
function watchDeletionNavigation(id, context) {
  window.navigation?.addEventListener("navigate", ({ destination }) => {
    const { origin, searchParams } = new URL(destination.url);
    if (
      origin === location.origin &&
      searchParams.get("page") === `photo-${id}-properties` &&
      searchParams.has("delete")
    )
      context.reportObservations(reportDeletedPhotos([id]));
  });
}

/**
 * Returns the trigger of the permissions, edit or upload page. For a single photo it has no `apply`, which
 * would change the rest of the album.
 * @param {PiwigoContext} context
 * @returns {PhotoTrigger | undefined}
 */
export function findPhotoTrigger(context) {
  if (queryElement(PERMISSIONS_FORM)) return createAlbumTrigger(context);
  const baseTrigger = { kind: /** @type {const} */ ("photo"), key: "photo", note: "albumDecides" };
  if (queryElement("#pictureModify") && isOwnPhoto()) {
    const tags = filterPresent(queryInControl("tags", ".item").map((item) => getText(item.firstChild)));
    const photo = { id: parseFormId("#pictureModify"), tags, ...readFormPhoto() };
    return {
      ...baseTrigger,
      photo,
      anchor: requireElement("#picture-content"),
      current: () => computeAccess(readFormPlacement(), context),
    };
  }
  const input = /** @type {HTMLInputElement | undefined} */ (queryElement("#uploadForm input[type=file]"));
  if (!input || !queryElement("#uploadForm")?.checkVisibility()) return undefined;
  const photo = { id: "new", album: getLastAlbumName(getText(queryElement("#selectedAlbumName")) ?? "") };
  const picker = { input, dropZone: queryElement("#uploader") };
  return {
    ...baseTrigger,
    photo,
    anchor: requireElement("#uploadForm .selectAlbum"),
    picker,
    current: () => undefined,
  };
}
