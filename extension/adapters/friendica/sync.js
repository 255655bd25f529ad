// The requests that read a whole Friendica account. Its API is closed to a browser session, so they are for pages.

import { reportDeletedPhotos } from "../deletions.js";
import {
  createViewAccess,
  describeRelation,
  filterPresent,
  isSuccessStatus,
  parseHtml,
  queryElement,
  queryElements,
  requireElement,
  requireValue,
} from "../read.js";
import { findIdWithPrefix } from "../write.js";
import { parseAudienceScript } from "./audience.js";
import {
  MUTUALS_CIRCLE_ID,
  parseCirclePage,
  parseContactRows,
  parseProfilePage,
  parseSidebarCircles,
} from "./friends.js";
import { getPhotoUrl, parseOwnPage } from "./page.js";
import { parseEditPage } from "./photo-audience.js";
import { parseEmbeddedPhotos, parsePhotoId, parsePostWords } from "./posts.js";

/** @import { Friend } from "schema" */
/** @import { SyncDescription, SyncStep, SyncTask } from "../sync.js" */
/** @import { FriendicaContext } from "./state.js" */
/** @typedef {SyncStep<FriendicaContext>} Step */

/** The number of photos on a full page of the grid, which the server fixes. */
const GRID_PAGE_SIZE = 20;

/**
 * Returns the parameters of the page after `task`'s, if the pager in `root` links to one.
 * @param {ParentNode} root
 * @param {SyncTask} task
 */
const getNextPage = (root, { page }) =>
  queryElement(".pager_next:not(.disabled)", root) ? { page: page + 1 } : undefined;

/**
 * Returns the tasks that read the mutual friends of `friend`, and their profile if it is on this server.
 * @param {Friend} friend
 * @returns {SyncTask[]}
 */
function getFriendTasks({ id: friendId, aliases = [] }) {
  const number = findIdWithPrefix({ id: friendId, aliases }, "contact:");
  const [nickname, host] = friendId.split("@");
  return filterPresent([
    number && { step: "contact", friendId, number },
    host === location.host && { step: "profile", friendId, nickname },
  ]);
}

/** @type {Step} A row states the direction only in translated text, so each direction is listed separately. */
const contacts = {
  stage: "friends",
  createRequest: ({ relation, page }) => ({ url: `contact?rel=${relation}&page=${page}` }),
  parse({ text }, task) {
    const root = parseHtml(text);
    const friends = parseContactRows(requireElement("#viewcontact_wrapper", root));
    return {
      observations: [{ friends }],
      itemCount: friends.length,
      next: getNextPage(root, task),
      tasks: friends.flatMap(getFriendTasks),
      collections: { relations: Object.fromEntries(friends.map(({ id }) => [id, [task.relation]])) },
    };
  },
};

/** @type {Step} */
const relations = {
  stage: "friends",
  collections: ["relations"],
  parse(_response, _task, _context, collections) {
    const friends = Object.entries(collections.relations).map(([id, lists]) => {
      const follower = lists.includes("followers");
      return {
        id,
        follower,
        attributes: { relation: describeRelation(lists.includes("following"), follower) },
      };
    });
    const members = friends.filter(({ attributes }) => attributes.relation.length === 2).map(({ id }) => id);
    return {
      observations: [
        { friends, groups: [{ id: MUTUALS_CIRCLE_ID, name: "Mutuals", automatic: true, members }] },
      ],
    };
  },
};

/** @type {Step} */
const circles = {
  stage: "friends",
  createRequest: () => ({ url: "circle/new" }),
  parse({ text }) {
    const groups = parseSidebarCircles(requireElement("#sidebar-circle-ul", parseHtml(text)));
    return {
      observations: [{ groups: groups.map(({ id, name }) => ({ id, name })) }],
      itemCount: groups.length,
      tasks: groups.map(({ id }) => ({ step: "circle", id })),
    };
  },
};

