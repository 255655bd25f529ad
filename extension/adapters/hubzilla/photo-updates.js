// Changes a published photo's audience with the request of its edit form.

import { ApplyError } from "../adapter.js";
import { getText, parseHtml, queryElement, queryElements, requireElement, requireValue } from "../read.js";
import { getSavedList } from "./audience.js";
import { fetchAclList } from "./group-updates.js";
import { parsePhotoPage } from "./photos.js";
import { fetchText, parseOwnPage } from "./session.js";

/** @import { Photo, Rule } from "schema" */
/** @import { AudienceUpdate, PageObservation } from "../adapter.js" */
/** @import { HubzillaContext } from "./state.js" */

/** Stands in a stored deny list for people whom the user has forgotten. */
const FORGOTTEN_SUBJECT = "person:(forgotten)";
/** An `item_id` that matches no post. Without one the site would create a post. */
const NO_ITEM_ID = "-1";

/**
 * Returns the page of photo `id` as text and as a tree, and the photo that it describes.
 * @param {string} id
 * @param {HubzillaContext} context
 */
async function fetchPhotoPage(id, context) {
  const html = await fetchText(`/photos/${context.user}/image/${encodeURIComponent(id)}`);
  const root = parseOwnPage(html, context);
  /** @type {Photo} */
  const photo = queryElement("#photo-view-wrapper", root)
    ? parsePhotoPage(id, root, context)
    : { id, gone: true };
  return { html, root, photo };
}

/**
 * Returns the four access lists for `rule`, as form fields.
 * @param {Rule} rule
 * @param {HTMLElement} form The photo's edit form.
 * @param {Awaited<ReturnType<typeof fetchAclList>>} aclList
 */
function buildAccessFields({ allow = [], deny = [] }, form, { friends, groups, owner }) {
  /**
   * @param {string} subject
   * @param {"allow" | "deny"} list
   */
  const toField = (subject, list) => {
    const [, kind, id] = subject.match(/^(group|person):(.+)$/s) ?? [];
    if (!id) throw new ApplyError("notOffered");
    // An id that the list lacks is that of an empty or deleted group, or of a former friend.
    const record = (kind === "group" ? groups : friends).find(({ aliases }) => aliases?.includes(id));
    // The site URL-decodes each value.
    return [`${kind === "group" ? "group" : "contact"}_${list}[]`, encodeURIComponent(record?.id ?? id)];
  };
  const allowed = allow.length ? allow : [`person:${owner.hash}`];
  const denied = deny.flatMap((subject) =>
    subject === FORGOTTEN_SUBJECT
      ? getSavedList(form, "contact_deny[]").map((id) => `person:${id}`)
      : subject,
  );
  return new URLSearchParams([
    ...(allow.includes("public") ? [] : allowed.map((subject) => toField(subject, "allow"))),
    ...Array.from(new Set(denied), (subject) => toField(subject, "deny")),
  ]);
}

/**
 * Returns whether `itemId` is the unused hidden post of the attachment `id`. That post stays visible only to
 * the owner, whatever the photo's audience.
 * @param {string} itemId
 * @param {string} id
 * @param {string | undefined} ownName
 */
async function isUnusedItem(itemId, id, ownName) {
  const viewers = queryElements(
    ".dropdown-item-text",
    parseHtml(await fetchText(`/lockview/item/${itemId}`)),
  );
  if (viewers.length !== 1 || getText(viewers[0]) !== ownName) return false;
  const posts = parseHtml(await fetchText(`/update/search/load?search=${encodeURIComponent(id)}`));
  return queryElements(".thread-wrapper", posts).some((post) => post.id !== `thread-wrapper-${itemId}`);
}

/**
 * Applies `update`, and returns the photo as the site then shows it.
 * @param {AudienceUpdate} update
 * @param {HubzillaContext} context
 * @returns {Promise<PageObservation[]>}
 */
export async function updatePhotoAudience({ photo: { id }, access }, context) {
  if (id.startsWith("upload ")) throw new ApplyError("notOffered");
  const aclList = await fetchAclList(context);
  context.documentState.ownHash = aclList.owner.hash;
  const { html, root, photo } = await fetchPhotoPage(id, context);
  if (photo.gone) return [{ photos: [photo], known_only: true }];
  // A photo that is shared by token has the audience of its post.
  if (!photo.access) throw new ApplyError("audienceFixedOnSite");
  if (!access) return [{ photos: [photo] }];

  const form = requireElement("#photo_edit_form", root);
  const fields = buildAccessFields(requireValue(access.view, "view"), form, aclList);
  const itemId = requireElement("[name=item_id]", form).getAttribute("value") ?? "";
  const hasItem = Number(itemId) > 0 && !(await isUnusedItem(itemId, id, aclList.owner.name));
  fields.set("item_id", hasItem ? itemId : NO_ITEM_ID);
  // The site erases an omitted caption. It prints the stored one verbatim, so parsing would alter quotes and entities.
  const caption = requireValue(html.match(/ name="desc" value="(.*?)" ?\/?>/s), "caption")[1];
  fields.set("desc", caption);
  if (queryElement("[name=adult][checked]", form)) fields.set("adult", "1");
  await fetchText(`/photos/${context.user}/${encodeURIComponent(id)}`, fields);
  return [{ photos: [(await fetchPhotoPage(id, context)).photo] }];
}
