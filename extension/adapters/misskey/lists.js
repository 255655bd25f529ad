// Misskey's lists. The items of its menu have no list ids, so lists are changed through the API.

import { cacheProfiles, getCachedProfile } from "../profile-cache.js";
import { requireArray, requireId, toOptionalText } from "../read.js";
import { findIdWithPrefix, findOrCreateGroup } from "../write.js";
import { callApi, PAGE_SIZE } from "./session.js";
import { parseUser, toAlias } from "./users.js";

/** @import { GroupUpdate, PageObservation, RecordReference } from "../adapter.js" */
/** @import { MisskeyContext } from "./state.js" */

/** The server's limit of `users/lists/push`. A role's `rateLimitFactor` divides the count. */
export const PUSH_LIMIT = { requestCount: 30, windowMs: 3_600_000, pattern: /\/api\/users\/lists\/push$/ };

/**
 * Converts a `list` object to a group, whose members are aliases.
 * @param {any} list
 */
export const parseList = ({ id, name, userIds }) => ({
  id: requireId(id, "list's id"),
  name: toOptionalText(name),
  members: requireArray(userIds, "list's userIds").map(toAlias),
  complete: true,
});

/**
 * Returns the observations in a successful request about lists.
 * @param {string} action The endpoint after `users/lists/`.
 * @param {any} parameters The request's body.
 * @param {any} result The response's body.
 * @param {MisskeyContext} context
 * @returns {PageObservation[]}
 */
export function parseListResponse(action, { listId: id, userId, forPublic }, result, context) {
  // With `forPublic`, or a `userId` for `list`, the server returns anyone's public lists.
  if (forPublic) return [];
  switch (action) {
    case "list":
      return userId ? [] : [{ groups: requireArray(result, "lists").map(parseList), all_groups: true }];
    case "show":
    case "create":
    case "create-from-public":
    case "update":
      return [{ groups: [parseList(result)] }];
    case "get-memberships": {
      const users = requireArray(result, "memberships").map((row) => parseUser(row.user));
      const friends = cacheProfiles(context, users);
      return [{ friends, groups: [{ id, members: friends.map((friend) => friend.id) }] }];
    }
    case "push": {
      const friend = getCachedProfile(context, toAlias(userId)) ?? { id: toAlias(userId) };
      return [{ friends: [{ ...friend, gone: false }], groups: [{ id, members: [friend.id] }] }];
    }
    case "pull":
      return [{ groups: [{ id, removed: [toAlias(userId)] }] }];
    case "delete":
      return [{ groups: [{ id, gone: true }] }];
    default:
      return [];
  }
}

/**
 * Returns the user's lists as groups.
 * @param {MisskeyContext} context
 */
export const fetchLists = async (context) =>
  requireArray(await callApi("users/lists/list", {}, context), "lists").map(parseList);

/**
 * Returns the profiles of the users with `aliases`. The server omits suspended users.
 * @param {string[]} aliases
 * @param {MisskeyContext} context
 */
export async function fetchProfiles(aliases, context) {
  const userIds = [...new Set(aliases)].map((alias) => alias.slice("id:".length));
  const profiles = [];
  while (userIds.length) {
    const users = await callApi("users/show", { userIds: userIds.splice(0, PAGE_SIZE) }, context);
    profiles.push(...requireArray(users, "users").map(parseUser));
  }
  return profiles;
}

/**
 * Returns the API's id of each of `people`, by lookup for those who were imported and have only an address.
 * @param {RecordReference[]} people
 * @param {MisskeyContext} context
 */
async function resolveUserIds(people, context) {
  const userIds = [];
  for (const person of people) {
    const [username, host] = person.id.split("@");
    const parameters = { username, host: host === location.host ? null : host };
    const userId = findIdWithPrefix(person, "id:") ?? (await callApi("users/show", parameters, context)).id;
    userIds.push(requireId(userId, "user's id"));
  }
  return userIds;
}

/**
 * Applies `update` through the API, and returns the list's members afterwards.
 * @param {GroupUpdate} update
 * @param {MisskeyContext} context
 * @returns {Promise<PageObservation[]>}
 */
export async function updateGroupMembers({ group, join, leave }, context) {
  const [joiningIds, leavingIds] = [
    await resolveUserIds(join, context),
    await resolveUserIds(leave, context),
  ];
  const { id: listId, members } = await findOrCreateGroup(group, await fetchLists(context), async (name) =>
    parseList(await callApi("users/lists/create", { name }, context)),
  );
  // Adding an existing member is an error on the site.
  for (const userId of joiningIds.filter((id) => !members.includes(toAlias(id))))
    await callApi("users/lists/push", { listId, userId }, context);
  for (const userId of leavingIds.filter((id) => members.includes(toAlias(id))))
    await callApi("users/lists/pull", { listId, userId }, context);
  const list = parseList(await callApi("users/lists/show", { listId }, context));
  return [{ friends: await fetchProfiles(list.members, context), groups: [list] }];
}
