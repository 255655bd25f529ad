// DOM and localization helpers for extension pages. Strings become text nodes, never markup.

import { formatNumber, getLocale } from "./format.js";

// The object replacement character, which no message contains.
const NODE_MARKER = "\ufffc";

/**
 * @param {string} name A key in _locales.
 * @param {(string | number)[]} values The substitutions $1, $2, ...
 * @returns {string} The localized message, or "" if there is none.
 */
export const getMessage = (name, ...values) =>
  chrome.i18n.getMessage(
    name,
    values.map((value) => (typeof value === "number" ? formatNumber(value) : value)),
  );

/**
 * Returns the message `name_<plural category of count>`, or else `name`. `count` is $1, and `values` follow.
 * @param {string} name
 * @param {number} count
 * @param {(string | number)[]} values
 */
export const getPluralMessage = (name, count, ...values) =>
  getMessage(`${name}_${new Intl.PluralRules(getLocale()).select(count)}`, count, ...values) ||
  getMessage(name, count, ...values);

/**
 * Returns the parts of the message `name`, with `node` in place of $1.
 * @param {string} name
 * @param {Node} node
 * @returns {Child[]}
 */
export function getMessageWithNode(name, node) {
  const [before, after] = getMessage(name, NODE_MARKER).split(NODE_MARKER);
  return [before, node, after];
}

// In a name, these control characters would reverse the rest of a sentence.
const BIDI_OVERRIDE_PATTERN = /[\u202a-\u202e]/g;

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Creates a `tag` element with the given DOM `properties` and `children`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> & {innerHTML?: never, outerHTML?: never}} [properties]
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function createElement(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  return setChildren(element, ...children);
}

/**
 * Replaces the children of `element`, skipping falsy ones, and returns `element`.
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function setChildren(element, ...children) {
  const nodes = /** @type {(Node | string)[]} */ (children.filter(Boolean));
  element.replaceChildren(
    ...nodes.map((node) => (typeof node === "string" ? node.replaceAll(BIDI_OVERRIDE_PATTERN, "") : node)),
  );
  return element;
}

/** @param {string} id The id of an element that exists. */
export const getElement = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Sets the text of each element that has a message key in `data-t`. */
export function translatePage() {
  document.documentElement.lang = getMessage("language");
  for (const element of document.querySelectorAll("[data-t]"))
    element.textContent = getMessage(element.getAttribute("data-t") ?? "");
}
