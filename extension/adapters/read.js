// Helpers that adapters share to parse pages and responses.

import { ApplyError, UnexpectedMarkupError } from "./adapter.js";

/** How long a request to the site, or a wait for its page, may take. Chosen by judgement. */
export const SITE_TIMEOUT_MS = 15_000;

/**
 * Returns the first element under `root` that matches `selector`, if any.
 * @template {Element} [E=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {E | undefined}
 */
export const queryElement = (selector, root = document) =>
  /** @type {E | null} */ (root.querySelector(selector)) ?? undefined;

/**
 * Returns all elements under `root` that match `selector`.
 * @template {Element} [E=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {E[]}
 */
export const queryElements = (selector, root = document) =>
  /** @type {E[]} */ (Array.from(root.querySelectorAll(selector)));

/**
 * Returns `value`. Throws `UnexpectedMarkupError(description)` if it is undefined, null or "".
 * @template T
 * @param {T | null | undefined} value
 * @param {string} description
 * @returns {T}
 */
export function requireValue(value, description) {
  if (value === undefined || value === null || value === "") throw new UnexpectedMarkupError(description);
  return value;
}

/**
 * Returns the first element under `root` that matches `selector`, or throws `UnexpectedMarkupError`.
 * @template {Element} [E=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {E}
 */
export const requireElement = (selector, root) =>
  requireValue(/** @type {E | undefined} */ (queryElement(selector, root)), selector);

/**
 * Returns `value` if it is an array, or throws `UnexpectedMarkupError(description)`.
 * @param {unknown} value
 * @param {string} description
 * @returns {any[]}
 */
export const requireArray = (value, description) =>
  requireValue(Array.isArray(value) ? value : undefined, description);

/**
 * Returns the id `value` as a string, or throws `UnexpectedMarkupError(description)`. A number above 2^53 is
 * rejected: it has lost precision, and could be another record's id.
 * @param {unknown} value
 * @param {string} description
 */
export const requireId = (value, description) =>
  String(
    requireValue(typeof value === "string" || Number.isSafeInteger(value) ? value : undefined, description),
  );

/**
 * Returns `value` trimmed, or undefined if it is blank or not a string.
 * @param {unknown} value
 */
export const toOptionalText = (value) => (typeof value === "string" && value.trim()) || undefined;

/**
 * Parses `html` into an inert document and returns its body.
 * @param {string} html
 */
export const parseHtml = (html) => new DOMParser().parseFromString(html, "text/html").body;

/** @type {Record<string, string>} */
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\u00a0", "#39": "'", "#039": "'" };

/**
 * Decodes the entities that servers use to escape text. Faster than `parseHtml` for each name in a list.
 * Returns undefined for a blank result.
 * @param {string} escaped
 */
export const unescapeHtml = (escaped) =>
  toOptionalText(escaped.replaceAll(/&(amp|lt|gt|quot|nbsp|#0?39);/g, (_, name) => ENTITIES[name]));

/**
 * Returns the raw value of the cookie `name`, if it is set.
 * @param {string} name
 */
export const getCookie = (name) => document.cookie.match(`(?:^|; )${name}=([^;]+)`)?.[1];

/**
 * Returns whether the HTTP `status` is 2xx.
 * @param {number} status
 */
export const isSuccessStatus = (status) => status >= 200 && status < 300;

/**
 * Returns the outermost objects within `value`, at any depth, that have the property `key`.
 * @param {any} value
 * @param {string} key
 * @returns {any[]}
 */
export function findObjectsWithKey(value, key) {
  if (typeof value !== "object" || value === null) return [];
  return key in value ? [value] : Object.values(value).flatMap((child) => findObjectsWithKey(child, key));
}

/**
 * Returns a rule without duplicate subjects. `deny` overrides `allow`, and is dropped if `allow` is empty.
 * @param {string[]} allow
 * @param {string[]} [deny]
 */
export const createViewAccess = (allow, deny = []) => ({
  allow: [...new Set(allow)].filter((subject) => !deny.includes(subject)),
  deny: allow.length ? [...new Set(deny)] : [],
});

/**
 * Returns the values of the `relation` attribute: "following", "follower", both or neither.
 * @param {unknown} isFollowing
 * @param {unknown} isFollower
 */
export const describeRelation = (isFollowing, isFollower) =>
  filterPresent([Boolean(isFollowing) && "following", Boolean(isFollower) && "follower"]);

/**
 * Returns the trimmed text of `node`, or undefined if it is blank, so that it never overwrites a stored
 * value.
 * @param {Node | null | undefined} node
 */
export const getText = (node) => node?.textContent?.trim() || undefined;

/**
 * Returns the query parameter `name` of the URL of `link`, if present.
 * @param {HTMLAnchorElement} link
 * @param {string} name
 */
export const getSearchParameter = (link, name) => new URL(link.href).searchParams.get(name) ?? undefined;

/**
 * Returns the truthy items of `values`.
 * @template T
 * @param {(T | null | undefined | false | "")[]} values
 * @returns {T[]}
 */
export const filterPresent = (values) => /** @type {T[]} */ (values.filter(Boolean));

/**
 * Returns `valuesByName` without blank values and without the attributes that then have none.
 * @param {Record<string, (string | undefined)[]>} valuesByName
 */
export const toAttributes = (valuesByName) =>
  Object.fromEntries(
    Object.entries(valuesByName)
      .map(([name, values]) => /** @type {const} */ ([name, filterPresent(values)]))
      .filter(([, values]) => values.length),
  );

/**
 * Returns the hashtags in `text`, without "#".
 * @param {string} text
 */
export const extractHashtags = (text) =>
  Array.from(text.matchAll(/(?<![^\s(])#([\p{L}\p{M}\p{N}_-]+)/gu), (match) => match[1]);

/**
 * Returns the first capture group of the first match of `pattern` in the page's inline scripts.
 * @param {RegExp} pattern
 */
export function findInScripts(pattern) {
  for (const script of document.scripts) {
    const match = script.src ? null : pattern.exec(script.text);
    if (match) return match[1];
  }
  return undefined;
}

/**
 * Polls `condition` and resolves to its first truthy value. Throws `ApplyError` after `timeoutMs`.
 * @template T
 * @param {() => T} condition
 * @returns {Promise<NonNullable<T>>}
 */
export async function waitUntil(condition, timeoutMs = SITE_TIMEOUT_MS) {
  const deadline = performance.now() + timeoutMs;
  while (performance.now() < deadline) {
    const value = condition();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
  throw new ApplyError("siteSilent");
}