/** @type {Step} */
const circle = {
  stage: "friends",
  createRequest: ({ id }) => ({ url: `circle/${id}` }),
  parse({ text }, { id }) {
    const root = parseHtml(text);
    // A circle that was deleted since the listing redirects to the contact list.
    if (queryElement("#viewcontact_wrapper", root)) return { observations: [], itemCount: 0 };
    const [{ friends = [], groups = [] } = {}] = parseCirclePage(id, root, true);
    const { name, members = [] } = requireValue(groups.at(0), "#contact-circle-list");
    const memberIds = new Set(members);
    return {
      observations: [
        { friends: friends.filter((friend) => memberIds.has(friend.id)), groups: [{ id, name, members }] },
      ],
      itemCount: friends.length,
    };
  },
};

/**
 * Returns the id and thumbnail URL of each photo in `container`, a page of the grid.
 * @param {ParentNode} container
 */
const parseThumbnails = (container) =>
  queryElements("a[id^=photo-top-photo-link-] img", container).map((image) => {
    const url = new URL(image.getAttribute("src") ?? "", document.baseURI).href;
    return { photoId: requireValue(parsePhotoId(url), "photo's id"), url };
  });

/** @type {Step} */
const grid = {
  stage: "photos",
  createRequest: ({ page }, { user }) => ({ url: `profile/${user}/photos?page=${page}` }),
  parse({ text }, task) {
    const root = parseHtml(text);
    const thumbnails = parseThumbnails(requireElement("#photo-album-contents", root));
    const ids = thumbnails.map(({ photoId }) => photoId);
    const offset = (task.page - 1) * GRID_PAGE_SIZE;
    return {
      observations: [],
      itemCount: ids.length,
      next: getNextPage(root, task),
      thumbnails,
      collections: { photoIndices: Object.fromEntries(ids.map((id, index) => [id, [`${offset + index}`]])) },
    };
  },
};

/** @type {Step} A visitor's grid has exactly the public photos, or none if the profile is closed to visitors. */
const publicGrid = {
  stage: "photos",
  createRequest: ({ page }, { user }) => ({ url: `profile/${user}/photos?page=${page}`, isAnonymous: true }),
  parse({ text }, task) {
    const root = parseHtml(text);
    const ids = parseThumbnails(root).map(({ photoId }) => photoId);
    return {
      observations: [],
      itemCount: ids.length,
      next: getNextPage(root, task),
      collections: { publicPhotos: { ids } },
    };
  },
};

/** @type {Step} No page has a photo's date. The daemon orders undated photos as reported, so the oldest goes first. */
const photos = {
  stage: "photos",
  collections: ["photoIndices", "publicPhotos"],
  parse(_response, _task, context, { photoIndices, publicPhotos }) {
    const ids = Object.keys(photoIndices).sort(
      (a, b) => Number(photoIndices[b][0]) - Number(photoIndices[a][0]),
    );
    const publicIds = new Set(publicPhotos.ids);
    const records = ids.map((id) => ({
      id,
      url: getPhotoUrl(id, context),
      access: publicIds.has(id) ? { view: createViewAccess(["public"]) } : undefined,
    }));
    return {
      observations: [{ photos: records }],
      tasks: [
        // With `isPublic`, a later sync reads the audience of a photo that is no longer public.
        ...ids.toReversed().map((id) => ({ step: "audience", id, isPublic: publicIds.has(id) })),
        // With `newestPhotoId`, a later sync reads the posts again only if there is a new photo.
        ...(ids.length ? [{ step: "posts", page: 1, newestPhotoId: ids.at(-1) }] : []),
      ],
      // Otherwise a photo that returns to its former state would count as read.
      staleTasks: ids.map((id) => ({ step: "audience", id, isPublic: !publicIds.has(id) })),
    };
  },
};

/** @type {Step} */
const audience = {
  stage: "audiences",
  createRequest: ({ id }, context) => ({ url: `${getPhotoUrl(id, context)}/edit` }),
  parse({ text }, { id }, context) {
    const root = parseHtml(text);
    const photo = parseEditPage(id, root, context);
    if (!photo) return { observations: reportDeletedPhotos([id]) };
    // A photo keeps the number of a deleted circle, which admits nobody. The control lists all the others.
    const offeredSubjects = new Set(parseAudienceScript(root).map(({ subject }) => subject));
    const { allow = [], deny = [] } = photo.access?.view ?? {};
    const groups = [...allow, ...deny]
      .filter((subject) => /^group:\d+$/.test(subject) && !offeredSubjects.has(subject))
      .map((subject) => ({ id: subject.replace("group:", ""), gone: true }));
    return { observations: [{ photos: [photo], groups }] };
  },
};

