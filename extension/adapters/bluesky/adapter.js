// Bluesky. A person's id is their DID, and a list's or a post's is its URI. Everything here is public.

import { cacheProfiles } from "../profile-cache.js";
import { isSuccessStatus, queryElement, requireArray, requireValue } from "../read.js";
import { findPhotoTrigger, isKnownPick } from "./composer.js";
import {
  parseGraphWrite,
  parseKnownFollowers,
  parseListItems,
  parseLists,
  parseMemberships,
  parseProfiles,
} from "./graph.js";
import { updateGroupMembers } from "./lists.js";
import { parsePostViews, parsePostWrites, updatePhotoAudience } from "./posts.js";
import { getUserId } from "./session.js";
import { sync } from "./sync.js";

/** @import { PageObservation } from "../adapter.js" */
/** @import { BlueskyContext } from "./state.js" */
/** @typedef {{uri: string, collection: string, record?: any}} Write Without a record, it is a deletion. */

/**
 * Returns the observations in a `request` that creates, changes or deletes records in the user's repository.
 * @param {any} request
 * @param {any} response
 * @param {BlueskyContext} context
 * @returns {PageObservation[]}
 */
function parseRepositoryWrites(request, response, context) {
  if (requireValue(request.repo, "repo") !== context.user) return [];
  /** @type {Write[]} */
  const writes = requireArray(request.writes ?? [request], "writes").map(
    ({ collection, rkey, record, value }, index) => ({
      uri: rkey
        ? `at://${context.user}/${collection}/${rkey}`
        : requireValue((response.results?.[index] ?? response).uri, "record's uri"),
      collection,
      record: record ?? value,
    }),
  );
  return [
    ...writes.flatMap((write) => parseGraphWrite(write, context)),
    ...parsePostWrites(writes, Boolean(request.writes)),
  ];
}

/** @type {import("./state.js").BlueskyAdapter} */
export const bluesky = {
  name: "bluesky",
  title: "Bluesky",
  capabilities: {
    operations: ["comment"],
    allow: ["public", "friends", "group"],
    deny: [],
    friends_name: "People you follow",
  },
  // Matched by path alone, since each account has its own server.
  requests:
    /\/xrpc\/(app\.bsky\.(actor\.getProfiles?|graph\.get(Follows|KnownFollowers|Lists?|ListsWithMembership)|feed\.get(AuthorFeed|Posts)|unspecced\.getPostThreadV2)|com\.atproto\.repo\.(createRecord|putRecord|deleteRecord|applyWrites))\b/,

  matchesPage: () =>
    location.hostname === "bsky.app" || Boolean(queryElement("meta[name=generator][content=bskyweb]")),

  getUserId,

  parseResponse({ url, status, body, responseBody }, context) {
    if (!isSuccessStatus(status)) return [];
    const { pathname, searchParams: parameters } = new URL(url);
    const method = pathname.replace(/.*\./, "");
    if (method === "getAuthorFeed" && parameters.get("actor") !== context.user) return [];
    const data = JSON.parse(responseBody || "{}");
    switch (method) {
      case "getProfile":
        return parseProfiles([data], context);
      case "getProfiles":
        return parseProfiles(data.profiles, context);
      // Any actor's list is usable: each profile says whether the user follows it.
      case "getFollows":
        return parseProfiles(data.follows, context);
      case "getKnownFollowers":
        return [{ friends: cacheProfiles(context, [parseKnownFollowers(data)]), known_only: true }];
      case "getLists": {
        const observations = parseLists(data.lists, context);
        const isComplete =
          parameters.get("actor") === context.user &&
          !data.cursor &&
          !parameters.has("cursor") &&
          !parameters.has("purposes");
        return isComplete ? [{ groups: [], ...observations[0], all_groups: true }] : observations;
      }
      case "getList":
        return parseListItems(data, !parameters.has("cursor"), context);
      case "getListsWithMembership":
        return parseMemberships(data, context);
      case "getAuthorFeed":
        return parsePostViews(
          requireArray(data.feed, "feed").map(({ post }) => post),
          context,
        );
      case "getPosts":
        return parsePostViews(data.posts, context);
      case "getPostThreadV2":
        return parsePostViews(
          requireArray(data.thread, "thread").flatMap(({ value }) => value.post ?? []),
          context,
        );
      default:
        return parseRepositoryWrites(JSON.parse(body), data, context);
    }
  },

  findPhotoTrigger,
  isKnownPick,
  updateGroupMembers,
  arrangeBatchSize: 25,
  groupNote: "blueskyListsPublic",
  updatePhotoAudience,
  sync,
  // Writes are limited to 5,000 points an hour and 35,000 a day, and cost up to 3 each.
  rateLimits: [
    { requestCount: 3000, windowMs: 300_000 },
    { requestCount: 1666, windowMs: 3_600_000, pattern: /^POST / },
    { requestCount: 11_666, windowMs: 86_400_000, pattern: /^POST / },
  ],
  // The page does not show its version.
  testedVersion: "1.140.0",
};
