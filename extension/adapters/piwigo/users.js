// Piwigo's users and groups.

import {
  findInScripts,
  getText,
  queryElement,
  queryElements,
  requireArray,
  requireElement,
  requireId,
  requireValue,
  toAttributes,
  toOptionalText,
} from "../read.js";
import { findOrCreateGroup } from "../write.js";
import { callApi, PAGE_SIZE } from "./api.js";
import { getUsername } from "./forms.js";

/** @import { GroupUpdate, PageObservation } from "../adapter.js" */
/** @import { PiwigoContext } from "./state.js" */

/**
 * Returns the id and groups of the guest user, who stands for every anonymous visitor.
 * @param {PiwigoContext} context
 * @returns {{id: string, groups: string[]}}
 */
export const getGuest = (context) => context.tabState.guest ?? { id: "2", groups: [] };

/** Returns every group on the users page and the groups page, and undefined on other pages. */
export function parseGroupsOnPage() {
  if (queryElement("#group-template")) {
    return queryElements(".GroupContainer[data-id]:not(#group-template)").map((tile) => ({
      id: requireValue(tile.dataset.id, "group's data-id"),
      name: getText(requireElement("#group_name", tile)),
      automatic: tile.dataset.default === "1",
    }));
  }
  if (!queryElement("#AddUser")) return undefined;
  const [ids, names] = [/groups_arr_id = (\[.*\]);/, /groups_arr_name = (\[.*\]);/].map((pattern) =>
    JSON.parse(requireValue(findInScripts(pattern), "groups_arr").replaceAll("\\'", "'")),
  );
  return requireArray(ids, "groups_arr").map((id, index) => ({
    id: requireId(id, "group's id"),
    name: toOptionalText(names[index]),
  }));
}

/**
 * Returns the friends and memberships in `users`, without the guest and the user. A row that has `groups`
 * lists all of that user's groups.
 * @param {unknown} users
 * @param {PiwigoContext} context
 */
export function parseUsers(users, context) {
  const guestId = findInScripts(/\bguest_id = (\d+);/) ?? getGuest(context).id;
  const allUsers = requireArray(users, "users").map((row) => ({
    ...row,
    id: requireId(row.id, "user's id"),
    groups: row.groups && requireArray(row.groups, "user's groups").map(String),
  }));
  const guestUser = allUsers.find(({ id, groups }) => id === guestId && groups);
  if (guestUser) context.updateTabState({ guest: { id: guestId, groups: guestUser.groups } });

  const userRows = allUsers.filter((row) => row.id !== guestId && row.username !== getUsername());
  const friends = userRows.map(({ id, username: name, email, status, level }) => ({
    id,
    name: toOptionalText(name),
    attributes: toAttributes({
      "email domain": [toOptionalText(email)?.split("@")[1]?.toLowerCase()],
      status: [toOptionalText(status)],
      "privacy level": [toOptionalText(level)],
    }),
  }));
  const rowsWithGroups = userRows.filter((row) => row.groups);
  const ids = [
    ...(parseGroupsOnPage() ?? []).map(({ id }) => id),
    ...rowsWithGroups.flatMap((row) => row.groups),
  ];
  const groups = Array.from(new Set(ids), (id) => ({
    id,
    members: rowsWithGroups.filter((row) => row.groups.includes(id)).map((row) => row.id),
    removed: rowsWithGroups.filter((row) => !row.groups.includes(id)).map((row) => row.id),
  }));
  return { friends, groups };
}

/**
 * Returns the id and name of each of the API's `groups`.
 * @param {unknown} groups
 */
export const parseGroups = (groups) =>
  requireArray(groups, "groups").map(({ id, name }) => ({
    id: requireId(id, "group's id"),
    name: toOptionalText(name),
  }));

/**
 * Applies `update` through the API, and returns the group's members afterwards.
 * @param {GroupUpdate} update
 * @param {PiwigoContext} context
 * @returns {Promise<PageObservation[]>}
 */
export async function updateGroupMembers({ group, join, leave }, context) {
  const per_page = String(PAGE_SIZE);
  const [{ pwg_token }, { groups }] = await Promise.all([
    callApi("session.getStatus"),
    callApi("groups.getList", { per_page }),
  ]);
  const siteGroup = await findOrCreateGroup(
    group,
    parseGroups(groups),
    async (name) => parseGroups((await callApi("groups.add", { name, pwg_token })).groups)[0],
  );
  for (const [method, people] of Object.entries({ addUser: join, deleteUser: leave })) {
    const ids = Object.fromEntries(people.map(({ id }, index) => [`user_id[${index}]`, id]));
    if (people.length) await callApi(`groups.${method}`, { group_id: siteGroup.id, ...ids, pwg_token });
  }
  const { users } = await callApi("users.getList", { group_id: siteGroup.id, per_page });
  const { friends } = parseUsers(users, context);
  const members = friends.map(({ id }) => id);
  return [{ friends, groups: [{ ...siteGroup, members, complete: users.length < PAGE_SIZE }] }];
}
