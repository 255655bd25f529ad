// Friendica, in its default theme. A person's id is their address, and a circle's is its number.

import { confirmSubmittedDeletion } from "../deletions.js";
import { findGridImages, findSingleImage } from "../photo-images.js";
import { queryElement } from "../read.js";
import { parseAudienceItems } from "./audience.js";
import {
  findFriendTrigger,
  handleMembershipResponse,
  parseCirclePage,
  parseContactPage,
  parseContactRows,
  parseProfilePage,
  updateGroupMembers,
} from "./friends.js";
import { getPage, getSignedInUser } from "./page.js";
import { updatePhotoAudience } from "./photo-audience.js";
import {
  createPhotoTrigger,
  handleDeletionSubmit,
  parsePhotoPage,
  resolvePendingUpload,
  storeAlbumPhotoIds,
  storePendingUpload,
} from "./photos.js";
import {
  findPostTrigger,
  handleBrowserResponse,
  handleUploadResponse,
  isDraftTarget,
  parsePostResponse,
  resolveSubmittedPost,
} from "./posts.js";
import { sync } from "./sync.js";

/** @import { PageObservation } from "../adapter.js" */
/** @import { FriendicaContext } from "./state.js" */

// Soapbox, public group and "automatic friend" accounts accept every follower without approval.
const OPEN_PAGE_FLAGS = ["1", "2", "3"];

/**
 * What the site's audience control can express.
 * @type {import("schema").SiteCapabilities}
 */
const CAPABILITIES = { operations: ["view"], friends_name: "Followers" };

const GENERATOR_SELECTOR = "meta[name=generator][content^=Friendica]";

/**
 * Returns whether anyone may follow, and the default circle for new contacts. No other page has these.
 * @returns {PageObservation[]}
 */
function parseSettingsPage() {
  const flags = queryElement("[name=page-flags][checked]")?.getAttribute("value");
  const circle = queryElement("[name=circle-selection] [selected]:not([value='0'])")?.getAttribute("value");
  if (!flags) return [];
  const groups = circle ? [{ id: circle, automatic: true }] : [];
  return [{ expresses: { ...CAPABILITIES, friends_open: OPEN_PAGE_FLAGS.includes(flags) }, groups }];
}

/**
 * Returns the friends of the contact list. A row states the direction only in translated text, so it is taken
 * from the list's filter.
 * @param {URL} url The list's.
 * @returns {PageObservation[]}
 */
function parseContactList({ searchParams }) {
  const follower = ["followers", "mutuals"].includes(searchParams.get("rel") ?? "") || undefined;
  const friends = parseContactRows().map((friend) => ({ ...friend, follower }));
  return friends.length ? [{ friends }] : [];
}

/**
 * Dispatches to the parser for the current path.
 * @param {FriendicaContext} context
 * @returns {PageObservation[]}
 */
function parseCurrentPage(context) {
  const { url, path } = getPage(context);
  const [section, name, view, id] = path.split("/");
  if (section === "contact" && !name) return parseContactList(url);
  if (section === "contact") return parseContactPage(context);
  if (section === "circle" && /^\d+$/.test(name)) return parseCirclePage(name, document, !url.search);
  if (section === "settings") return parseSettingsPage();
  if (section === "profile" && name !== context.user && queryElement("dl.aprofile"))
    return [{ friends: [parseProfilePage(`${name.toLowerCase()}@${url.host}`, document)], known_only: true }];
  if (section !== "photos" || name !== context.user) return [];
  if (view === "album") storeAlbumPhotoIds(id, context);
  return [...parseAudienceItems(context), ...(view === "image" ? parsePhotoPage(id, context) : [])];
}

/** @type {import("./state.js").FriendicaAdapter} */
export const friendica = {
  name: "friendica",
  title: "Friendica",
  capabilities: CAPABILITIES,
  testedVersion: "2026.05",
  requests:
    /\/(circle\/\d+\/(add|remove)\/\d+|profile\/[^/?]+\/photos|photos\/[^/?]+\/(image|album)\/[^?]+|item|compose\/\w+|media\/photo\/(upload|browser).*)$/,

  matchesPage: () => Boolean(queryElement(GENERATOR_SELECTOR)),
  getSiteVersion: () =>
    queryElement(GENERATOR_SELECTOR)
      ?.getAttribute("content")
      ?.match(/\d+\.\d+/)?.[0],
  getUserId: () => getSignedInUser(),

  parsePage: (context) => [
    ...resolvePendingUpload(context),
    ...resolveSubmittedPost(context),
    ...confirmSubmittedDeletion(getPage(context).path === `profile/${context.user}/photos`, context),
    ...parseCurrentPage(context),
  ],

  parseResponse(exchange, context) {
    const { method, url } = exchange;
    if (/\/(item|compose\/\w+)$/.test(url)) return parsePostResponse(exchange, context);
    if (url.includes("/media/photo/upload")) handleUploadResponse(exchange, context);
    else if (url.includes("/media/photo/browser")) handleBrowserResponse(exchange, context);
    else if (method === "POST" && url.includes("/circle/")) handleMembershipResponse(exchange, context);
    else if (method === "SUBMIT" && url.endsWith(`/${context.user}/photos`))
      storePendingUpload(exchange, context);
    else if (method === "SUBMIT") handleDeletionSubmit(exchange, context);
    return [];
  },

  findPhotoImages(context) {
    const { user } = context;
    const [section, owner, view, id] = getPage(context).path.split("/");
    if (owner !== user || !["photos", "profile"].includes(section)) return [];
    return view === "image" && id ? findSingleImage(id, "#photo-photo img") : findGridImages(user);
  },

  findFriendTrigger,

  findPhotoTrigger(context) {
    const [section, owner, , id] = getPage(context).path.split("/");
    return section === "photos" && owner === context.user
      ? createPhotoTrigger(id, context)
      : findPostTrigger(context);
  },

  isKnownPick: isDraftTarget,
  updateGroupMembers,
  updatePhotoAudience,
  sync,
};
