// Describes the structure of input that an adapter could not parse, for a report that the user may share.
// The description contains no values.

/** @import { Adapter, HttpExchange } from "../adapters/adapter.js" */

// These bound the size of a report. Chosen by judgement.
const MAX_JSON_DEPTH = 14;
const MAX_ELEMENT_SELECTORS = 400;
// Ids, URLs and tokens contain digits or punctuation, which the names of fields and classes lack.
const IDENTIFIER_PATTERN = /^[A-Za-z_$][A-Za-z_-]{0,39}$/;

/**
 * @param {any} value A JSON value.
 * @returns {unknown} `value` with type names for its leaves. An array is represented by its first item.
 */
function describeJsonValue(value, depth = 0) {
  if (value === null) return "null";
  if (typeof value !== "object" || depth === MAX_JSON_DEPTH) return typeof value;
  if (Array.isArray(value)) return value.slice(0, 1).map((item) => describeJsonValue(item, depth + 1));
  const keys = Object.keys(value);
  const structures = keys.map((key) => describeJsonValue(value[key], depth + 1));
  // Several values of one structure form a map, whose keys may be people's names.
  const isUniform = new Set(structures.map((structure) => JSON.stringify(structure))).size === 1;
  const isMap = keys.length > 1 && isUniform && typeof structures[0] === "object";
  return Object.fromEntries(
    keys.map((key, index) => [!isMap && IDENTIFIER_PATTERN.test(key) ? key : "*", structures[index]]),
  );
}

/** @param {string} body JSON, JSON Lines (of which the first is described), or any other text. */
function describeBody(body) {
  try {
    return describeJsonValue(JSON.parse(body.split("\n{")[0]));
  } catch {
    return body ? "not JSON" : "empty";
  }
}

/**
 * @param {HttpExchange} exchange
 * @param {Adapter} adapter Path segments that do not occur in its `requests` pattern are replaced by "*".
 * @returns {object} The method, masked path and status, and the structure of both bodies.
 */
export function describeExchangeStructure({ method, url, status, body, responseBody }, { requests }) {
  const knownSegments = new Set(requests.source.match(/[A-Za-z_]{2,}/g));
  const path = new URL(url).pathname.replaceAll(/[^/.]+/g, (segment) =>
    knownSegments.has(segment) ? segment : "*",
  );
  return { method, path, status, body: describeBody(body), reply: describeBody(responseBody) };
}

/**
 * @param {string | undefined} user Class and attribute names that contain it are omitted.
 * @returns {{elements: string[]}} The distinct selectors (tag, classes, attribute names) of the page's elements.
 */
export function describePageStructure(user) {
  /** @param {string} name */
  const isReportable = (name) => IDENTIFIER_PATTERN.test(name) && !(user && name.includes(user));
  const selectors = new Set();
  for (const element of document.querySelectorAll("body *")) {
    const classes = Array.from(element.classList).filter(isReportable);
    const attributes = element.getAttributeNames().filter((name) => name !== "class" && isReportable(name));
    selectors.add([element.localName, ...classes].join(".") + attributes.map((name) => `[${name}]`).join(""));
    if (selectors.size === MAX_ELEMENT_SELECTORS) break;
  }
  return { elements: [...selectors] };
}
