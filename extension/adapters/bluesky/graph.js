// The user's follows and lists on Bluesky.

import { cacheProfiles, getCachedProfile, openGroupSuggestion } from "../profile-cache.js";
import {
  describeRelation,
  requireArray,
  requireId,
  requireValue,
  toAttributes,
  toOptionalText,
} from "../read.js";
import { CURATION_LIST_PURPOSE, LIST_COLLECTION, LIST_ITEM_COLLECTION, updateGroupMembers } from "./lists.js";

/** @import { Friend } from "schema" */
/** @import { PageObservation } from "../adapter.js" */
/** @import { BlueskyContext } from "./state.js" */

/**
 * Converts a `profile` view of the API to a friend.
 * @param {any} profile
 * @returns {Friend}
 */
export function parseProfile({ did, handle, displayName, description, pronouns, website, viewer }) {
  return {
    id: requireId(did, "profile's did"),
    name: toOptionalText(displayName),
    bio: toOptionalText(description),
    url: toOptionalText(handle) && `${location.origin}/profile/${handle}`,
    attributes: toAttributes({
      relation: describeRelation(viewer?.following, viewer?.followedBy),
      pronouns: [toOptionalText(pronouns)],
      website: [toOptionalText(website)],
    }),
    mutuals: viewer?.knownFollowers?.followers?.map((/** @type {any} */ follower) =>
      requireId(follower.did, "follower's did"),
    ),
  };
}

/**
 * Returns the subject of a `getKnownFollowers` response, with those followers as mutual friends.
 * @param {any} response
 * @returns {Friend}
 */
export const parseKnownFollowers = ({ subject, followers }) => ({
  id: requireId(subject?.did, "subject's did"),
  mutuals: requireArray(followers, "followers").map((follower) => parseProfile(follower).id),
});

/**
 * Returns the person and list of each of the user's records, by URI, since a deletion has only the URI.
 * @param {BlueskyContext} context
 * @returns {Map<string, {person?: string, list?: string}>}
 */
function getRecordIndex(context) {
  context.documentState.records ??= new Map();
  return context.documentState.records;
}

/**
 * Caches `profiles`, and returns those that the user follows as friends.
 * @param {unknown} profiles
 * @param {BlueskyContext} context
 * @returns {PageObservation[]}
 */
export function parseProfiles(profiles, context) {
  const profileList = requireArray(profiles, "profiles");
  cacheProfiles(context, profileList.map(parseProfile));
  const followed = profileList.filter(({ viewer }) => viewer?.following?.startsWith(`at://${context.user}/`));
  for (const { did, viewer } of followed) getRecordIndex(context).set(viewer.following, { person: did });
  return followed.length
    ? [{ friends: followed.map((profile) => ({ ...parseProfile(profile), gone: false })) }]
    : [];
}

/**
 * Indexes the user's own curation lists in `lists`, and returns them as groups.
 * @param {unknown} lists
 * @param {BlueskyContext} context
 */
export function parseOwnLists(lists, context) {
  const ownLists = requireArray(lists, "lists").filter(
    ({ purpose, creator }) =>
      requireValue(purpose, "list's purpose") === CURATION_LIST_PURPOSE &&
      requireValue(creator?.did, "list's creator") === context.user,
  );
  for (const { uri } of ownLists) getRecordIndex(context).set(uri, { list: uri });
  return ownLists.map(({ uri, name }) => ({ id: requireId(uri, "list's uri"), name: toOptionalText(name) }));
}

/**
 * Returns an observation of the user's own curation lists in `lists`.
 * @param {unknown} lists
 * @param {BlueskyContext} context
 * @returns {PageObservation[]}
 */
export function parseLists(lists, context) {
  const groups = parseOwnLists(lists, context);
  return groups.length ? [{ groups }] : [];
}

/**
 * Returns the members in one page of a list, if it is the user's. Only a first page can be complete.
 * @param {any} response
 * @param {boolean} isFirstPage
 * @param {BlueskyContext} context
 * @returns {PageObservation[]}
 */
export function parseListItems({ list, items }, isFirstPage, context) {
  const [group] = parseOwnLists([requireValue(list, "list")], context);
  if (!group) return [];
  const rows = requireArray(items, "list's items");
  const friends = cacheProfiles(
    context,
    rows.map(({ subject }) => parseProfile(requireValue(subject, "item's subject"))),
  );
  for (const { uri, subject } of rows)
    getRecordIndex(context).set(uri, { person: subject.did, list: group.id });
  const complete = isFirstPage && rows.length === list.listItemCount;
  return [{ friends, groups: [{ ...group, members: friends.map(({ id }) => id), complete }] }];
}

/**
 * Returns the lists and memberships in a `getListsWithMembership` response.
 * @param {any} response
 * @param {BlueskyContext} context
 * @returns {PageObservation[]}
 */
export const parseMemberships = ({ listsWithMembership }, context) =>
  requireArray(listsWithMembership, "listsWithMembership").flatMap(({ list, listItem }) =>
    listItem ? parseListItems({ list, items: [listItem] }, false, context) : parseLists([list], context),
  );

/**
 * Returns the follow, list or membership that `write` changes. A new follow opens the group suggestion.
 * @param {import("./adapter.js").Write} write
 * @param {BlueskyContext} context
 * @returns {PageObservation[]}
 */
export function parseGraphWrite({ uri, collection, record }, context) {
  if (!record) {
    const { person, list } = getRecordIndex(context).get(uri) ?? {};
    getRecordIndex(context).delete(uri);
    if (list) return [{ groups: [person ? { id: list, removed: [person] } : { id: list, gone: true }] }];
    return person ? [{ friends: [{ id: person, gone: true }], known_only: true }] : [];
  }
  if (collection === LIST_COLLECTION)
    return parseLists([{ ...record, uri, creator: { did: context.user } }], context);
  const isFollow = collection === "app.bsky.graph.follow";
  // The index contains only lists that are known to be curation lists.
  if (!isFollow && !(collection === LIST_ITEM_COLLECTION && getRecordIndex(context).has(record.list)))
    return [];
  const id = requireId(record.subject, "record's subject");
  const friend = getCachedProfile(context, id) ?? { id };
  getRecordIndex(context).set(uri, { person: id, list: record.list });
  if (!isFollow) return [{ friends: [friend], groups: [{ id: record.list, members: [id] }] }];
  openGroupSuggestion(context, friend, { updateGroupMembers, note: "blueskyListsPublic" });
  return [{ friends: [{ ...friend, gone: false }] }];
}
