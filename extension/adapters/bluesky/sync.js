// The requests that read a whole Bluesky account.

import { findObjectsWithKey, requireArray, requireValue } from "../read.js";
import { parseKnownFollowers, parseOwnLists, parseProfile } from "./graph.js";
import { parsePostViews } from "./posts.js";
import { createXrpcRequest, PAGE_SIZE } from "./session.js";

/** @import { SyncDescription, SyncPage, SyncStep, SyncTask } from "../sync.js" */
/** @import { BlueskyContext } from "./state.js" */

/**
 * Builds the step for a query that is paged by cursor. Blocked and deleted accounts are left out of a page, so
 * only a missing cursor ends the listing.
 * @param {SyncStep["stage"]} stage
 * @param {string} method Below `app.bsky`.
 * @param {string} itemsKey The response's array.
 * @param {(task: SyncTask, context: BlueskyContext) => Record<string, string>} getParameters
 * @param {(items: any[], response: any, context: BlueskyContext) => SyncPage} parseItems
 * @returns {SyncStep<BlueskyContext>}
 */
const createPagedStep = (stage, method, itemsKey, getParameters, parseItems) => ({
  stage,
  createRequest: (task, context) =>
    createXrpcRequest(context.user, `app.bsky.${method}`, {
      ...getParameters(task, context),
      limit: PAGE_SIZE,
      cursor: task.cursor,
    }),
  parse({ text }, _, context) {
    const response = JSON.parse(text);
    const items = requireArray(response[itemsKey], itemsKey);
    const next = response.cursor ? { cursor: response.cursor } : undefined;
    return { ...parseItems(items, response, context), itemCount: items.length, next };
  },
});

/** @param {{id: string}} friend */
const createMutualsTask = ({ id }) => ({ step: "mutuals", friendId: id });

/**
 * Returns the URL of the first image of the user's `post` record. The image CDN does not allow CORS, so it is
 * the original on the user's own server.
 * @param {any} post
 * @param {BlueskyContext} context
 */
function getImageUrl(post, { user }) {
  const [{ image }] = findObjectsWithKey(post.embed, "image");
  // Records from before 2023 have `cid`.
  const cid = requireValue(image.ref?.$link ?? image.cid, "image's cid");
  return createXrpcRequest(user, "com.atproto.sync.getBlob", { did: user, cid }).url;
}

/** @type {SyncDescription<BlueskyContext>} */
export const sync = {
  initialTasks: [{ step: "follows" }, { step: "lists" }, { step: "posts" }],

  getFriendTasks: (friend) => [{ step: "profile", friendId: friend.id }, createMutualsTask(friend)],

  // The app renews the token with its next request. Without this error, status 400 would skip a detail.
  checkResponse({ status, text }) {
    if (status === 400 && text.includes('"ExpiredToken"')) throw new Error("The access token has expired.");
  },

  steps: {
    follows: createPagedStep(
      "friends",
      "graph.getFollows",
      "follows",
      (_, { user }) => ({ actor: user }),
      (profiles) => {
        const friends = profiles.map(parseProfile);
        return { observations: [{ friends }], tasks: friends.map(createMutualsTask) };
      },
    ),

    lists: createPagedStep(
      "friends",
      "graph.getLists",
      "lists",
      (_, { user }) => ({ actor: user }),
      (lists, _, context) => {
        const groups = parseOwnLists(lists, context);
        return { observations: [{ groups }], tasks: groups.map(({ id }) => ({ step: "members", list: id })) };
      },
    ),

    members: createPagedStep(
      "friends",
      "graph.getList",
      "items",
      ({ list }) => ({ list }),
      (items, { list }, context) => {
        const friends = items
          .map(({ subject }) => parseProfile(requireValue(subject, "item's subject")))
          .filter(({ id }) => id !== context.user);
        const members = friends.map(({ id }) => id);
        const groups = parseOwnLists([list], context).map((group) => ({ ...group, members }));
        return { observations: [{ friends, groups }], tasks: friends.map(createMutualsTask) };
      },
    ),

    posts: createPagedStep(
      "photos",
      "feed.getAuthorFeed",
      "feed",
      (_, { user }) => ({ actor: user, filter: "posts_with_media" }),
      (feed, _, context) => {
        const records = new Map(feed.map(({ post }) => [post?.uri, post?.record]));
        const observations = parsePostViews(
          feed.map(({ post }) => post),
          context,
        );
        const thumbnails = (observations[0]?.photos ?? []).map(({ id }) => ({
          photoId: id,
          url: getImageUrl(records.get(id), context),
        }));
        return { observations, thumbnails };
      },
    ),

    mutuals: createPagedStep(
      "mutuals",
      "graph.getKnownFollowers",
      "followers",
      ({ friendId }) => ({ actor: String(friendId) }),
      (_, response) => ({ observations: [{ friends: [parseKnownFollowers(response)], known_only: true }] }),
    ),

    profile: {
      stage: "profiles",
      createRequest: ({ friendId }, { user }) =>
        createXrpcRequest(user, "app.bsky.actor.getProfile", { actor: friendId }),
      parse: ({ text }) => ({
        observations: [{ friends: [parseProfile(JSON.parse(text))], known_only: true }],
      }),
    },
  },
};
