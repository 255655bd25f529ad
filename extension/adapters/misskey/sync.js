// The requests that read a whole Misskey account.

import { requireArray, requireId } from "../read.js";
import { findIdWithPrefix } from "../write.js";
import { parseList } from "./lists.js";
import { parseNotes } from "./notes.js";
import { createApiRequest, PAGE_SIZE, requireOwnAccount } from "./session.js";
import { getFollowUsers, isContact, parseUser } from "./users.js";

/** @import { Friend } from "schema" */
/** @import { SyncDescription, SyncStep } from "../sync.js" */
/** @import { MisskeyContext } from "./state.js" */

// The server has no request for mutual friends, so they are found among a friend's latest follows. This
// bounds the requests for one friend. Chosen by judgement.
const MAX_MUTUALS_PAGES = 3;

/**
 * Returns the parameters of the page after `rows`. The server filters some rows after applying `limit`, so
 * only an empty page is the last.
 * @param {any[]} rows
 */
const getNextPage = (rows) => (rows.length ? { untilId: requireId(rows.at(-1).id, "row's id") } : undefined);

/** @param {Friend} friend */
const getUserId = ({ id, aliases = [] }) => findIdWithPrefix({ id, aliases }, "id:");

/** @param {Friend} friend */
const createMutualsTask = (friend) => ({
  step: "mutuals",
  friendId: friend.id,
  userId: getUserId(friend),
  page: 1,
});

/**
 * @param {string} endpoint `users/following` or `users/followers`.
 * @returns {SyncStep<MisskeyContext>}
 */
const createFollowsStep = (endpoint) => ({
  stage: "friends",
  createRequest: ({ untilId }, context) =>
    createApiRequest(endpoint, { userId: requireOwnAccount(context).id, limit: PAGE_SIZE, untilId }, context),
  parse({ text }) {
    const rows = JSON.parse(text);
    const friends = getFollowUsers(endpoint, rows).map(parseUser);
    const tasks = friends.map(createMutualsTask);
    return { observations: [{ friends }], itemCount: rows.length, next: getNextPage(rows), tasks };
  },
});

/** @type {SyncDescription<MisskeyContext>} */
export const sync = {
  initialTasks: [{ step: "following" }, { step: "followers" }, { step: "lists" }, { step: "notes" }],

  getFriendTasks: (friend) => [
    { step: "profile", friendId: friend.id, userId: getUserId(friend) },
    createMutualsTask(friend),
  ],

  steps: {
    following: createFollowsStep("users/following"),
    followers: createFollowsStep("users/followers"),

    lists: {
      stage: "friends",
      createRequest: (_, context) => createApiRequest("users/lists/list", {}, context),
      parse({ text }) {
        const lists = requireArray(JSON.parse(text), "lists");
        const userIds = [...new Set(lists.flatMap((list) => list.userIds))].toSorted();
        const tasks = [];
        // A member need not be followed, and is then in no other listing.
        while (userIds.length) tasks.push({ step: "members", userIds: userIds.splice(0, PAGE_SIZE) });
        return { observations: [{ groups: lists.map(parseList) }], itemCount: lists.length, tasks };
      },
    },

    members: {
      stage: "friends",
      createRequest: ({ userIds }, context) => createApiRequest("users/show", { userIds }, context),
      parse({ text }) {
        const friends = requireArray(JSON.parse(text), "users").map(parseUser);
        return { observations: [{ friends }], itemCount: friends.length };
      },
    },

    // With `withFiles`, the server omits replies to other people.
    notes: {
      stage: "photos",
      createRequest: ({ untilId }, context) => {
        const filters = { withReplies: true, withChannelNotes: true, withRenotes: false };
        const userId = requireOwnAccount(context).id;
        return createApiRequest("users/notes", { userId, ...filters, limit: PAGE_SIZE, untilId }, context);
      },
      parse({ text }) {
        const rows = JSON.parse(text);
        const notes = parseNotes(rows);
        return {
          observations: [{ photos: notes.map(({ photo }) => photo) }],
          itemCount: rows.length,
          next: getNextPage(rows),
          thumbnails: notes.flatMap(({ photo, thumbnailUrl: url }) =>
            url ? [{ photoId: photo.id, url }] : [],
          ),
        };
      },
    },

    mutuals: {
      stage: "mutuals",
      createRequest: ({ userId, untilId }, context) =>
        createApiRequest("users/following", { userId, limit: PAGE_SIZE, untilId }, context),
      parse({ text }, { friendId = "", page }) {
        const rows = JSON.parse(text);
        const contacts = getFollowUsers("users/following", rows).filter(isContact);
        const hasNextPage = rows.length === PAGE_SIZE && page < MAX_MUTUALS_PAGES;
        return {
          observations: [
            { friends: [{ id: friendId, mutuals: contacts.map((user) => parseUser(user).id) }] },
          ],
          next: hasNextPage ? { ...getNextPage(rows), page: page + 1 } : undefined,
        };
      },
    },

    profile: {
      stage: "profiles",
      createRequest: ({ userId }, context) => createApiRequest("users/show", { userId }, context),
      parse: ({ text }) => ({ observations: [{ friends: [parseUser(JSON.parse(text))] }] }),
    },
  },
};
