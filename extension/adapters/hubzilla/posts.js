// Photos in posts and comments. An attachment is visible only to its owner until the post is submitted, and
// then gets the post's audience. A photo that is embedded from an album keeps its own.

import { getNavigationTiming } from "../deletions.js";
import { filterPresent, getText, queryElement, queryElements } from "../read.js";
import { createAudienceControl, getOwnHash, parseAccess } from "./audience.js";
import { buildPhotoUrl, parseWords } from "./photos.js";

/** @import { Photo } from "schema" */
/** @import { Access, HttpExchange, PageObservation, PhotoImage, PhotoTrigger } from "../adapter.js" */
/** @import { HubzillaContext } from "./state.js" */

/** How many attachments of unsubmitted drafts the tab state keeps. Chosen by judgement. */
const MAX_DRAFT_ATTACHMENTS = 100;
const IMAGE_CODE_PATTERN = /\[([zi]mg)[^\]]*\].*?\[\/\1\]|\[attachment\].*?\[\/attachment\]/gs;
const TAG_CODE_PATTERN = /\[\/?[a-z]+(?:[= ][^\]]*)?\]/g;

/** @typedef {{get(name: string): FormDataEntryValue | null}} Fields */

/**
 * Returns the ids of the user's photos to which `text` links.
 * @param {string} text BBCode or a URL.
 * @param {HubzillaContext} context
 */
function findPhotoIds(text, context) {
  const suffixes = text.split(buildPhotoUrl("", context)).slice(1);
  return [...new Set(filterPresent(suffixes.map((suffix) => suffix.match(/^[\w-]+/)?.[0])))];
}

/**
 * Returns the photo ids and the words in the `fields` of a post or comment.
 * @param {Fields} fields
 * @param {HubzillaContext} context
 */
function parseDraft(fields, context) {
  const [title, summary, body] = ["title", "summary", "body"].map((name) => String(fields.get(name) ?? ""));
  const plainBody = body.replaceAll(IMAGE_CODE_PATTERN, " ").replaceAll(TAG_CODE_PATTERN, "");
  return { ids: findPhotoIds(body, context), words: parseWords(`${title} ${summary}`, plainBody) };
}

/**
 * Returns the audience of the thread of the comment `form`, if it is public. The page does not list any other.
 * @param {Element | undefined} form
 * @returns {Access | undefined}
 */
function getThreadAccess(form) {
  const thread = form?.closest(".thread-wrapper.toplevel_item");
  const isPublic = thread && !queryElement(".wall-item-lock :is(.bi-lock, .bi-envelope)", thread);
  return isPublic ? { view: { allow: ["public"], deny: [] } } : undefined;
}

/**
 * Records the photo that a request to `/wall_attach` created.
 * @param {HttpExchange} exchange
 * @param {HubzillaContext} context
 */
export function storeDraftAttachment({ body, responseBody }, context) {
  // The response is empty for a rejected file, and has no message for a chunk.
  const [id] = findPhotoIds((responseBody && JSON.parse(responseBody).message) || "", context);
  if (!id) return;
  const attachment = { id, fileName: new URLSearchParams(body).get("files") ?? undefined };
  const attachments = [...(context.tabState.draftAttachments ?? []), attachment];
  context.updateTabState({ draftAttachments: attachments.slice(-MAX_DRAFT_ATTACHMENTS) });
}

/**
 * Returns the new attachments of the submitted `fields`, with the post's words and `access`.
 * @param {Fields} fields
 * @param {Access | undefined} access
 * @param {HubzillaContext} context
 * @returns {Photo[]}
 */
function describeSubmittedPhotos(fields, access, context) {
  const { ids, words } = parseDraft(fields, context);
  return (context.tabState.draftAttachments ?? [])
    .filter(({ id }) => ids.includes(id))
    .map(({ id, fileName }) => ({
      ...words,
      id,
      file_name: fileName,
      access,
      posted_at: new Date().toISOString(),
      url: buildPhotoUrl(id, context),
    }));
}

/**
 * Returns the observation of the posted `photos`. A later post no longer changes their audience.
 * @param {Photo[]} photos
 * @param {HubzillaContext} context
 * @returns {PageObservation[]}
 */
function reportPostedPhotos(photos, context) {
  if (!photos.length) return [];
  context.updateTabState({
    draftAttachments: context.tabState.draftAttachments?.filter(
      ({ id }) => !photos.some((photo) => photo.id === id),
    ),
  });
  return [{ photos }];
}

/**
 * Stores the photos of the submitted composer for the tab's next page, which shows whether it succeeded.
 * @param {HttpExchange} exchange
 * @param {HubzillaContext} context
 */
