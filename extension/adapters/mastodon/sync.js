// The requests that read a whole Mastodon account.

import { describeRelation, requireArray, requireId } from "../read.js";
import { findIdWithPrefix } from "../write.js";
import { parseAccount, parseMoveTargets } from "./accounts.js";
import { getAuthorizationHeaders, getOwnAccount } from "./initial-state.js";
import { parseListMembers, parseLists } from "./lists.js";
import { findFirstImage, parsePosts } from "./posts.js";

/** @import { SyncDescription, SyncResponse, SyncStep, SyncTask } from "../sync.js" */
/** @import { MastodonContext } from "./state.js" */

/** How many friends one request for mutual friends names. Its response has a full profile for each mutual. */
const MUTUALS_BATCH_SIZE = 20;

/** @param {string} path Follows the API version. */
const createApiRequest = (path) => ({ url: `/api/v1/${path}`, headers: getAuthorizationHeaders() });

/**
 * @param {string} path Follows the user's account in the URL, and has a query.
 * @param {SyncTask} task
 */
const createPageRequest = (path, { maxId }) =>
  createApiRequest(
    `accounts/${getOwnAccount()?.id}/${path}${maxId ? `&max_id=${encodeURIComponent(maxId)}` : ""}`,
  );

/**
 * Returns the items of a listing's page, and the fields of `SyncPage` that describe its paging. Only the
 * cursor of the next URL is used, so that the token is never sent to a host that a header names.
 * @param {SyncResponse} response
 */
function parseListing({ text, url, nextUrl }) {
  const items = requireArray(JSON.parse(text), "a page of a listing");
  const next = nextUrl && { maxId: requireId(new URL(nextUrl, url).searchParams.get("max_id"), "max_id") };
  return { items, paging: { itemCount: items.length, next: next || undefined } };
}

/**
 * @param {"following" | "followers"} direction
 * @returns {SyncStep<MastodonContext>}
 */
const createFriendsStep = (direction) => ({
  stage: "friends",
  createRequest: (task) => createPageRequest(`${direction}?limit=80`, task),
  parse(response) {
    const { items, paging } = parseListing(response);
    const friends = items.map(parseAccount);
    return {
      ...paging,
      observations: [{ friends }],
      collections: {
        directions: Object.fromEntries(friends.map(({ id }) => [id, [direction]])),
        moves: Object.fromEntries(
          parseMoveTargets(items).map(({ id, moved_from }) => [id, [String(moved_from)]]),
        ),
        accountIds: Object.fromEntries(friends.map(({ id }, index) => [id, [items[index].id]])),
      },
    };
  },
});

/** @type {SyncDescription<MastodonContext>} */
export const sync = {
  initialTasks: ["following", "lists", "followers", "relations", "posts"].map((step) => ({ step })),

  steps: {
    following: createFriendsStep("following"),
    followers: createFriendsStep("followers"),

    relations: {
      stage: "friends",
      collections: ["directions", "moves", "accountIds"],
      parse(_response, _task, _context, { directions, moves, accountIds }) {
        const friends = Object.entries(directions).map(([id, values]) => {
          const follower = values.includes("followers");
          const relation = describeRelation(values.includes("following"), follower);
          return { id, follower, attributes: { relation }, moved_from: moves[id]?.[0] };
        });
        // Sorted, so that the next sync has the same batches, and skips those before its first changed friend.
        const sortedIds = Object.values(accountIds).flat().toSorted();
        const batches = Map.groupBy(sortedIds, (_, index) => Math.floor(index / MUTUALS_BATCH_SIZE));
        return {
          observations: [{ friends, known_only: true }],
          tasks: Array.from(batches.values(), (ids) => ({ step: "mutuals", ids })),
        };
      },
    },

    lists: {
      stage: "friends",
      createRequest: () => createApiRequest("lists"),
      parse({ text }) {
        const groups = parseLists(JSON.parse(text));
        return {
          observations: [{ groups }],
          itemCount: groups.length,
          tasks: groups.map(({ id }) => ({ step: "members", listId: id })),
        };
      },
    },

    members: {
      stage: "friends",
      createRequest: ({ listId }) => createApiRequest(`lists/${listId}/accounts?limit=0`),
      parse({ text }, { listId }) {
        const accounts = JSON.parse(text);
        return {
          observations: [parseListMembers({ id: listId }, accounts, true)],
          itemCount: accounts.length,
        };
      },
    },

    posts: {
      stage: "photos",
      createRequest: (task) => createPageRequest("statuses?only_media=true&limit=40", task),
      parse(response, _task, context) {
        const { items, paging } = parseListing(response);
        const thumbnails = items.flatMap((status) => {
          const url = findFirstImage(status)?.preview_url;
          return url ? { photoId: status.id, url } : [];
        });
        return { ...paging, observations: parsePosts(items, context), thumbnails };
      },
    },

    mutuals: {
      stage: "mutuals",
      createRequest: ({ ids }) =>
        createApiRequest(
          `accounts/familiar_followers?${new URLSearchParams(ids.map((/** @type {string} */ id) => ["id[]", id]))}`,
        ),
      parse({ text }) {
        const friends = requireArray(JSON.parse(text), "familiar followers").map(({ id, accounts }) => ({
          id: `id:${requireId(id, "account's id")}`,
          mutuals: requireArray(accounts, "a list of accounts").map((account) => parseAccount(account).id),
        }));
        return { observations: [{ friends, known_only: true }] };
      },
    },

    profile: {
      stage: "profiles",
      createRequest: ({ accountId }) => createApiRequest(`accounts/${accountId}`),
      parse: ({ text }) => ({
        observations: [{ friends: [parseAccount(JSON.parse(text))], known_only: true }],
      }),
    },
  },

  getFriendTasks({ id, aliases = [] }) {
    const accountId = findIdWithPrefix({ id, aliases }, "id:");
    if (!accountId) return [];
    // An account from a streamed post is known by its numeric id alone.
    const profileTasks = aliases.length ? [] : [{ step: "profile", friendId: id, accountId }];
    return [...profileTasks, { step: "mutuals", friendId: id, ids: [accountId] }];
  },
};
