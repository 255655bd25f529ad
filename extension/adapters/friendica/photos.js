// Friendica's photo pages. The upload form and the edit page are both triggers.

import { detectMissingPhoto, getLinkedPhotoIds, storeSubmittedDeletion } from "../deletions.js";
import {
  createViewAccess,
  extractHashtags,
  getText,
  queryElement,
  queryElements,
  requireElement,
  requireValue,
  toOptionalText,
} from "../read.js";
import { getAudienceField, getCurrentAccess, parseAccess, setAudience } from "./audience.js";
import { getPage, getPhotoUrl, isRedirectedPage } from "./page.js";

/** @import { Photo } from "schema" */
/** @import { HttpExchange, PageObservation, PhotoTrigger } from "../adapter.js" */
/** @import { FriendicaContext } from "./state.js" */

/**
 * Returns the input that matches `selector`.
 * @param {string} selector
 */
const requireInput = (selector) => /** @type {HTMLInputElement} */ (requireElement(selector));

/**
 * Returns the album `name`, unless it is the year, which the server gives a photo that has no album.
 * @param {string | null | undefined} name
 */
const parseAlbumName = (name) => toOptionalText(name?.trim().replace(/^\d{4}$/, ""));

/**
 * Returns the hashtags of a photo, if it has any: those in `text`, and those on its page `root`, which has had
 * none since 2026.05. Tagged people are skipped: the page has only their names, not their ids.
 * @param {string | undefined} text
 * @param {ParentNode} [root]
 */
