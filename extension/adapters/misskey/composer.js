// Reads Misskey's post form. Its class names are generated, so controls are found by test id and icon.

import {
  extractHashtags,
  filterPresent,
  getText,
  queryElement,
  queryElements,
  requireElement,
} from "../read.js";
import { joinTexts } from "./notes.js";
import { extractMentions, isLocalAddress, toAddress } from "./users.js";

/** In the order of the site's menu. */
export const ICON_BY_VISIBILITY = { public: "world", home: "home", followers: "lock", specified: "mail" };
const VISIBILITY_ICONS = Object.values(ICON_BY_VISIBILITY).map((icon) => `.ti-${icon}`);
export const VISIBILITY_BUTTON = `:scope > header button:has(${VISIBILITY_ICONS})`;
export const TEXT_AREA = "[data-testid=post-form-text]";

/** Returns the page's post forms. One in a dialog comes after the one above the timeline. */
export const findForms = () =>
  filterPresent(queryElements(TEXT_AREA).map((textArea) => textArea.parentElement?.parentElement));

/**
 * Returns the thumbnails of the images in `form`. One from the drive has `data-id`; the others are picked
 * files, which are uploaded when the note is posted.
 * @param {HTMLElement} form
 */
export function findThumbnails(form) {
  // A quoted or answered note precedes the text, and may have images too.
  const section = `:scope > :has(> ${TEXT_AREA}) ~ div`;
  const driveThumbnails = queryElements(`${section} [role=button] > [data-id]:has(img)`, form);
  const pickedThumbnails = queryElements(`${section} [style*="--pp"] [style*=background-image]`, form).filter(
    (thumbnail) =>
      getText(thumbnail.nextElementSibling?.children[1]?.firstElementChild)?.startsWith("image/"),
  );
  return [...driveThumbnails, ...pickedThumbnails];
}

/**
 * Returns the visibility that `form` shows. A note in a channel is always public.
 * @param {HTMLElement} form
 */
export function getVisibility(form) {
  if (queryElement(":scope > header .ti-device-tv", form)) return "public";
  const button = queryElement(VISIBILITY_BUTTON, form);
  return Object.entries(ICON_BY_VISIBILITY).find(([, icon]) => button?.querySelector(`.ti-${icon}`))?.[0];
}

/**
 * Returns the recipients that `form` shows, each with the button that removes them.
 * @param {HTMLElement} form
 */
export const getRecipients = (form) =>
  queryElements(":scope > div > div:has(> button > .ti-plus) > span", form).map((item) => ({
    address: parseHandle(getText(item) ?? ""),
    removeButton: requireElement("button", item),
  }));

/** @param {string} handle `@user` or `@user@host`. */
function parseHandle(handle) {
  const [, username, host] = handle.split("@");
  return toAddress(username, host);
}

/**
 * Returns the words of the draft in `form`. The inputs for a content warning and hashtags count while shown.
 * @param {HTMLElement} form
 */
export function getDraft(form) {
  /** @param {string} selector */
  const getValue = (selector) => {
    const input = /** @type {HTMLInputElement | undefined} */ (queryElement(selector, form));
    return input?.checkVisibility() ? input.value : "";
  };
  const warning = getValue(`:scope > div:has(+ div > ${TEXT_AREA}) > input`);
  const text = joinTexts([warning, getValue(TEXT_AREA)]);
  const extraTags = getValue(":scope > input[list=hashtags]").match(/[^\s#]+/g) ?? [];
  return { text, tags: [...extractHashtags(text ?? ""), ...extraTags], people: extractMentions(text ?? "") };
}

/**
 * Returns the address of the author whom `form` answers, if any. The server always admits them.
 * @param {HTMLElement} form
 */
function getAnsweredAuthor(form) {
  if (queryElement("[data-testid=post-form-submit] .ti-quote", form)) return undefined;
  const path = queryElement(':scope > header + div > a[href^="/@"]', form)?.getAttribute("href");
  return path ? parseHandle(path) : undefined;
}

/**
 * Returns the addresses of the people whom a note from `form` would admit by name, except `ownAddress`.
 * @param {HTMLElement} form
 * @param {string} ownAddress
 */
export function getNamedViewers(form, ownAddress) {
  const { people } = getDraft(form);
  const addresses =
    getVisibility(form) === "specified"
      ? [...getRecipients(form).map(({ address }) => address), ...people.filter((id) => !isLocalAddress(id))]
      : people;
  return [...new Set(filterPresent([...addresses, getAnsweredAuthor(form)]))].filter(
    (id) => id !== ownAddress,
  );
}
