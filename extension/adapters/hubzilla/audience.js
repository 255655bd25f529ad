// Reads and sets Hubzilla's audience control. An empty allow list means public, with no warning.

import { ApplyError } from "../adapter.js";
import {
  createViewAccess,
  filterPresent,
  findInScripts,
  queryElement,
  queryElements,
  requireArray,
  requireElement,
  requireValue,
  waitUntil,
} from "../read.js";

/** @import { Rule } from "schema" */
/** @import { Access } from "../adapter.js" */
/** @import { HubzillaContext } from "./state.js" */

/** The data attribute of each of the form's four access lists. */
const DATA_KEY_BY_FIELD = {
  "group_allow[]": "allow_gid",
  "contact_allow[]": "allow_cid",
  "group_deny[]": "deny_gid",
  "contact_deny[]": "deny_cid",
};

/**
 * Returns the user's channel hash, once the page or an `/acl` response has given it.
 * @param {HubzillaContext} context
 * @returns {string | undefined}
 */
export function getOwnHash(context) {
  context.documentState.ownHash ??=
    queryElement("#acl-list-content .abook-self")?.id.slice(1) ??
    findInScripts(/var channelHash = '([^']+)'/);
  return context.documentState.ownHash;
}

/**
 * Converts the four access lists, which `getValues` returns by field name. Undefined if the audience is
 * unknown.
 * @param {(field: keyof typeof DATA_KEY_BY_FIELD) => string[]} getValues
 * @param {HubzillaContext} context
 * @returns {Access | undefined}
 */
export function parseAccess(getValues, context) {
  const [groups, people] = [getValues("group_allow[]"), getValues("contact_allow[]")];
  const ownHash = getOwnHash(context);
  // "Only me" is a list with the owner's hash, which is indistinguishable from a friend's until it is known.
  if (people.length && !ownHash) return undefined;
  // A token is a secret that admits the recipients of a post, whom the lists do not name.
  if (people.some((id) => id.startsWith("token:"))) return undefined;
  /**
   * @param {string[]} groups
   * @param {string[]} people
   */
  const toSubjects = (groups, people) => [
    ...groups.map((id) => `group:${id}`),
    ...people.filter((id) => id !== ownHash).map((id) => `person:${id}`),
  ];
  // Empty allow lists mean public, whatever the deny lists contain.
  const allow = groups.length || people.length ? toSubjects(groups, people) : ["public"];
  return {
    view: createViewAccess(allow, toSubjects(getValues("group_deny[]"), getValues("contact_deny[]"))),
  };
}

/**
 * Returns the access list `field` that the server wrote into `form`.
 * @param {HTMLElement} form
 * @param {keyof typeof DATA_KEY_BY_FIELD} field
 * @returns {string[]}
 */
export function getSavedList(form, field) {
  const key = DATA_KEY_BY_FIELD[field];
  return requireArray(JSON.parse(requireValue(form.dataset[key], key)), key);
}

/**
 * Returns the audience that the server wrote into `form`.
 * @param {HTMLElement} form
 * @param {HubzillaContext} context
 */
export const getSavedAccess = (form, context) => parseAccess((field) => getSavedList(form, field), context);

/**
 * Returns the part of a trigger that reads and sets the audience of `form`.
 * @param {HTMLElement} form
 * @param {HubzillaContext} context
 */
export const createAudienceControl = (form, context) => ({
  kind: /** @type {const} */ ("photo"),
  key: form.id,
  anchor: form,
  current: () => getCurrentAccess(form, context),
  apply: (/** @type {Access} */ access) => setAudience(form, requireValue(access.view, "view"), context),
});

/**
 * Returns the audience that `form` would submit. The site mirrors it in hidden fields from the first click
 * on; until then it is the saved one. Only the form that was clicked last has the fields.
 * @param {HTMLElement} form
 * @param {HubzillaContext} context
 */
function getCurrentAccess(form, context) {
  const fields = /** @type {HTMLInputElement[]} */ (queryElements("input.acl-field", form));
  if (fields.length) context.documentState.mirroredForm = form;
  if (context.documentState.mirroredForm !== form) return getSavedAccess(form, context);
  if (!fields.length && queryElement("input.acl-field")) return undefined;
  return parseAccess(
    (name) => fields.filter((field) => field.name === name).map((field) => field.value),
    context,
  );
}

/**
 * Sets the audience of `form` through the visible control, since the site ignores or widens fields that it
 * did not write. Falls back to "only me" if the result is wider than `rule`.
 * @param {HTMLElement} form
 * @param {Rule} rule
 * @param {HubzillaContext} context
 */
async function setAudience(form, { allow = [], deny = [] }, context) {
  // Until its list has loaded, the control lacks the owner's hash, and "only me" would be an empty list.
  await waitUntil(
    () =>
      queryElement("#acl-list-content .acl-list-item") ?? queryElement("#acl-search:not(:placeholder-shown)"),
  );
  const select = /** @type {HTMLSelectElement} */ (requireElement("#acl-select"));
  /** @param {string} value */
  const selectOption = (value) => {
    select.value = value;
    select.dispatchEvent(new Event("change", { bubbles: true }));
  };

  const preset = findPreset(allow, deny);
  const isPresetAvailable =
    preset !== undefined && Array.from(select.options).some((option) => option.value === preset);
  // All buttons are found before any is clicked: "custom" starts empty, and empty means public.
  const buttons = isPresetAvailable
    ? []
    : [
        ...allow.map((subject) => findSubjectButton(subject, "show")),
        ...deny.map((subject) => findSubjectButton(subject, "hide")),
      ];
  if (buttons.includes(undefined)) throw new ApplyError("notOffered");

  form.click();
  context.documentState.mirroredForm = form;
  selectOption(isPresetAvailable ? preset : "custom");
  for (const button of filterPresent(buttons)) button.click();

  const appliedRule = getCurrentAccess(form, context)?.view ?? {};
  const isWider =
    appliedRule.allow?.some((subject) => !allow.includes(subject)) ||
    deny.some((subject) => !appliedRule.deny?.includes(subject));
  if (isWider) selectOption("onlyme");
}

/**
 * Returns the value of the menu option for this rule, or undefined if it needs "custom".
 * @param {string[]} allow
 * @param {string[]} deny
 */
function findPreset(allow, deny) {
  if (!allow.length) return "onlyme";
  if (allow.length > 1 || deny.length) return undefined;
  return allow[0] === "public" ? "public" : allow[0].match(/^group:(.+)/s)?.[1];
}

/**
 * Returns the button that allows or denies `subject`. `public` has none, so a deny list is never set alone,
 * which would admit every signed-in stranger.
 * @param {string} subject
 * @param {"show" | "hide"} action
 */
function findSubjectButton(subject, action) {
  const [, kind, id] = subject.match(/^(group|person):(.+)$/s) ?? [];
  // An item's id is "g" or "c", and then the URL-encoded hash.
  const item = queryElements(`#acl-list-content .acl-list-item[id^=${kind === "group" ? "g" : "c"}]`).find(
    (candidate) => decodeURIComponent(candidate.id.slice(1)) === id,
  );
  return item && queryElement(`.acl-button-${action}`, item);
}