function parseTags(text = "", root = document) {
  const savedTags = queryElements("#photo-tags .p-category", root).flatMap(
    (tag) => getText(tag)?.match(/^#(.+)/s)?.[1] ?? [],
  );
  const tags = [...new Set([...savedTags, ...extractHashtags(text)])];
  return tags.length ? tags : undefined;
}

/**
 * Returns photo `id` without its audience. The site uses the caption as the image's alternative text; `text`
 * is left for the words of its post.
 * @param {string} id
 * @param {ParentNode} root The photo's view or edit page.
 * @param {FriendicaContext} context
 * @returns {Photo}
 */
export const parsePhotoDetails = (id, root, context) => ({
  id,
  tags: parseTags(getText(queryElement("#photo-caption", root)), root),
  alt: getText(requireElement("#photo-caption", root)),
  album: parseAlbumName(getText(queryElement("#photo-album-link", root))),
  file_name: toOptionalText(queryElement("#photo-photo img", root)?.getAttribute("alt")),
  gone: false,
  url: getPhotoUrl(id, context),
});

/**
 * Returns photo `id` from its view or edit page, or its deletion if the page lacks it.
 * @param {string} id
 * @param {FriendicaContext} context
 * @returns {PageObservation[]}
 */
export function parsePhotoPage(id, context) {
  const page = getPage(context);
  // Only the owner's view has the edit link and the lock icon. Only the first page's status is known.
  if (!queryElement("#photo-edit-link"))
    return page.isFirst && page.path.endsWith(id) ? detectMissingPhoto(id) : [];
  const publicAccess = queryElement("#photo-lock-link") ? undefined : { view: createViewAccess(["public"]) };
  // The control shows the saved audience only until the user edits it.
  if (queryElement("#photo_edit_form"))
    page.savedAccess ??= parseAccess((name) => getAudienceField(name), context, true);
  // Outside the edit page, the lock icon marks a private photo without giving its audience.
  return [
    { photos: [{ ...parsePhotoDetails(id, document, context), access: page.savedAccess ?? publicAccess }] },
  ];
}

/**
 * Stores an upload in the tab state. The next page shows whether it was saved, and its id.
 * @param {HttpExchange} exchange
 * @param {FriendicaContext} context
 */
export function storePendingUpload({ body, url }, context) {
  const fields = new URLSearchParams(body);
  const photo = {
    album: parseAlbumName(fields.get("album")),
    file_name: fields.get("userfile") || undefined,
    access: parseAccess((name) => fields.get(name), context),
    posted_at: new Date().toISOString(),
  };
  context.documentState.isUploadSubmitted = true;
  context.updateTabState({ upload: { photo, url } });
}

/**
 * Returns the photo that the previous page uploaded, if that succeeded.
 * @param {FriendicaContext} context
 * @returns {PageObservation[]}
 */
export function resolvePendingUpload(context) {
  const { upload } = context.tabState;
  if (!upload || context.documentState.isUploadSubmitted) return [];
  context.updateTabState({ upload: undefined });
  if (upload.url !== location.href || !isRedirectedPage(context)) return [];
  const { href: url } = /** @type {HTMLAnchorElement} */ (requireElement("a[id^=photo-top-photo-link-]"));
  return [
    { photos: [{ ...upload.photo, id: requireValue(url.match(/\/image\/(\w+)/)?.[1], "photo's id"), url }] },
  ];
}

/**
 * Returns the trigger for the upload form, or for the edit form of photo `id`, if the page has one.
 * @param {string} id
 * @param {FriendicaContext} context
 * @returns {PhotoTrigger | undefined}
 */
export function createPhotoTrigger(id, context) {
  const form = /** @type {HTMLFormElement | undefined} */ (
    queryElement("#photos-upload-form, #photo_edit_form")
  );
  if (!form) return undefined;
  const trigger = {
    kind: /** @type {const} */ ("photo"),
    key: `${getPage(context).path} ${form.id}`,
    anchor: form,
    note: "submitYourself",
    current: () => getCurrentAccess(context),
    apply: (/** @type {import("../adapter.js").Access} */ access) =>
      setAudience(requireValue(access.view, "view"), context),
  };
  if (form.id === "photos-upload-form") {
    const input = /** @type {HTMLInputElement | undefined} */ (queryElement("[name=userfile]", form));
    const photo = {
      id: "new",
      album: parseAlbumName(requireInput("#photos-upload-form [name=album]").value),
    };
    return { ...trigger, photo, picker: input && { input } };
  }
  const newTagText = String(new FormData(form).get("newtag") ?? "").replaceAll(",", " ");
  const people = Array.from(newTagText.matchAll(/(?<!\S)@([^\s@]+@\S+)/g), (match) => match[1].toLowerCase());
  const caption = requireInput("#id_desc").value;
  const photo = {
    id,
    tags: parseTags(`${caption} ${newTagText}`),
    people: people.length ? people : undefined,
    alt: caption || undefined,
    album: parseAlbumName(requireInput("#id_albname").value),
  };
  return { ...trigger, photo };
}

/**
 * Stores the ids in an album's grid, because the page that confirms the album's deletion lists no photos.
 * @param {string} albumId The album's name in hexadecimal.
 * @param {FriendicaContext} context
 */
export function storeAlbumPhotoIds(albumId, context) {
  const storedIds = context.tabState.album?.id === albumId ? context.tabState.album.photoIds : [];
  const photoIds = [...new Set([...storedIds, ...getLinkedPhotoIds()])];
  if (photoIds.length > storedIds.length) context.updateTabState({ album: { id: albumId, photoIds } });
}

/**
 * Handles the submission of the form that confirms the deletion of a photo or an album.
 * @param {HttpExchange} exchange
 * @param {FriendicaContext} context
 */
export function handleDeletionSubmit({ url, body }, context) {
  const [, owner, kind, id] = url.match(/\/photos\/([^/]+)\/(image|album)\/(\w+)/) ?? [];
  const fields = new URLSearchParams(body);
  if (owner !== context.user || fields.has("canceled")) return;
  if (kind === "image" && fields.has("delete")) storeSubmittedDeletion([id], context);
  if (kind === "album" && fields.has("dropalbum") && context.tabState.album?.id === id)
    storeSubmittedDeletion(context.tabState.album.photoIds, context);
}
