// The requests that read a whole channel. Its API needs a password, so they are those of its own pages.

import { ApplyError } from "../adapter.js";
import { filterPresent, parseHtml, queryElement, queryElements, requireElement } from "../read.js";
import { parseDirectoryPhotos, parseFileDates, parseSubdirectoryPaths } from "./files.js";
import { FULL_LIST_QUERY, parseAclList, parseMenuGroups } from "./friends.js";
import { parsePhotoPage } from "./photos.js";
import { parsePostedPhotos } from "./posts.js";
import { parseConnectionHashes, parseProfileFields } from "./profiles.js";
import { isFullPage, parseOwnPage } from "./session.js";

/** @import { Friend } from "schema" */
/** @import { SyncDescription, SyncStep, SyncTask } from "../sync.js" */
/** @import { HubzillaContext } from "./state.js" */

/** The site's fixed page size for a channel's connections. */
const CONNECTIONS_PER_PAGE = 60;

/**
 * Returns the tasks that read the profile and connections of `friend`. Only channels of this hub have any.
 * @param {Friend} friend
 * @returns {SyncTask[]}
 */
function getFriendTasks({ id, aliases = [] }) {
  const prefix = `${location.origin}/channel/`;
  const nickname = [id, ...aliases].find((name) => name.startsWith(prefix))?.slice(prefix.length);
  if (!nickname) return [];
  return [
    { step: "connections", friendId: id, nickname, page: 1 },
    { step: "profile", friendId: id, nickname },
  ];
}

/**
 * Returns a number that changes with the set of photo `ids`. As a parameter, it makes a later sync repeat a task.
 * @param {string[]} ids
 */
const computeChecksum = (ids) => ids.reduce((sum, id) => sum + Number.parseInt(id.slice(0, 6), 36), 0);

/**
 * Parses a page that names the user only by `ownHash`, which the current document may not know.
 * @param {string} html
 * @param {string} ownHash
 * @param {HubzillaContext} context
 */
function parseTaskPage(html, ownHash, context) {
  const root = parseOwnPage(html, context);
  context.documentState.ownHash = ownHash;
  return root;
}

/** @type {Omit<SyncStep<HubzillaContext>, "stage">} */
const photoPageStep = {
  createRequest: ({ id }, { user }) => ({ url: `/photos/${user}/image/${id}` }),
  parse({ text }, { id, ownHash }, context) {
    const root = parseTaskPage(text, ownHash, context);
    const photos = queryElement("#photo-view-wrapper", root) ? [parsePhotoPage(id, root, context)] : [];
    return { observations: [{ photos }] };
  },
};

