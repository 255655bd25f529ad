// Reads and sets Friendica's audience control. It defaults to public, and its custom mode to "Followers".

import { logError } from "../../shared/error-log.js";
import { ApplyError } from "../adapter.js";
import {
  createViewAccess,
  filterPresent,
  getText,
  queryElement,
  queryElements,
  requireArray,
  requireElement,
  requireId,
  requireValue,
  waitUntil,
} from "../read.js";
import { createFriend, MUTUALS_CIRCLE_ID } from "./friends.js";
import { getPage } from "./page.js";

/** @import { Rule } from "schema" */
/** @import { Access, PageObservation } from "../adapter.js" */
/** @import { FriendicaContext, AudienceItem } from "./state.js" */

const FOLLOWERS_CIRCLE_ID = "~";
const LIST_NAMES = ["circle_allow", "contact_allow", "circle_deny", "contact_deny"];
const ITEMS_PATTERN = /let acl = new Bloodhound\(\{\s*local: (\[.*\]),\n/;
/**
 * The wait for an autocomplete row. Short, since the control searches a list in the page. Chosen by
 * judgement.
 */
const AUTOCOMPLETE_TIMEOUT_MS = 1000;

/**
 * Returns the circles and contacts that the control in the page `root` offers, from its inline script.
 * @param {ParentNode} root
 * @returns {AudienceItem[]}
 */
export function parseAudienceScript(root) {
  const json = queryElements("script:not([src])", root)
    .map((script) => script.textContent?.match(ITEMS_PATTERN)?.[1])
    .find(Boolean);
  const items = requireArray(JSON.parse(requireValue(json, "the audience list")), "the audience list");
  return items.map(({ id, type, name, addr }) => {
    const number = requireId(id, "audience item's id");
    const personSubject = `person:${addr ? addr.toLowerCase() : `contact:${number}`}`;
    return { subject: type === "circle" ? toCircleSubject(number) : personSubject, number, type, name, addr };
  });
}

/**
 * Returns the circles and contacts that the current page's control offers.
 * @param {FriendicaContext} context
 */
function getAudienceItems(context) {
  const page = getPage(context);
  page.audienceItems ??= parseAudienceScript(document);
  return page.audienceItems;
}

/**
 * Returns the subject for the circle with `number`.
 * @param {string} number
 */
const toCircleSubject = (number) => (number === FOLLOWERS_CIRCLE_ID ? "friends" : `group:${number}`);

/**
 * Returns the subject for the signed-in user.
 * @param {FriendicaContext} context
 */
const getOwnerSubject = (context) => `person:${context.user}@${location.host}`;

/**
 * Returns the friends and circles of the audience control, if the page has one.
 * @param {FriendicaContext} context
 * @returns {PageObservation[]}
 */
export function parseAudienceItems(context) {
  if (!queryElement("#acl-wrapper")) return [];
  const items = getAudienceItems(context).filter(
    ({ subject }) => subject !== "friends" && subject !== getOwnerSubject(context),
  );
  const friends = items
    .filter(({ type, addr }) => type === "contact" && addr)
    .map(({ addr, number, name }) => createFriend(addr, number, name));
  const groups = items
    .filter(({ type }) => type === "circle")
    .map(({ number, name }) => ({ id: number, name, automatic: number === MUTUALS_CIRCLE_ID || undefined }));
  return [{ friends, groups, all_groups: true }];
}

/** @typedef {(name: string) => string | null | undefined} FieldGetter Returns an audience field by name. */

/**
 * Returns whether a saved photo has only deny lists, which opens it to every other contact who is signed in.
 * That includes contacts who are not followers, so only "public" covers its viewers.
 * @param {FieldGetter} getField
 */
const isDenyOnly = (getField) =>
  !getField("circle_allow") &&
  !getField("contact_allow") &&
  Boolean(getField("circle_deny") || getField("contact_deny"));

/**
 * Converts the audience fields. Undefined if the audience is unknown.
 * @param {FieldGetter} getField
 * @param {AudienceItem[]} items What the control offers.
 * @param {FriendicaContext} context
 * @param {boolean} [isSaved] Whether these are the lists that the server stores, not ones to submit.
 * @returns {Access | undefined}
 */
export function parseAudienceFields(getField, items, context, isSaved = false) {
  // The server ignores the lists of a "public" post, and substitutes a default for a missing list.
  if (getField("visibility") === "public") return { view: createViewAccess(["public"]) };
  const lists = LIST_NAMES.map(getField);
  if (getField("visibility") !== "custom" || lists.some((list) => typeof list !== "string")) return undefined;
  const [circles, people, deniedCircles, deniedPeople] = lists.map((list) =>
    filterPresent(String(list).split(",")),
  );

  const subjectsByNumber = new Map(
    items.flatMap(({ type, number, subject }) => (type === "contact" ? [[number, subject]] : [])),
  );
  /** @param {string} number */
  const toPersonSubject = (number) => subjectsByNumber.get(number) ?? `person:contact:${number}`;
  // The server adds the owner, by a number that the control does not list and that is older than any contact's.
  const ownerNumber = Math.min(...people.filter((number) => !subjectsByNumber.has(number)).map(Number));
  const allow = [
    ...(isSaved && isDenyOnly(getField) ? ["public"] : circles.map(toCircleSubject)),
    ...people.filter((number) => Number(number) !== ownerNumber).map(toPersonSubject),
  ].filter((subject) => subject !== getOwnerSubject(context));
  return {
    view: createViewAccess(allow, [
      ...deniedCircles.map(toCircleSubject),
      ...deniedPeople.map(toPersonSubject),
    ]),
  };
}

/**
 * Converts the audience fields of a form on the current page. Undefined if the audience is unknown.
 * @param {FieldGetter} getField
 * @param {FriendicaContext} context
 * @param {boolean} [isSaved] As in `parseAudienceFields`.
 */
export const parseAccess = (getField, context, isSaved) =>
  parseAudienceFields(getField, getAudienceItems(context), context, isSaved);

/**
 * Returns the value that the control in the page `root` would submit as `name`, if any. While its dialog is
 * open, the control may be outside the form.
 * @param {string} name
 * @param {ParentNode} [root]
 */
export function getAudienceField(name, root) {
  const selector = `#acl-wrapper [name=${name}]${name === "visibility" ? ":checked" : ""}`;
  const input = /** @type {HTMLInputElement} */ (requireElement(selector, root));
  return input.matches(":disabled") ? undefined : input.value;
}

/**
 * Returns the audience that the current page's form would submit.
 * @param {FriendicaContext} context
 */
export const getCurrentAccess = (context) => parseAccess((name) => getAudienceField(name), context);

/**
 * Selects the radio button `visibility`. After a post, the composer's reset checks its default without
 * enabling the fields that belong to it, so "change" is dispatched even if it is checked.
 * @param {"public" | "custom"} visibility
 */
function selectVisibility(visibility) {
  const radio = /** @type {HTMLInputElement} */ (
    requireElement(`#acl-wrapper [name=visibility][value=${visibility}]`)
  );
  if (radio.checked) radio.dispatchEvent(new Event("change", { bubbles: true }));
  else radio.click();
}

/**
 * Sets `rule` through the visible control, which overwrites the hidden fields. It denies first and allows
 * last, so that a partial failure leaves fewer viewers.
 * @param {Rule} rule
 * @param {FriendicaContext} context
 */
export async function setAudience({ allow = [], deny = [] }, context) {
  if (allow.includes("public")) {
    if (deny.length) throw new ApplyError("notOffered");
    return selectVisibility("public");
  }
  const [allowedItems, deniedItems] = [allow, allow.length ? deny : []].map((subjects) =>
    subjects.map((subject) => {
      const item = getAudienceItems(context).find((candidate) => candidate.subject === subject);
      if (!item) throw new ApplyError("notOffered");
      return item;
    }),
  );
  await waitUntil(() => queryElement("#acl-wrapper .tt-input"));
  selectVisibility("custom");
  for (const button of queryElements("#acl-wrapper .tag [data-role=remove]")) button.click();
  for (const item of deniedItems) if (!(await selectItem(item, "deny"))) return;
  for (const item of allowedItems) await selectItem(item, "allow");
}

/**
 * Adds `item` to `list` through the autocomplete. Returns whether it was offered.
 * @param {AudienceItem} item
 * @param {"allow" | "deny"} list
 */
async function selectItem({ name, addr }, list) {
  const container = requireElement(`#acl-wrapper .form-group:has([id^=acl_${list}-])`);
  const input = /** @type {HTMLInputElement} */ (requireElement(".tt-input", container));
  /** @param {string} value */
  const typeText = (value) => {
    input.value = value;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  };
  /** @param {HTMLElement} row */
  const matchesItem = (row) =>
    (getText(queryElement("em", row)) ?? "") === addr &&
    (addr || getText(queryElement("strong", row)) === name);

  input.dispatchEvent(new Event("focus"));
  typeText(addr || name);
  const row = await waitUntil(
    () => queryElements(".tt-suggestion", container).find(matchesItem),
    AUTOCOMPLETE_TIMEOUT_MS,
  ).catch((error) => logError("selectAudienceItem", error));
  row?.click();
  typeText("");
  input.dispatchEvent(new Event("blur"));
  return Boolean(row);
}
