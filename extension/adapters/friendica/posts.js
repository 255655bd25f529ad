// Friendica's posts and comments. A photo that is uploaded for one is the owner's alone, until the first post
// that embeds it gives it that post's audience. Any other photo keeps its own audience.

import {
  createViewAccess,
  extractHashtags,
  isSuccessStatus,
  parseHtml,
  queryElement,
  queryElements,
  requireElement,
  requireValue,
  toOptionalText,
} from "../read.js";
import { getCurrentAccess, parseAccess, setAudience } from "./audience.js";
import { getPage, getPhotoUrl, isRedirectedPage } from "./page.js";

/** @import { Photo } from "schema" */
/** @import { Access, HttpExchange, PageObservation, PhotoTrigger } from "../adapter.js" */
/** @import { FriendicaContext } from "./state.js" */

/** Bounds `tabState.draftUploads`. Chosen by judgement. */
const MAX_DRAFT_UPLOADS = 200;
const PERSONAL_NOTE_TYPE = "128";
const DRAFT_SELECTOR = "#profile-jot-form, form.comment-edit-form";
const IMAGE_PATTERN = /\[img(?:=([^\]]*))?\](.*?)\[\/img\]/gis;
const SHARED_POST_PATTERN = /\[share\b.*?\[\/share\]/gis;
const MENTION_PATTERN = /(?<!\S)@([^\s@]+@[\w.:-]*\w)/g;
// "!name" sends a post to that group, and the server then ignores the audience control.
const GROUP_MENTION_PATTERN = /(?<!\S)![\w[]/;

/**
 * Returns the id of the photo on this server whose image is at `url`, if it is one.
 * @param {string} url
 */
export function parsePhotoId(url) {
  const prefix = new URL("photo/", document.baseURI).href;
  return url.startsWith(prefix) ? url.slice(prefix.length).match(/^(\w+)-\d/)?.[1] : undefined;
}

/**
 * Returns the photos on this server that the BBCode `body` embeds.
 * @param {string} body
 */
export function parseEmbeddedPhotos(body) {
  const matches = body.replaceAll(SHARED_POST_PATTERN, "").matchAll(IMAGE_PATTERN);
  const photos = Array.from(matches).flatMap(([, attribute = "", content]) => {
    const [url, alt] = attribute.includes("/") ? [attribute, content] : [content, ""];
    const id = parsePhotoId(url.trim());
    return id ? [{ id, alt: toOptionalText(alt) }] : [];
  });
  return [...new Map(photos.map((photo) => [photo.id, photo])).values()];
}

/**
 * Returns the words of a post, without markup.
 * @param {URLSearchParams | FormData} fields Of the post's form.
 */
export function parsePostWords(fields) {
  const text = ["title", "summary", "body"]
    .map((name) => fields.get(name) ?? "")
    .join("\n")
    .replaceAll(SHARED_POST_PATTERN, "")
    .replaceAll(IMAGE_PATTERN, "")
    .replaceAll(/\[!upload-.*?\]|\[\/?[a-z]+\d?(?:=[^\]]*)?\]/gi, "");
  const people = Array.from(text.matchAll(MENTION_PATTERN), (match) => match[1].toLowerCase());
  return {
    tags: extractHashtags(text),
    text: toOptionalText(text.replaceAll(MENTION_PATTERN, "")),
    people: people.length ? people : undefined,
  };
}

/**
 * Returns the audience of a form that has no audience control, if the page shows it. A comment has its
 * thread's, of which the page says only whether it is private.
 * @param {URLSearchParams | FormData} fields
 * @returns {Access | undefined}
 */
function getFixedAccess(fields) {
  if (fields.get("post_type") === PERSONAL_NOTE_TYPE) return { view: createViewAccess([]) };
  const parent = `.wall-item-container.item-${Number(fields.get("parent"))}`;
  const icon = queryElement(`${parent} .navicon.lock i`);
  return icon?.matches(".fa-globe, .fa-low-vision, .ri-global-line, .ri-eye-off-line")
    ? { view: createViewAccess(["public"]) }
    : undefined;
}

/**
 * Remembers photos that were just uploaded for a post.
 * @param {{id: string, fileName?: string}[]} uploads
 * @param {FriendicaContext} context
 */
function storeDraftUploads(uploads, context) {
  const draftUploads = [...(context.tabState.draftUploads ?? []), ...uploads].slice(-MAX_DRAFT_UPLOADS);
  if (uploads.length) context.updateTabState({ draftUploads });
}

/**
 * Returns the record that `storeDraftUploads` has of photo `id`, if any.
 * @param {string} id
 * @param {FriendicaContext} context
 */
const findDraftUpload = (id, context) => context.tabState.draftUploads?.find((upload) => upload.id === id);

/**
 * Handles the upload of a file that was picked in, dropped on or pasted into a composer.
 * @param {HttpExchange} exchange
 * @param {FriendicaContext} context
 */
export function handleUploadResponse({ body, status, responseBody }, context) {
  if (!isSuccessStatus(status)) return;
  const fileName = new URLSearchParams(body).get("userfile") ?? undefined;
  storeDraftUploads(
    parseEmbeddedPhotos(responseBody).map(({ id }) => ({ id, fileName })),
    context,
  );
}

/**
 * Handles a listing of the composer's photo browser. It uploads through a frame, and then reloads the listing,
 * so an upload is a photo that the previous listing of the same album lacked.
 * @param {HttpExchange} exchange
 * @param {FriendicaContext} context
 */
export function handleBrowserResponse({ url, status, responseBody }, context) {
  if (!isSuccessStatus(status)) return;
  const photos = queryElements(".photo-album-photo-link", parseHtml(responseBody)).map(({ dataset }) => ({
    id: requireValue(dataset.link?.match(/\/image\/(\w+)/)?.[1], "photo's id"),
    fileName: dataset.filename,
  }));
  const albumUrl = url.replace(/\/?(\?.*)?$/, "");
  const previous = context.documentState.browserListing;
  context.documentState.browserListing = { url: albumUrl, ids: photos.map(({ id }) => id) };
  if (previous?.url !== albumUrl) return;
  const previousIds = new Set(previous.ids);
  storeDraftUploads(
    photos.filter(({ id }) => !previousIds.has(id)),
    context,
  );
}

/**
 * Returns the photos of the post that `body` submits. Only a draft upload gets the post's audience and date.
 * @param {string} body The request body.
 * @param {FriendicaContext} context
 * @returns {Photo[]}
 */
function parseSubmittedPhotos(body, context) {
  const fields = new URLSearchParams(body);
  const text = fields.get("body") ?? "";
  const embeddedPhotos = parseEmbeddedPhotos(text);
  if (Number(fields.get("preview")) || !embeddedPhotos.length) return [];
  const words = parsePostWords(fields);
  const getAccess = () => {
    if (!fields.has("visibility")) return getFixedAccess(fields);
    return GROUP_MENTION_PATTERN.test(text) ? undefined : parseAccess((name) => fields.get(name), context);
  };
  return embeddedPhotos.map((photo) => {
    const upload = findDraftUpload(photo.id, context);
    // Editing a post does not change the audience of a photo that it adds.
    if (!upload || fields.get("post_id")) return { ...photo, ...words };
    return {
      ...photo,
      ...words,
      file_name: upload.fileName,
      access: getAccess() ?? {},
      posted_at: new Date().toISOString(),
      url: getPhotoUrl(photo.id, context),
    };
  });
}

/**
 * Returns the observations of `photos`, whose post the server has saved.
 * @param {Photo[]} photos
 * @param {FriendicaContext} context
 * @returns {PageObservation[]}
 */
function reportPostedPhotos(photos, context) {
  if (!photos.length) return [];
  const { true: uploads = [], false: others = [] } = Object.groupBy(photos, ({ url }) => `${Boolean(url)}`);
  const draftUploads = context.tabState.draftUploads?.filter(
    ({ id }) => !uploads.some((photo) => photo.id === id),
  );
  context.updateTabState({ draftUploads });
  // The others may belong to another user of this server.
  return [{ photos: uploads }, { photos: others, known_only: true }];
}

/**
 * Returns the photos of the post or comment that `exchange` saved. Those of the compose page, which
 * navigates, are stored for `resolveSubmittedPost`.
 * @param {HttpExchange} exchange
 * @param {FriendicaContext} context
 * @returns {PageObservation[]}
 */
export function parsePostResponse({ method, body, status, responseBody }, context) {
  const photos = parseSubmittedPhotos(body, context);
  if (method === "SUBMIT") {
    context.documentState.isPostSubmitted = true;
    context.updateTabState({ postedPhotos: photos });
    return [];
  }
  // An edit is answered with a page, and a new post with JSON.
  const isSaved = status === 200 && !responseBody.startsWith('{"cancel"');
  return isSaved ? reportPostedPhotos(photos, context) : [];
}

/**
 * Returns the photos that the previous page posted, if the server has redirected to the stream.
 * @param {FriendicaContext} context
 * @returns {PageObservation[]}
 */
export function resolveSubmittedPost(context) {
  const { postedPhotos } = context.tabState;
  if (!postedPhotos || context.documentState.isPostSubmitted) return [];
  context.updateTabState({ postedPhotos: undefined });
  const isSaved = getPage(context).path === "network" && isRedirectedPage(context);
  return isSaved ? reportPostedPhotos(postedPhotos, context) : [];
}

/**
 * Returns whether a file that is given to `target` goes into a draft. The inputs of Dropzone and of the photo
 * browser are outside the form.
 * @param {Element} target
 */
export const isDraftTarget = (target) =>
  Boolean(target.closest(`:is(${DRAFT_SELECTOR}) .dropzone, .dz-hidden-input, [name=userfile]:not(form *)`));

/**
 * Returns the text area's value in the post or comment `form`.
 * @param {Element} form
 */
const getDraftBody = (form) =>
  /** @type {HTMLTextAreaElement} */ (requireElement("textarea[name=body]", form)).value;

/**
 * Returns a trigger while a visible post or comment embeds a photo. Of several, it is for the one that had
 * the focus last.
 * @param {FriendicaContext} context
 * @returns {PhotoTrigger | undefined}
 */
export function findPostTrigger(context) {
  const page = getPage(context);
  const drafts = /** @type {HTMLFormElement[]} */ (queryElements(DRAFT_SELECTOR)).filter(
    (form) => parseEmbeddedPhotos(getDraftBody(form)).length && form.checkVisibility(),
  );
  const form =
    drafts.find((draft) => draft.contains(document.activeElement)) ??
    drafts.find((draft) => draft === page.activeDraft) ??
    drafts.at(0);
  page.activeDraft = form;
  if (!form) return undefined;

  const fields = new FormData(form);
  const body = getDraftBody(form);
  const photos = parseEmbeddedPhotos(body);
  const uploads = photos.flatMap(({ id }) => findDraftUpload(id, context) ?? []);
  const alt = toOptionalText(photos.map((photo) => photo.alt).join("\n"));
  const trigger = {
    kind: /** @type {const} */ ("photo"),
    key: `${page.path} ${form.id}`,
    anchor: form,
    isComposer: true,
    attachments: uploads.map(({ id, fileName }) => ({ key: id, photoId: id, fileName })),
    photo: { id: "new", ...parsePostWords(fields), alt },
  };
  if (!queryElement("#acl-wrapper", form)) {
    const note = fields.get("parent") ? "commentHasPostAudience" : "postAudienceIsFixed";
    return { ...trigger, note, current: () => getFixedAccess(fields) };
  }
  if (GROUP_MENTION_PATTERN.test(body))
    return { ...trigger, note: "friendicaGroupDecides", current: () => undefined };
  return {
    ...trigger,
    note: uploads.length < photos.length ? "friendicaPhotoKeepsAudience" : "submitYourself",
    current: () => getCurrentAccess(context),
    apply: (access) => setAudience(requireValue(access.view, "view"), context),
  };
}
