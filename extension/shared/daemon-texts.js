// Localizes the daemon's display texts. English is not in the locale files: the daemon sends it as `text`.

/** @typedef {{text: string, code: string, parameters: Record<string, any>}} DisplayText */

/** @type {Record<string, Intl.ListFormatOptions>} */
const LIST_OPTIONS = {
  and: { type: "conjunction" },
  or: { type: "disjunction" },
};

/**
 * Formats the codes that have no message.
 * @type {Record<string, (parameters: Record<string, any>, language: string) => string>}
 */
const INTL_FORMATTERS = {
  intl_list: ({ items, conjunction }, language) =>
    conjunction
      ? new Intl.ListFormat(language, LIST_OPTIONS[conjunction]).format(items)
      : items.join(language === "ja" ? "、" : ", "),
  intl_sentences: ({ items }, language) => items.join(language === "ja" ? "" : " "),
  intl_capitalized: ({ text }, language) =>
    text.replace(/^./u, (/** @type {string} */ initial) => initial.toLocaleUpperCase(language)),
  intl_date: ({ date }, language) =>
    new Date(date).toLocaleDateString(language, { dateStyle: "medium", timeZone: "UTC" }),
  intl_percent: ({ fraction }, language) => fraction.toLocaleString(language, { style: "percent" }),
};

/**
 * @param {DisplayText} displayText Its nested texts are localized already.
 * @returns {string} The message `daemon_CODE` with its parameters, or the English text if there is none.
 */
function formatDisplayText({ text, code, parameters }) {
  const language = chrome.i18n.getMessage("language");
  if (language === "en") return text;
  if (Object.hasOwn(INTL_FORMATTERS, code)) return INTL_FORMATTERS[code](parameters, language);
  const category = "count" in parameters && new Intl.PluralRules(language).select(parameters.count);
  const template =
    (category && chrome.i18n.getMessage(`daemon_${code}_${category}`)) ||
    chrome.i18n.getMessage(`daemon_${code}`);
  // One pass with a function, so that neither braces nor dollar signs in a value are expanded.
  const message = template.replaceAll(
    /\{(\w+)\}/g,
    (placeholder, name) => parameters[name]?.toLocaleString(language) ?? placeholder,
  );
  return message || text;
}

/**
 * Replaces each display text in `value` with a string in the user's language, in place.
 * @param {any} value A parsed response of the daemon or the native host.
 * @returns {any} `value`, or the string if `value` itself is a display text.
 */
export function localizeTexts(value) {
  if (typeof value !== "object" || value === null) return value;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value))
    value[key] = localizeTexts(value[key]);
  const isDisplayText =
    typeof value.code === "string" && typeof value.text === "string" && typeof value.parameters === "object";
  return isDisplayText ? formatDisplayText(value) : value;
}
