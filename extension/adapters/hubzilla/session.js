// Who is signed in, from the variables that every full page declares in its head.

import { ApplyError } from "../adapter.js";
import { findInScripts, parseHtml, queryElement, requireValue } from "../read.js";
import { sendSiteRequest } from "../write.js";

/** @import { HubzillaContext } from "./state.js" */

// `zid` is URL-encoded since 10.0. A visitor from another hub has a `zid`, but no numeric `localUser`.
const USER_PATTERN = /var localUser = \d+;\s*var zid = '([^@%']+)(?:@|%40)/;

/** Returns the nickname of the channel that is signed in to this document, if any. */
export function findUserId() {
  const ownLink = queryElement("#profile_nav_btn, #nav-home-see-all")?.getAttribute("href");
  return findInScripts(USER_PATTERN) ?? ownLink?.match(/^(?:profile|channel)\/([^/?]+)$/)?.[1];
}

/**
 * Returns whether `html` is a full page, as opposed to a fragment or an error from a proxy.
 * @param {string} html
 */
export const isFullPage = (html) => html.includes("var localUser = ");

/**
 * Parses the full page `html` and returns its body. Throws `ApplyError` unless it was served to the user.
 * @param {string} html
 * @param {HubzillaContext} context
 */
export function parseOwnPage(html, context) {
  requireValue(isFullPage(html) || undefined, "localUser");
  if (html.match(USER_PATTERN)?.[1] !== context.user) throw new ApplyError("siteSessionEnded");
  return parseHtml(html);
}

/**
 * Returns the response text of `path`, requested as a POST if there is a `body`.
 * @param {string} path
 * @param {URLSearchParams} [body]
 */
export const fetchText = async (path, body) =>
  (await sendSiteRequest(path, body && { method: "POST", body })).text();