export function storeSubmittedPost({ body }, context) {
  const fields = new URLSearchParams(body);
  // The site ignores the lists of an edited post or a reply, and replaces them for an exclusive mention.
  const isOverridden =
    Number(fields.get("post_id")) || Number(fields.get("parent")) || fields.get("body")?.includes("@!");
  const access = isOverridden ? undefined : parseAccess((field) => fields.getAll(field), context);
  context.documentState.isPostSubmitted = true;
  context.updateTabState({ submittedPost: describeSubmittedPhotos(fields, access, context) });
}

/**
 * Returns the photos that `storeSubmittedPost` stored on the previous page, if the site accepted the post.
 * @param {HubzillaContext} context
 */
export function confirmSubmittedPost(context) {
  const photos = context.tabState.submittedPost;
  if (!photos || context.documentState.isPostSubmitted) return [];
  context.updateTabState({ submittedPost: undefined });
  return getNavigationTiming().redirectCount ? reportPostedPhotos(photos, context) : [];
}

/**
 * Returns the photos of the comment that `exchange` saved. Previews use the same endpoint.
 * @param {HttpExchange} exchange
 * @param {HubzillaContext} context
 */
export function parseCommentSave({ body, responseBody }, context) {
  const fields = new URLSearchParams(body);
  const parent = Number(fields.get("parent"));
  if (!parent || fields.get("preview") === "1" || !responseBody || !JSON.parse(responseBody).success)
    return [];
  const access = getThreadAccess(queryElement(`#thread-wrapper-${parent}`));
  return reportPostedPhotos(describeSubmittedPhotos(fields, access, context), context);
}

/**
 * Returns the user's photos in the user's own published posts and comments under `root`.
 * @param {ParentNode} root
 * @param {HubzillaContext} context
 */
function findPostedImages(root, context) {
  const selector = `.wall-item-body a[href^="${buildPhotoUrl("", context)}"] > img`;
  return /** @type {HTMLImageElement[]} */ (queryElements(selector, root)).flatMap((element) => {
    const post = element.closest(".wall-item-content-wrapper");
    const author = post && queryElement(".wall-item-name-link", post)?.getAttribute("href");
    const [id] = findPhotoIds(element.parentElement?.getAttribute("href") ?? "", context);
    const isOwn =
      author?.endsWith(`hash=${getOwnHash(context)}`) && !element.closest(".preview, #jot-preview-content");
    return post && id && isOwn ? [{ id, element, post }] : [];
  });
}

/**
 * Returns the elements that show the user's photos in the page's posts.
 * @param {HubzillaContext} context
 * @returns {PhotoImage[]}
 */
export const findPostImages = (context) =>
  findPostedImages(document, context).map(({ id, element }) => ({
    photo: { id, url: buildPhotoUrl(id, context) },
    element,
  }));

/**
 * Returns the user's photos in the posts under `root`, each with its post's words and date.
 * @param {ParentNode} root
 * @param {HubzillaContext} context
 * @returns {Photo[]}
 */
export const parsePostedPhotos = (root, context) =>
  findPostedImages(root, context).map(({ id, post }) => {
    const [title, body] = [".wall-item-title", ".wall-item-body"].map(
      (selector) => getText(queryElement(selector, post)) ?? "",
    );
    const { tags, text } = parseWords(title, body);
    const time = Date.parse(queryElement("time.dt-published", post)?.getAttribute("datetime") ?? "");
    const estimated_posted_at = time ? new Date(time).toISOString() : undefined;
    return { id, tags: tags.length ? tags : undefined, text, estimated_posted_at };
  });

/**
 * Returns whether a file that is given to `target` becomes an attachment of a post or comment.
 * @param {Element} target
 */
export const isAttachmentTarget = (target) =>
  target.matches("#invisible-wall-file-upload, #invisible-comment-upload, #profile-jot-text");

/**
 * Returns a trigger while the draft of a post or comment has one of the user's photos.
 * @param {HubzillaContext} context
 * @returns {PhotoTrigger | undefined}
 */
export function findDraftTrigger(context) {
  const form = /** @type {HTMLTextAreaElement[]} */ (
    queryElements("#profile-jot-text, .comment-edit-text")
  ).find((textarea) => findPhotoIds(textarea.value, context).length && textarea.checkVisibility())?.form;
  if (!form) return undefined;
  const fields = new FormData(form);
  const { ids, words } = parseDraft(fields, context);
  const draft = {
    photo: { id: "new", ...words },
    isComposer: true,
    attachments: ids.map((id) => ({
      key: id,
      photoId: id,
      fileName: context.tabState.draftAttachments?.find((attachment) => attachment.id === id)?.fileName,
    })),
  };
  const isNewPost = !Number(fields.get("parent")) && !Number(fields.get("post_id"));
  if (isNewPost && queryElement("#acl-select"))
    return { ...draft, ...createAudienceControl(form, context), note: "submitYourself" };
  const current = () => getThreadAccess(form);
  return { ...draft, kind: "photo", key: form.id, anchor: form, current, note: "hubzillaPostDecides" };
}
