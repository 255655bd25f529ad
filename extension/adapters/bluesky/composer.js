// Bluesky's post composer, and its dialog that says who may reply.

import { ApplyError } from "../adapter.js";
import {
  extractHashtags,
  getText,
  queryElement,
  queryElements,
  requireElement,
  requireValue,
  toOptionalText,
  waitUntil,
} from "../read.js";
import { CURATION_LIST_PURPOSE } from "./lists.js";
import { fetchAllPages } from "./session.js";
import { buildGateRules } from "./threadgates.js";

/** @import { Rule } from "schema" */
/** @import { PhotoTrigger } from "../adapter.js" */
/** @import { BlueskyContext } from "./state.js" */

const COMPOSER = "[data-testid=composePostView]";
const GATE_BUTTON = "[data-testid=openReplyGateButton]";

// The dialog has only translated labels, so its controls are found by position. The radios are "anyone" and
// "nobody". The checkboxes are "followers", "people you follow", "people you mention", and then the lists.
const CHECKBOXES = "[role=radiogroup] + * [role=checkbox]";
const LISTS_BUTTON = "[role=radiogroup] + * [role=button]";
const FOLLOWING_INDEX = 1;
const FIRST_LIST_INDEX = 3;

/** Bounds the wait for a busy page after each click. Chosen by judgement. */
const HANDLER_UPDATE_TIMEOUT_MS = 2000;

/** @type {WeakMap<Element, string>} */
const attachmentKeys = new WeakMap();

/**
 * Returns a key for the attachment that `element` belongs to. The app shows no id or file name.
 * @param {Element} element
 */
function getAttachmentKey(element) {
  if (!attachmentKeys.has(element)) attachmentKeys.set(element, crypto.randomUUID());
  return String(attachmentKeys.get(element));
}

/** Returns the reply dialog, if it is open. */
const findDialog = () =>
  queryElements(`[role=dialog]:has(${CHECKBOXES})`).findLast((dialog) => !queryElement(COMPOSER, dialog));

/** @param {Element} control */
const isChecked = (control) => control.getAttribute("aria-checked") === "true";

/**
 * Checks `control`, and waits for the app to render that. A click on a checked one would uncheck it.
 * @param {HTMLElement} control
 */
async function checkControl(control) {
  if (!isChecked(control)) control.click();
  await waitUntil(() => isChecked(control));
  // The app replaces its click handlers after rendering. Until then the next click would undo this one.
  await new Promise((resolve) => requestIdleCallback(resolve, { timeout: HANDLER_UPDATE_TIMEOUT_MS }));
}

/**
 * Opens the lists in `dialog`, and returns the checkbox of each list by subject. They have no ids, so they must
 * have the names of `lists`, in that order.
 * @param {HTMLElement} dialog
 * @param {{uri: string, name: string}[]} lists
 */
async function findListCheckboxes(dialog, lists) {
  const getCheckboxes = () => queryElements(CHECKBOXES, dialog).slice(FIRST_LIST_INDEX);
  if (!getCheckboxes().length) requireElement(LISTS_BUTTON, dialog).click();
  const expectedNames = JSON.stringify(lists.map(({ name }) => toOptionalText(name)));
  await waitUntil(() => JSON.stringify(getCheckboxes().map(getText)) === expectedNames);
  return new Map(getCheckboxes().map((checkbox, index) => [`group:${lists[index].uri}`, checkbox]));
}

/**
 * Sets the dialog of the composer's `button` to `rule`, and closes it. The app applies each click at once.
 * @param {Rule} rule
 * @param {HTMLElement} button
 * @param {BlueskyContext} context
 */
async function setReplyRule(rule, button, { user }) {
  const gateRules = buildGateRules(rule, []);
  const listUris = (gateRules ?? []).flatMap(({ list }) => list ?? []);
  const lists = (
    listUris.length ? await fetchAllPages(user, "app.bsky.graph.getLists", { actor: user }, "lists") : []
  ).filter(({ purpose }) => purpose === CURATION_LIST_PURPOSE);
  if (!listUris.every((uri) => lists.some((list) => list.uri === uri))) throw new ApplyError("notOffered");

  if (!findDialog()) button.click();
  const dialog = await waitUntil(findDialog);
  const checkboxes = lists.length ? await findListCheckboxes(dialog, lists) : new Map();
  checkboxes.set("friends", queryElements(CHECKBOXES, dialog)[FOLLOWING_INDEX]);
  const [anyoneRadio, nobodyRadio] = queryElements("[role=radio]", dialog);
  // "Nobody" clears the checkboxes. Unchecking them one by one would end at "anyone".
  await checkControl(gateRules ? requireValue(nobodyRadio, "reply radio") : anyoneRadio);
  const expectedBoxes = (gateRules ? (rule.allow ?? []) : []).map((subject) => checkboxes.get(subject));
  for (const checkbox of expectedBoxes) await checkControl(checkbox);
  if (
    queryElements(CHECKBOXES, dialog).some(
      (checkbox) => isChecked(checkbox) !== expectedBoxes.includes(checkbox),
    )
  )
    throw new ApplyError("applyFailed");
  // The last button closes the dialog. The one before it could also save the rule as the account's default.
  requireValue(queryElements("[role=button]", dialog).at(-1), "close button").click();
  await waitUntil(() => !findDialog());
}

/** Returns whether a file that is added now goes to a new thread, which has a reply rule. */
export const isKnownPick = () => Boolean(queryElement(`${COMPOSER} ${GATE_BUTTON}`));

/**
 * Returns a trigger while a new thread has an image. A reply has none: its thread's author decides.
 * @param {BlueskyContext} context
 * @returns {PhotoTrigger | undefined}
 */
export function findPhotoTrigger(context) {
  const { documentState } = context;
  const removeButtons = queryElements("[data-testid=removePhotoButton]");
  const form = removeButtons[0]?.closest(COMPOSER);
  const button = form && queryElement(GATE_BUTTON, form);
  if (!button) return undefined;
  // The closed control does not show the rule, so it is known only from Apply until the dialog opens again.
  if (documentState.appliedReplyRule?.button !== button || findDialog())
    documentState.appliedReplyRule = undefined;
  requireElement("[contenteditable=true]", form);
  const text = queryElements("[contenteditable=true] > *", form)
    .map((line) => line.textContent)
    .join("\n");
  return {
    kind: "photo",
    key: "compose",
    isComposer: true,
    attachments: removeButtons.map((element) => ({ key: getAttachmentKey(element) })),
    photo: { id: "new", tags: extractHashtags(text), text: toOptionalText(text) },
    note: "blueskyReplies",
    current: () => documentState.appliedReplyRule && { comment: documentState.appliedReplyRule.rule },
    async apply({ comment }) {
      const rule = requireValue(comment, "comment");
      await setReplyRule(rule, button, context);
      documentState.appliedReplyRule = { button, rule };
    },
  };
}
