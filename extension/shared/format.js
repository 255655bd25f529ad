// Formats numbers, dates, lists and names for the language of the interface.

// Longer names are truncated inside a sentence. Chosen by judgement.
const MAX_INLINE_NAME_CHARS = 80;

/** @type {string | undefined} */
let cachedLocale;

/** Returns the BCP 47 tag of the messages' language, with the user's region if they prefer one, such as "de-CH". */
export function getLocale() {
  if (cachedLocale) return cachedLocale;
  const language = chrome.i18n.getMessage("language");
  cachedLocale = navigator.languages.find((tag) => tag.startsWith(`${language}-`)) ?? language;
  return cachedLocale;
}

/** @param {number} value */
export const formatNumber = (value) => value.toLocaleString(getLocale());

/**
 * Formats `probability` as a percentage, capped at 99% because no estimate is certain.
 * @param {number} probability
 */
export const formatPercent = (probability) =>
  Math.min(probability, 0.99).toLocaleString(getLocale(), { style: "percent" });

/** @param {string | number} date In ISO 8601, or in epoch milliseconds. */
export const formatDate = (date) => new Date(date).toLocaleDateString(getLocale(), { dateStyle: "medium" });

/** @param {string | number} date In ISO 8601, or in epoch milliseconds. */
export const formatDateTime = (date) =>
  new Date(date).toLocaleString(getLocale(), { dateStyle: "medium", timeStyle: "short" });

/** @param {string | number} date In ISO 8601, or in epoch milliseconds. */
export const formatTime = (date) => new Date(date).toLocaleTimeString(getLocale());

/**
 * Returns `text` bidi-isolated, so that it cannot change the direction of the text around it.
 * @param {string} text
 */
export const isolateText = (text) => `\u2068${text.replaceAll(/[\u2066-\u2069]/g, "")}\u2069`;

/**
 * Returns `name` truncated and bidi-isolated, for use inside a sentence.
 * @param {string} name
 */
export function formatInlineName(name) {
  const characters = Array.from(name);
  return isolateText(
    characters.length > MAX_INLINE_NAME_CHARS
      ? `${characters.slice(0, MAX_INLINE_NAME_CHARS).join("")}…`
      : name,
  );
}

/**
 * Formats `items` as an enumeration outside a sentence: "a, b, c".
 * @param {string[]} [items]
 */
export const formatList = (items = []) => new Intl.ListFormat(getLocale(), { style: "narrow" }).format(items);

/**
 * Formats `names` as a list inside a sentence: "a, b, and c".
 * @param {string[]} names
 */
export const formatInlineNames = (names) =>
  new Intl.ListFormat(getLocale()).format(names.map(formatInlineName));

/**
 * Joins the truthy `sentences` into a paragraph. No space follows full-width punctuation.
 * @param {(string | number | false | null | undefined)[]} sentences
 */
export const joinSentences = (...sentences) =>
  sentences
    .filter(Boolean)
    .map(String)
    .reduce((text, sentence) => text + (/(^|[。！？])$/.test(text) ? "" : " ") + sentence, "");
