// Friendica's pages: the current one, and those that the adapter requests. With its "single page" setting,
// Friendica 2026.08 navigates by replacing `main`, so one document shows several pages.

import { ApplyError } from "../adapter.js";
import { getNavigationTiming } from "../deletions.js";
import { parseHtml, queryElement } from "../read.js";
import { sendSiteRequest } from "../write.js";

/** @import { FriendicaContext, Page } from "./state.js" */

/**
 * Returns the state of the page that the document shows. Its `url` is the one that its content was loaded
 * from: after "Back", `location` changes before the content does.
 * @param {FriendicaContext} context
 * @returns {Page}
 */
export function getPage({ documentState }) {
  const root = queryElement("main") ?? document.body;
  if (documentState.page?.root !== root) {
    const url = new URL(location.href);
    // A site may be installed in a subdirectory.
    const path = url.pathname.slice(new URL(document.baseURI).pathname.length).replace(/\/$/, "");
    documentState.page = { root, url, path, isFirst: !documentState.page };
  }
  return documentState.page;
}

/**
 * Returns whether the page is the target of a redirect. A follow or an upload redirects only on success.
 * @param {FriendicaContext} context
 */
export const isRedirectedPage = (context) =>
  getPage(context).isFirst && getNavigationTiming().redirectCount > 0;

/**
 * Returns the nickname of the user to whom the page `root` was served. A visitor from another server has none.
 * @param {ParentNode} [root]
 */
export const getSignedInUser = (root) =>
  queryElement("#nav-user-menu a[href^='profile/']", root)?.getAttribute("href")?.split("/")[1].toLowerCase();

/**
 * Parses `html`. Throws `ApplyError` unless it was served to the context's user: the site answers an ended
 * session with status 200.
 * @param {string} html
 * @param {FriendicaContext} context
 */
export function parseOwnPage(html, context) {
  const root = parseHtml(html);
  const user = getSignedInUser(root);
  if (user === context.user) return root;
  throw new ApplyError(/<meta name="?generator/.test(html) ? "siteSessionEnded" : "siteFailed");
}

/**
 * Requests the page at `url`, and returns its body element.
 * @param {string} url
 * @param {FriendicaContext} context
 */
export const fetchPage = async (url, context) =>
  parseOwnPage(await (await sendSiteRequest(url)).text(), context);

/**
 * Returns the URL of the page of the user's photo `id`.
 * @param {string} id
 * @param {FriendicaContext} context
 */
export const getPhotoUrl = (id, { user }) => new URL(`photos/${user}/image/${id}`, document.baseURI).href;
