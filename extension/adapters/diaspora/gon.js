// The `gon` object that diaspora*'s server embeds. The page's scripts delete parts of it, so its source text
// is parsed.

import { memoizeLast } from "../memoize.js";
import { findInScripts } from "../read.js";

const ASSIGNMENT_PATTERN = /gon\.(\w+)=((?:"(?:[^"\\]|\\.)*"|[^";])+);/g;

/**
 * @typedef {object} Gon
 * @property {{diaspora_id: string, guid: string, aspects: unknown}} user Absent if nobody is signed in.
 * @property {{person?: object}} [preloads]
 * @property {object} [post]
 */

/**
 * Returns the values that `script` assigns.
 * @param {string} script
 */
export const parseGon = (script) =>
  /** @type {Gon} */ (
    Object.fromEntries(
      Array.from(script.matchAll(ASSIGNMENT_PATTERN), (match) => [match[1], JSON.parse(match[2])]),
    )
  );

/** Returns the embedded values. They are parsed once, since signing in or out loads a new document. */
export const getGon = memoizeLast(() =>
  parseGon(findInScripts(/window\.gon=\{\};(.*gon\.appConfig=.*)/s) ?? ""),
);