/** @type {SyncDescription<HubzillaContext>} */
export const sync = {
  initialTasks: [{ step: "groupMenu" }, { step: "aclList" }, { step: "allDirectories" }],
  getFriendTasks,
  unlistedIds: /^upload /,

  steps: {
    // The only list that has empty groups.
    groupMenu: {
      stage: "friends",
      createRequest: (_task, { user }) => ({ url: `/photos/${user}` }),
      parse({ text }, _task, context) {
        const menu = requireElement("#acl-select", parseOwnPage(text, context));
        const groups = parseMenuGroups(menu).map((group) => ({ ...group, members: [] }));
        return { observations: [{ groups }], itemCount: menu.childElementCount };
      },
    },

    aclList: {
      stage: "friends",
      createRequest: () => ({ url: "/acl", form: Object.fromEntries(new URLSearchParams(FULL_LIST_QUERY)) }),
      parse({ text }, _task, context) {
        if (!text) throw new ApplyError("siteSessionEnded");
        const { friends, groups, owner } = parseAclList(text);
        if (owner.nickname !== context.user) throw new ApplyError("siteSessionEnded");
        const rootTask = { step: "directory", path: `/cloud/${context.user}`, ownHash: owner.hash };
        const tasks = [rootTask, ...friends.flatMap(getFriendTasks)];
        // The owner is an item too.
        const itemCount = friends.length + 1;
        return { observations: [{ friends, groups }], itemCount, tasks };
      },
    },

    // Unlike the photo grid, the files app has the audiences and the photos that are flagged as adult.
    directory: {
      stage: "photos",
      createRequest: ({ path }) => ({ url: path }),
      parse({ text }, { path, ownHash }, context) {
        const root = parseTaskPage(text, ownHash, context);
        requireElement("#cloud-index", root);
        const photos = parseDirectoryPhotos(root, path, context);
        const ids = photos.map(({ id }) => id);
        return {
          observations: [{ photos }],
          itemCount: queryElements("a.file_link", root).length,
          collections: { photos: { [ownHash]: ids } },
          thumbnails: photos.map(({ id }) => ({ photoId: id, url: `${location.origin}/photo/${id}-3` })),
          tasks: filterPresent([
            ...parseSubdirectoryPaths(root).map((path) => ({ step: "directory", path, ownHash })),
            photos.length > 0 && { step: "dates", path, checksum: computeChecksum(ids) },
            // A photo that was listed without its audience is read again by every sync.
            ...photos.map(({ id, access }) =>
              access
                ? { step: "caption", id, ownHash }
                : { step: "audience", id, ownHash, listedAt: Date.now() },
            ),
          ]),
        };
      },
    },

    allDirectories: {
      stage: "photos",
      collections: ["photos"],
      parse: (_response, _task, _context, { photos }) => ({
        observations: [],
        tasks: Object.entries(photos).map(([ownHash, ids]) => ({
          step: "posts",
          page: 1,
          ownHash,
          checksum: computeChecksum(ids),
        })),
      }),
    },

    dates: {
      stage: "audiences",
      createRequest: ({ path }) => ({ url: path, method: "PROPFIND", headers: { Depth: "1" } }),
      parse: ({ text }) => ({ observations: [{ photos: parseFileDates(text), known_only: true }] }),
    },

    audience: { ...photoPageStep, stage: "audiences" },
    // One heavy page for each photo, and few have a caption or tags, so the images come first.
    caption: { ...photoPageStep, stage: "profiles" },

    // The words of the posts that embed a photo. A page without scripts has them in `noscript`.
    posts: {
      stage: "audiences",
      createRequest: ({ page }, { user }) => ({ url: `/channel/${user}?search=zmg&page=${page}` }),
      parse({ text }, { page, ownHash }, context) {
        const root = parseTaskPage(text, ownHash, context);
        const itemCount = queryElements(".thread-wrapper", root).length;
        return {
          observations: [{ photos: parsePostedPhotos(root, context), known_only: true }],
          next: itemCount ? { page: page + 1 } : undefined,
        };
      },
    },

    connections: {
      stage: "mutuals",
      createRequest: ({ nickname, page }) => ({ url: `/viewconnections/${nickname}?aj=1&page=${page}` }),
      parse({ text }, { friendId = "", page }, context) {
        // A full page is the answer for hidden connections, which are unknown and not empty.
        if (isFullPage(text)) {
          parseOwnPage(text, context);
          return { observations: [] };
        }
        const root = parseHtml(text);
        const mutuals = parseConnectionHashes(root);
        if (!mutuals.length) requireElement("#content-complete", root);
        return {
          observations: [{ friends: [{ id: friendId, mutuals }], known_only: true }],
          next: mutuals.length >= CONNECTIONS_PER_PAGE ? { page: page + 1 } : undefined,
        };
      },
    },

    profile: {
      stage: "profiles",
      createRequest: ({ nickname }) => ({ url: `/profile/${nickname}` }),
      parse({ text }, { friendId = "" }, context) {
        const friend = { id: friendId, ...parseProfileFields(parseOwnPage(text, context)) };
        return { observations: [{ friends: [friend], known_only: true }] };
      },
    },
  },
};
