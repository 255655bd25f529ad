// Reads and changes the audience of a saved photo, through its edit page.

import { ApplyError } from "../adapter.js";
import { reportDeletedPhotos } from "../deletions.js";
import { queryElement, requireElement, requireValue } from "../read.js";
import { sendSiteRequest } from "../write.js";
import { getAudienceField, parseAudienceFields, parseAudienceScript } from "./audience.js";
import { parseContactRows } from "./friends.js";
import { fetchPage, getPhotoUrl } from "./page.js";
import { parsePhotoDetails } from "./photos.js";

/** @import { Photo, Rule } from "schema" */
/** @import { AudienceUpdate, PageObservation } from "../adapter.js" */
/** @import { AudienceItem, FriendicaContext } from "./state.js" */

/**
 * Returns photo `id` with its audience, or undefined if the site no longer has it.
 * @param {string} id
 * @param {ParentNode} root The photo's edit page.
 * @param {FriendicaContext} context
 * @returns {Photo | undefined}
 */
export function parseEditPage(id, root, context) {
  // The page of a deleted photo has status 200, and nothing that refers to the photo.
  if (!queryElement(`#photo-photo, [src*="${CSS.escape(id)}"]`, root)) return undefined;
  const items = parseAudienceScript(root);
  const access = parseAudienceFields((name) => getAudienceField(name, root), items, context, true);
  return { ...parsePhotoDetails(id, root, context), access: requireValue(access, "the photo's audience") };
}

/**
 * Returns the number by which the form names `subject`. Throws `ApplyError` if the site has none.
 * @param {string} subject
 * @param {AudienceItem[]} items
 * @param {FriendicaContext} context
 */
async function findSubjectNumber(subject, items, context) {
  // The control lists neither deleted circles nor people who do not follow the user.
  const number =
    items.find((item) => item.subject === subject)?.number ??
    subject.match(/^(?:group|person:contact):(\d+)$/)?.[1];
  if (number) return number;
  const address = subject.match(/^person:(.+)/)?.[1];
  const results = address && (await fetchPage(`contact?search=${encodeURIComponent(address)}`, context));
  const contact = results && parseContactRows(results).find(({ id }) => id === address);
  if (!contact) throw new ApplyError("notOffered");
  return contact.aliases[0].replace("contact:", "");
}

/**
 * Returns the form fields for `rule`. All four lists are sent, since an absent one becomes the account's default.
 * @param {Rule} rule
 * @param {AudienceItem[]} items
 * @param {FriendicaContext} context
 * @returns {Promise<Record<string, string>>}
 */
async function createAudienceFields({ allow = [], deny = [] }, items, context) {
  const isPublic = allow.includes("public");
  if (isPublic && !deny.length) return { visibility: "public" };
  /** @type {Record<string, string[]>} */
  const lists = { circle_allow: [], contact_allow: [], circle_deny: [], contact_deny: [] };
  for (const [list, subjects] of Object.entries({ allow: isPublic ? [] : allow, deny }))
    for (const subject of subjects) {
      const type = subject.startsWith("person:") ? "contact" : "circle";
      lists[`${type}_${list}`].push(await findSubjectNumber(subject, items, context));
    }
  const fields = Object.entries(lists).map(([name, numbers]) => [name, numbers.join(",")]);
  // Without "custom", the server does not add the owner to the allow list.
  return { visibility: isPublic ? "" : "custom", ...Object.fromEntries(fields) };
}

/**
 * Sets the audience of `update.photo` if `update.access` is given, and returns the photo as the site then has it.
 * @param {AudienceUpdate} update
 * @param {FriendicaContext} context
 * @returns {Promise<PageObservation[]>}
 */
export async function updatePhotoAudience({ photo: { id }, access }, context) {
  // An export names a post that shows only other servers' images by its GUID.
  if (!/^\w+$/.test(id)) throw new ApplyError("audienceFixedOnSite");
  const url = `${getPhotoUrl(id, context)}/edit`;
  const root = await fetchPage(url, context);
  const photo = parseEditPage(id, root, context);
  if (!photo) return reportDeletedPhotos([id]);
  if (!access) return [{ photos: [photo] }];

  const rule = requireValue(access.view, "view");
  /** @param {Rule} [someRule] */
  const serializeRule = (someRule) =>
    JSON.stringify([someRule?.allow?.toSorted(), someRule?.deny?.toSorted() ?? []]);
  if (serializeRule(rule) === serializeRule(photo.access?.view)) return [{ photos: [photo] }];
  const fields = await createAudienceFields(rule, parseAudienceScript(root), context);
  for (const name of ["desc", "albname", "origaname"]) {
    const selector = `#photo_edit_form [name=${name}]`;
    const field = /** @type {HTMLInputElement | HTMLTextAreaElement} */ (requireElement(selector, root));
    // The server trims the space, and would take "0" as blank.
    fields[name] = `${field.defaultValue} `;
  }
  await sendSiteRequest(url, { method: "POST", body: new URLSearchParams(fields) });
  return updatePhotoAudience({ photo: { id, aliases: [] } }, context);
}
