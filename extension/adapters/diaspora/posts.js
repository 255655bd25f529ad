// diaspora*'s posts, and the aspect menu of its composer.

import { ApplyError } from "../adapter.js";
import { registerImageUrls } from "../photo-images.js";
import {
  createViewAccess,
  extractHashtags,
  filterPresent,
  queryElement,
  queryElements,
  requireArray,
  requireElement,
  requireId,
  requireValue,
  toOptionalText,
} from "../read.js";
import { getGon } from "./gon.js";

/** @import { Access, HttpExchange, PhotoTrigger, PageObservation } from "../adapter.js" */
/** @import { DiasporaContext } from "./state.js" */

const MENTION_PATTERN = /@\{(?:[^};]*; )?([^}\s]+)\}/g;
const ASPECT_ITEM_SELECTOR = "#publisher .aspect-dropdown li[data-aspect_id]";

/**
 * Converts a `value` of `aspect_ids` to a subject.
 * @param {string | undefined} value
 */
const toSubject = (value) => ({ public: "public", all_aspects: "friends" })[value ?? ""] ?? `group:${value}`;

/**
 * Converts the `values` of `aspect_ids`; undefined if none is valid. The server reads "public" and
 * "all_aspects" only as the first value.
 * @param {string[]} values
 * @returns {Access | undefined}
 */
function parseAccess(values) {
  const effectiveValues = /^(public|all_aspects)$/.test(values[0])
    ? [values[0]]
    : values.filter((value) => /^\d+$/.test(value));
  return effectiveValues.length ? { view: createViewAccess(effectiveValues.map(toSubject)) } : undefined;
}

/**
 * Returns the hashtags, mentions and remaining text of a post's `text`.
 * @param {string} text
 */
const parsePostText = (text) => ({
  tags: extractHashtags(text),
  text: toOptionalText(text.replaceAll(MENTION_PATTERN, "")),
  people: Array.from(text.matchAll(MENTION_PATTERN), (match) => match[1].toLowerCase()),
});

/**
 * Returns those of `posts` that are the user's own and have photos.
 * @param {unknown} posts
 */
export const filterOwnPhotoPosts = (posts) =>
  requireArray(posts, "posts").filter(
    (post) =>
      requireValue(post.author?.guid, "post's author") === getGon().user.guid &&
      post.post_type !== "Reshare" &&
      requireArray(post.photos, "post's photos").length,
  );

/**
 * Converts `post` to a photo. A limited post does not list its aspects, so its audience is `sentAccess`, or
 * else unknown.
 * @param {any} post
 * @param {Access} [sentAccess]
 */
export const parsePost = (post, sentAccess) => ({
  id: requireId(post.guid, "post's guid"),
  // A delete request identifies the post by this numeric id.
  aliases: [`post:${requireId(post.id, "post's id")}`],
  ...parsePostText(toOptionalText(post.text) ?? ""),
  posted_at: toOptionalText(post.created_at),
  access: post.public === true ? { view: createViewAccess(["public"]) } : sentAccess,
  url: `${location.origin}/posts/${post.guid}`,
});

/**
 * Returns the user's own posts with photos.
 * @param {unknown} posts
 * @param {DiasporaContext} context Receives the URLs of each post's first photo.
 * @param {Access} [sentAccess] As in `parsePost`.
 * @returns {PageObservation[]}
 */
export function parsePosts(posts, context, sentAccess) {
  const ownPosts = filterOwnPhotoPosts(posts);
  for (const { guid, photos } of ownPosts) {
    // The small and medium sizes are square crops.
    const { large, raw } = photos[0].sizes ?? {};
    registerImageUrls(requireId(guid, "post's guid"), [large, raw], context);
  }
  return ownPosts.length ? [{ photos: ownPosts.map((post) => parsePost(post, sentAccess)) }] : [];
}

/**
 * Records the name of the file that `exchange` uploaded for the composer.
 * @param {HttpExchange} exchange
 * @param {DiasporaContext} context
 */
export function handleUploadResponse({ body, responseBody }, { documentState }) {
  const photoId = JSON.parse(responseBody).data?.photo?.id;
  const fileName = new URLSearchParams(body).get("qqfilename");
  documentState.fileNamesByPhotoId ??= new Map();
  if (photoId && fileName) documentState.fileNamesByPhotoId.set(String(photoId), fileName);
}

/**
 * Returns the post that `exchange` created, with the audience in its request.
 * @param {HttpExchange} exchange
 * @param {DiasporaContext} context
 */
export function parseCreatedPost({ body, responseBody }, context) {
  const sentAccess = parseAccess([JSON.parse(body).aspect_ids].flat().map(String));
  return parsePosts(
    [JSON.parse(responseBody)],
    context,
    sentAccess?.view.allow?.includes("public") ? undefined : sentAccess,
  );
}

/**
 * Selects the menu items for `access`. Throws `ApplyError` if the menu cannot express it.
 * @param {Access} access
 */
async function setAudience(access) {
  const { allow = [], deny = [] } = requireValue(access.view, "view");
  const items = queryElements(ASPECT_ITEM_SELECTOR);
  const requestedItems = allow.map((subject) =>
    items.find((item) => toSubject(item.dataset.aspect_id) === subject),
  );
  if (!allow.length || deny.length || requestedItems.includes(undefined)) throw new ApplyError("notOffered");
  // Each click toggles an item. A click on an aspect also clears "public" and "all aspects".
  for (const item of filterPresent(requestedItems)) if (!item.matches(".selected")) item.click();
  for (const item of items) if (item.matches(".selected") && !requestedItems.includes(item)) item.click();
}

/**
 * Returns a trigger while the composer has a photo.
 * @param {DiasporaContext} context
 * @returns {PhotoTrigger | undefined}
 */
export function findPhotoTrigger({ documentState }) {
  if (!queryElement("#photodropzone .publisher_photo")) return undefined;
  const { value } = /** @type {HTMLTextAreaElement} */ (requireElement("#status_message_text"));
  const getAspectValues = () =>
    queryElements("#publisher input[name='aspect_ids[]']").map((input) => input.getAttribute("value") ?? "");
  return {
    kind: "photo",
    key: "publisher",
    isComposer: true,
    attachments: queryElements("#photodropzone img[data-id]").map(({ dataset: { id = "" } }) => ({
      key: id,
      fileName: documentState.fileNamesByPhotoId?.get(id),
    })),
    anchor: requireElement("#publisher"),
    photo: { id: "new", ...parsePostText(value) },
    current: () => parseAccess(getAspectValues()),
    apply: setAudience,
  };
}