/** @type {Step} A rendered post does not name its photos, so each of the user's that has an image is a task. */
const posts = {
  stage: "audiences",
  createRequest: ({ page }, { user }) => ({ url: `profile/${user}/conversations?page=${page}` }),
  parse({ text }, { page }) {
    const root = parseHtml(text);
    const tasks = queryElements("a[href*='editpost(']", root).flatMap((link) => {
      const post = requireValue(link.closest(".wall-item-container"), "the post of an edit link");
      const id = requireValue(link.getAttribute("href")?.match(/post\/(\d+)\/edit/)?.[1], "post's id");
      const hasImage = queryElement("img", requireElement(".wall-item-body", post));
      return hasImage
        ? [{ step: "post", id, postedAt: queryElement("time", post)?.getAttribute("datetime") }]
        : [];
    });
    const next = queryElement(".wall-item-container", root) && { page: page + 1 };
    return { observations: [], tasks, next };
  },
};

/** @type {Step} */
const post = {
  stage: "audiences",
  createRequest: ({ id }) => ({ url: `post/${id}/edit` }),
  parse({ text }, { postedAt }) {
    const fields = new FormData(
      /** @type {HTMLFormElement} */ (requireElement("#profile-jot-form", parseHtml(text))),
    );
    // The time is in UTC, and says so only on some pages.
    const details = { ...parsePostWords(fields), posted_at: postedAt?.replace(/ (.{8})$/, "T$1Z") };
    const photos = parseEmbeddedPhotos(String(fields.get("body"))).map((photo) => ({ ...photo, ...details }));
    return { observations: [{ photos, known_only: true }] };
  },
};

/** @type {Step} The list of common contacts needs the contact's server-wide number, which their page links to. */
const contact = {
  stage: "mutuals",
  createRequest: ({ number }) => ({ url: `contact/${number}` }),
  parse({ text }, { friendId }) {
    const path = queryElement("a[href^='contact/'][href$='/contacts']", parseHtml(text))?.getAttribute(
      "href",
    );
    return {
      observations: [],
      tasks: path ? [{ step: "mutuals", friendId, path, page: 1, foundIds: [] }] : [],
    };
  },
};

/** @type {Step} */
const mutuals = {
  stage: "mutuals",
  createRequest: ({ path, page }) => ({ url: `${path}/common?page=${page}` }),
  parse({ text }, task) {
    const root = parseHtml(text);
    // The list also has strangers with whom both have interacted. Their rows state no relation.
    const friends = parseContactRows(root, ":has(.contact-entry-rel)");
    const foundIds = [...task.foundIds, ...friends.map(({ id }) => id)];
    const next = getNextPage(root, task);
    if (next) return { observations: [], next: { ...next, foundIds } };
    return {
      observations: [{ friends: [{ id: requireValue(task.friendId, "friendId"), mutuals: foundIds }] }],
    };
  },
};

/** @type {Step} */
const profile = {
  stage: "profiles",
  createRequest: ({ nickname }) => ({ url: `profile/${nickname}/profile` }),
  parse: ({ text }, { friendId }) => ({
    observations: [{ friends: [parseProfilePage(requireValue(friendId, "friendId"), parseHtml(text))] }],
  }),
};

/** @type {SyncDescription<FriendicaContext>} */
export const sync = {
  initialTasks: [
    { step: "contacts", relation: "followers", page: 1 },
    { step: "contacts", relation: "following", page: 1 },
    { step: "circles" },
    { step: "relations" },
    { step: "grid", page: 1 },
    { step: "publicGrid", page: 1 },
    { step: "photos" },
  ],
  steps: {
    contacts,
    relations,
    circles,
    circle,
    grid,
    publicGrid,
    photos,
    audience,
    posts,
    post,
    contact,
    mutuals,
    profile,
  },
  checkResponse({ status, text }, context) {
    // Without a session, some pages have status 403.
    if (isSuccessStatus(status) || (status === 403 && text.includes("generator")))
      parseOwnPage(text, context);
  },
  getFriendTasks,
  // An export names a post that shows only other servers' images by its GUID.
  unlistedIds: /-/,
};
