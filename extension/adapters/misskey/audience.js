// Suggests and sets the audience in Misskey's post form. A list is set as its members, as named recipients.

import { ApplyError } from "../adapter.js";
import { queryElement, requireElement, requireValue, waitUntil } from "../read.js";
import { trackAttachments } from "./attachments.js";
import {
  findForms,
  findThumbnails,
  getDraft,
  getNamedViewers,
  getRecipients,
  getVisibility,
  ICON_BY_VISIBILITY,
  TEXT_AREA,
  VISIBILITY_BUTTON,
} from "./composer.js";
import { fetchLists, fetchProfiles } from "./lists.js";
import { toAccess } from "./notes.js";
import { requireOwnAccount } from "./session.js";
import { isLocalAddress, toAddress } from "./users.js";

/** @import { Access, PhotoTrigger } from "../adapter.js" */
/** @import { MisskeyContext } from "./state.js" */

/**
 * Returns a trigger while a post form has an image.
 * @param {MisskeyContext} context
 * @returns {PhotoTrigger | undefined}
 */
export function findPhotoTrigger(context) {
  const forms = findForms();
  const index = forms.findLastIndex((form) => findThumbnails(form).length);
  const form = forms[index];
  const attachments = trackAttachments(form ? findThumbnails(form) : [], context);
  if (!form) return undefined;
  const hasControl = Boolean(queryElement(VISIBILITY_BUTTON, form));
  return {
    kind: "photo",
    key: `compose ${index}`,
    isComposer: true,
    attachments,
    anchor: form,
    photo: { id: "new", ...getDraft(form) },
    current: () => getAccess(form, context),
    apply: hasControl ? (access) => applyAccess(form, access, context) : undefined,
  };
}

/**
 * Returns the audience of `form`: the applied one, with its lists, while the recipients are still those.
 * @param {HTMLElement} form
 * @param {MisskeyContext} context
 */
function getAccess(form, { user, documentState: { appliedAudience } }) {
  const [visibility, viewers] = [getVisibility(form), getNamedViewers(form, toAddress(user))];
  const isUnchanged = String(viewers.toSorted()) === String(appliedAudience?.recipients.toSorted());
  return visibility === "specified" && isUnchanged ? appliedAudience?.access : toAccess(visibility, viewers);
}

/**
 * @param {HTMLElement} form
 * @param {Access} access
 * @param {MisskeyContext} context
 */
async function applyAccess(form, access, context) {
  const { allow = [] } = requireValue(access.view, "view");
  if (allow.includes("public"))
    return getVisibility(form) === "home" ? undefined : setVisibility(form, "public");
  if (allow.includes("friends")) return setVisibility(form, "followers");
  const recipients = await resolveRecipients(allow, context);
  // The server counts recipients as mentions, and would reject the note.
  const mentionCount = new Set([...recipients, ...getDraft(form).people]).size;
  if (mentionCount > (requireOwnAccount(context).policies?.mentionLimit ?? Infinity))
    throw new ApplyError("misskeyTooManyRecipients");
  await setVisibility(form, "specified");
  await setRecipients(form, recipients);
  context.documentState.appliedAudience = { access, recipients };
}

/**
 * Returns the addresses of the people in `subjects`. Lists are read from the server, and reported.
 * @param {string[]} subjects Groups and people.
 * @param {MisskeyContext} context
 */
async function resolveRecipients(subjects, context) {
  const groups = subjects.some((subject) => subject.startsWith("group:")) ? await fetchLists(context) : [];
  const ids = subjects.flatMap((subject) => {
    if (subject.startsWith("person:")) return subject.slice("person:".length);
    const group = groups.find(({ id }) => subject === `group:${id}`);
    if (!group) throw new ApplyError("notOffered");
    return group.members;
  });
  const profiles = await fetchProfiles(
    ids.filter((id) => id.startsWith("id:")),
    context,
  );
  if (groups.length) context.reportObservations([{ friends: profiles, groups, all_groups: true }]);
  const addresses = new Set([...ids.filter((id) => !id.startsWith("id:")), ...profiles.map(({ id }) => id)]);
  addresses.delete(toAddress(context.user));
  return [...addresses];
}

/**
 * Selects `visibility` in the menu of `form`. Throws `ApplyError` if the menu disables it.
 * @param {HTMLElement} form
 * @param {keyof typeof ICON_BY_VISIBILITY} visibility
 */
async function setVisibility(form, visibility) {
  const previousVisibility = getVisibility(form);
  if (previousVisibility === visibility) return;
  /** @param {string | undefined} name */
  const findItem = (name) =>
    queryElement(`._popup > button[data-index="${Object.keys(ICON_BY_VISIBILITY).indexOf(name ?? "") + 1}"]`);
  requireElement(VISIBILITY_BUTTON, form).click();
  const item = await waitUntil(() => findItem(visibility));
  const isDisabled = item.hasAttribute("disabled");
  // Selecting the previous item closes the menu.
  (isDisabled ? findItem(previousVisibility) : item)?.click();
  await waitUntil(() => !item.isConnected);
  if (isDisabled) throw new ApplyError("notOffered");
}

/**
 * Makes `addresses` the recipients of `form`.
 *
 * The site's dialog for one recipient also writes their name into the note. Its button that adds all who are
 * mentioned does not, so the text is replaced by mentions until that button has been clicked.
 * @param {HTMLElement} form
 * @param {string[]} addresses
 */
async function setRecipients(form, addresses) {
  const getAddresses = () => getRecipients(form).map(({ address }) => address);
  for (const { address, removeButton } of getRecipients(form))
    if (!addresses.includes(address)) removeButton.click();
  const missingAddresses = addresses.filter((address) => !getAddresses().includes(address));
  if (missingAddresses.length) {
    const textArea = /** @type {HTMLTextAreaElement} */ (requireElement(TEXT_AREA, form));
    /** @param {string} text */
    const setText = (text) => {
      textArea.value = text;
      textArea.dispatchEvent(new Event("input"));
    };
    const originalText = textArea.value;
    const names = missingAddresses.map((address) =>
      isLocalAddress(address) ? address.split("@")[0] : address,
    );
    try {
      setText(names.map((name) => `@${name} `).join(""));
      (await waitUntil(() => queryElement(":scope > div > .ti-alert-triangle + div > button", form))).click();
    } finally {
      setText(originalText);
    }
  }
  await waitUntil(() => String(getAddresses().toSorted()) === String(addresses.toSorted()));
}
