// A photo's own page, and the words that describe a photo.

import {
  extractHashtags,
  filterPresent,
  getText,
  queryElement,
  queryElements,
  requireElement,
} from "../read.js";
import { createAudienceControl, getSavedAccess } from "./audience.js";

/** @import { Photo } from "schema" */
/** @import { PhotoTrigger } from "../adapter.js" */
/** @import { HubzillaContext } from "./state.js" */

const MENTION_PATTERN = /@!?\{([^}]+)\}/g;
// The default upload directory is `%Y-%m`, which the site expands to the year and month.
const MONTH_ALBUM_PATTERN = /^\/?(?:(\d{4}-(?:0[1-9]|1[0-2]))|%Y-%m)$/;

/**
 * Returns `name`, or undefined if it is blank or names an automatic month album, which the user did not choose.
 * @param {string | undefined} name
 */
export const toChosenAlbum = (name) => (name && !MONTH_ALBUM_PATTERN.test(name) ? name : undefined);

/**
 * Returns the URL of the page of the user's photo `id`.
 * @param {string} id
 * @param {HubzillaContext} context
 */
export const buildPhotoUrl = (id, context) => `${location.origin}/photos/${context.user}/image/${id}`;

/**
 * Returns the tags, people and text of a `title` and a `body` with `#tag` and `@{nick@host}`.
 * @param {string} title
 * @param {string} body
 */
export const parseWords = (title, body) => ({
  tags: extractHashtags(body),
  people: Array.from(body.matchAll(MENTION_PATTERN), (match) => match[1]),
  text: filterPresent([title.trim(), body.replaceAll(MENTION_PATTERN, "").trim()]).join("\n") || undefined,
});

/**
 * Returns the metadata of photo `id` from its page `root`.
 * @param {string} id
 * @param {ParentNode} root
 * @param {HubzillaContext} context
 * @returns {Photo}
 */
function parsePhotoMetadata(id, root, context) {
  const queries = queryElements("#in-this-photo > a", root).map(
    (link) => new URL(link.getAttribute("href") ?? "", location.origin).searchParams,
  );
  const album = getText(queryElement("#id_move_to_album option[selected]:not([value=''])", root));
  const month = album?.match(MONTH_ALBUM_PATTERN)?.[1];
  // The page does not show the words of a post that embeds the photo, so empty lists would erase those.
  const tags = filterPresent(queries.map((query) => query.get("tag")));
  const people = filterPresent(queries.map((query) => query.get("url") ?? query.get("hash")));
  return {
    id,
    ...(queries.length && { tags, people }),
    text: requireElement("#photo-edit-caption", root).getAttribute("value") || undefined,
    album: toChosenAlbum(album),
    estimated_posted_at: month && `${month}-01T00:00:00Z`,
    url: buildPhotoUrl(id, context),
  };
}

/**
 * Returns photo `id` with its saved audience, from its page `root`.
 * @param {string} id
 * @param {ParentNode} root
 * @param {HubzillaContext} context
 * @returns {Photo}
 */
export const parsePhotoPage = (id, root, context) => ({
  ...parsePhotoMetadata(id, root, context),
  access: getSavedAccess(requireElement("#photo_edit_form", root), context),
  gone: false,
});

/**
 * Returns a trigger while the edit form of one of the user's photos is visible.
 * @param {HubzillaContext} context
 * @returns {PhotoTrigger | undefined}
 */
export function findEditTrigger(context) {
  const [section, owner, , id] = location.pathname.split("/").slice(1);
  const form = queryElement("#photo_edit_form");
  if (section !== "photos" || owner !== context.user || !form?.checkVisibility()) return undefined;
  const photo = parsePhotoMetadata(id, document, context);
  return { ...createAudienceControl(form, context), photo, note: "submitYourself" };
}
