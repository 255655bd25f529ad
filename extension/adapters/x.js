// X. Ids are the site's numeric ids, as strings. Not verified against the live site: see docs/sites.md.

import { cacheProfiles, getCachedProfile, openGroupSuggestion } from "./profile-cache.js";
import {
  describeRelation,
  findObjectsWithKey,
  getCookie,
  requireArray,
  requireId,
  requireValue,
  toAttributes,
  toOptionalText,
} from "./read.js";

/** @import { Friend } from "schema" */
/** @import { AdapterContext, PageObservation } from "./adapter.js" */
/** @typedef {{ownListIds: Set<string>}} DocumentState */
/** @typedef {AdapterContext<DocumentState>} XContext */

/**
 * Converts a user object to a friend. The API has moved these fields out of `legacy` one by one, so both
 * locations are read.
 * @param {any} user
 * @returns {Friend}
 */
function parseUser({
  rest_id,
  core,
  legacy,
  location: userLocation,
  profile_bio,
  relationship_perspectives,
}) {
  const { following, followed_by } = relationship_perspectives ?? legacy ?? {};
  const handle = toOptionalText(core?.screen_name ?? legacy?.screen_name);
  return {
    id: requireId(rest_id, "user's rest_id"),
    name: toOptionalText(core?.name ?? legacy?.name),
    bio: toOptionalText(profile_bio?.description ?? legacy?.description),
    url: handle && `${location.origin}/${handle}`,
    follower: typeof followed_by === "boolean" ? followed_by : undefined,
    attributes: toAttributes({
      city: [toOptionalText(userLocation?.location ?? legacy?.location)],
      relation: describeRelation(following, followed_by),
    }),
  };
}

/**
 * Caches and returns the users in `timeline`. The site may truncate it at about 50, so it is never treated as
 * complete.
 * @param {any} timeline
 * @param {XContext} context
 */
function parseUserTimeline(timeline, context) {
  const users = requireArray(timeline?.timeline?.instructions, "timeline's instructions")
    .filter(({ type }) => type === "TimelineAddEntries")
    .flatMap(({ entries }) => requireArray(entries, "timeline's entries"))
    .filter(({ content }) => content?.itemContent)
    .map(({ content }) => requireValue(content.itemContent.user_results, "entry's user_results").result)
    .filter((user) => user && user.__typename !== "UserUnavailable");
  return cacheProfiles(context, users.map(parseUser));
}

/**
 * Returns the lists in `data` that the user owns, and records their ids. The same pages show other people's
 * lists.
 * @param {any} data
 * @param {XContext} context
 */
function parseOwnLists(data, context) {
  const groups = findObjectsWithKey(data, "member_count")
    .filter((list) => requireValue(list.user_results?.result?.rest_id, "list's owner") === context.user)
    .map(({ id_str, name }) => ({ id: requireId(id_str, "list's id_str"), name: toOptionalText(name) }));
  context.documentState.ownListIds = new Set([
    ...(context.documentState.ownListIds ?? []),
    ...groups.map(({ id }) => id),
  ]);
  return groups;
}

/**
 * Opens the group suggestion for `user`, who was just followed, and returns them as a friend.
 * @param {any} user In the format of API 1.1.
 * @param {XContext} context
 * @returns {PageObservation[]}
 */
function handleFollow(user, context) {
  const [{ id }] = cacheProfiles(context, [parseUser({ rest_id: user.id_str, legacy: user })]);
  const friend = getCachedProfile(context, id) ?? { id };
  openGroupSuggestion(context, friend, { note: "xListsPublic" });
  // A protected account has not approved the request yet.
  return user.protected ? [] : [{ friends: [{ ...friend, gone: false }] }];
}

/** @type {import("./adapter.js").Adapter<DocumentState>} */
export const x = {
  name: "x",
  title: "X",
  capabilities: {
    operations: ["view"],
    allow: ["public"],
    deny: [],
    mixes: false,
    only_me: false,
    friends_name: "Followers",
  },
  requests:
    /\/i\/api\/(1\.1\/friendships\/create\.json|graphql\/[^/]+\/(Following|Followers|FollowersYouKnow|UserByScreenName|ListsManagementPageTimeline|ListOwnerships|ListByRestId|ListMembers|ListAddMember|ListRemoveMember|DeleteList))(\?|$)/,

  matchesPage: () => location.hostname === "x.com",

  getUserId: () => getCookie("twid")?.match(/^u%3D(\d+)/)?.[1],

  parseResponse({ url, status, body, responseBody }, context) {
    if (status !== 200) return [];
    const { pathname, searchParams } = new URL(url);
    const operation = pathname.replace(/.*\//, "");
    const response = JSON.parse(responseBody);
    if (operation === "create.json") return handleFollow(response, context);
    // Errors also have status 200.
    const { data, errors } = response;
    if (errors && !Object.keys(data ?? {}).length) return [];
    const variables = searchParams.get("variables") ?? JSON.parse(body).variables;
    const { userId, listId } = typeof variables === "string" ? JSON.parse(variables) : variables;

    switch (operation) {
      case "Following":
      case "Followers": {
        const friends = parseUserTimeline(data?.user?.result?.timeline, context);
        if (userId !== context.user) return [];
        return [
          {
            friends:
              operation === "Followers" ? friends.map((friend) => ({ ...friend, follower: true })) : friends,
          },
        ];
      }
      case "FollowersYouKnow": {
        const mutuals = parseUserTimeline(data?.user?.result?.timeline, context).map(({ id }) => id);
        return [
          {
            friends: cacheProfiles(context, [{ id: requireId(userId, "userId"), mutuals }]),
            known_only: true,
          },
        ];
      }
      case "UserByScreenName":
        return [
          {
            friends: cacheProfiles(context, findObjectsWithKey(data, "rest_id").map(parseUser)),
            known_only: true,
          },
        ];
      case "ListMembers": {
        const friends = parseUserTimeline(data?.list?.members_timeline, context);
        if (!context.documentState.ownListIds?.has(listId)) return [];
        return [{ friends, groups: [{ id: listId, members: friends.map(({ id }) => id) }] }];
      }
      case "DeleteList":
        return errors || !context.documentState.ownListIds?.has(listId)
          ? []
          : [{ groups: [{ id: listId, gone: true }] }];
      case "ListAddMember":
      case "ListRemoveMember": {
        const id = requireId(userId, "userId");
        const groups = errors ? [] : parseOwnLists(data, context);
        if (operation === "ListRemoveMember")
          return [{ groups: groups.map((group) => ({ ...group, removed: [id] })) }];
        return groups.map((group) => ({
          friends: [getCachedProfile(context, id) ?? { id }],
          groups: [{ ...group, members: [id] }],
        }));
      }
      default:
        return [{ groups: parseOwnLists(data, context) }];
    }
  },
};
