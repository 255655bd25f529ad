// Mastodon's lists. The rows of its dialog have no list ids, so lists are changed through the API.

import { ApplyError } from "../adapter.js";
import { cacheProfiles, getCachedProfile, openGroupSuggestion } from "../profile-cache.js";
import { filterPresent, requireArray, requireId, toOptionalText } from "../read.js";
import { findIdWithPrefix, findOrCreateGroup, sendSiteRequest } from "../write.js";
import { parseAccount, resolveAccount } from "./accounts.js";
import { getAuthorizationHeaders, getOwnAccount } from "./initial-state.js";

/** @import { GroupUpdate, HttpExchange, PageObservation, RecordReference } from "../adapter.js" */
/** @import { MastodonContext } from "./state.js" */

/**
 * Converts a `list` object of the API to a group.
 * @param {any} list
 */
const parseList = ({ id, title }) => ({ id: requireId(id, "list's id"), name: toOptionalText(title) });

/**
 * Converts an array of list objects to groups.
 * @param {unknown} lists
 */
export const parseLists = (lists) => requireArray(lists, "lists").map(parseList);

/**
 * Returns an observation of `accounts` as friends and as members of `group`. The user can be in their own
 * list, and is left out.
 * @param {{id: string, name?: string}} group
 * @param {unknown} accounts
 * @param {boolean} complete
 */
export function parseListMembers(group, accounts, complete) {
  const friends = requireArray(accounts, "list's accounts")
    .filter(({ id }) => id !== getOwnAccount()?.id)
    .map(parseAccount);
  return { friends, groups: [{ ...group, members: friends.map(({ id }) => id), complete }] };
}

/**
 * Returns the observations in a request about lists. `path` follows the API version.
 * @param {string} path
 * @param {HttpExchange} exchange
 * @param {MastodonContext} context
 * @returns {PageObservation[]}
 */
export function parseListResponse(path, { method, url, body, link, responseBody }, context) {
  const [section, id, subresource] = path.split("/");
  const parameters = new URL(url).searchParams;
  if (section === "accounts") {
    // The site's own dialog for lists has opened.
    const groups = parseLists(JSON.parse(responseBody));
    const friend = resolveAccount(id, context);
    openGroupSuggestion(context, friend, { updateGroupMembers, current: groups.map((group) => group.id) });
    return groups.length
      ? [{ friends: [friend], groups: groups.map((group) => ({ ...group, members: [friend.id] })) }]
      : [];
  }
  if (!subresource) {
    if (method === "DELETE") return [{ groups: [{ id, gone: true }] }];
    const isFullList = method === "GET" && !id;
    return [
      {
        groups: parseLists(isFullList ? JSON.parse(responseBody) : [JSON.parse(responseBody)]),
        all_groups: isFullList,
      },
    ];
  }
  if (method === "GET") {
    const observation = parseListMembers(
      { id },
      JSON.parse(responseBody),
      String(parameters) === "limit=0" && !link.includes('"next"'),
    );
    cacheProfiles(context, observation.friends);
    return [observation];
  }
  const accountIds = body
    ? requireArray(JSON.parse(body).account_ids, "account_ids")
    : parameters.getAll("account_ids[]");
  const friends = accountIds.map((accountId) => resolveAccount(accountId, context));
  const ids = friends.map((friend) => friend.id);
  if (method === "DELETE") return [{ groups: [{ id, removed: ids }] }];
  return [{ friends, groups: [{ id, members: ids }] }];
}

/**
 * Calls `/api/v1/<path>` with the page's token, and returns the parsed response.
 * @param {string} path
 * @param {Parameters<typeof sendSiteRequest>[1]} [options]
 */
async function callApi(path, options) {
  const headers = getAuthorizationHeaders();
  return (await sendSiteRequest(`/api/v1/${path}`, { ...options, headers })).json();
}

/** @param {unknown} error */
const isNotFollowedError = (error) => error instanceof ApplyError && error.message === "notFollowedYet";

/**
 * Returns the numeric id of `person`, by lookup if they were imported and have only an address. Returns
 * undefined if the server does not know that address.
 * @param {RecordReference} person
 * @param {MastodonContext} context Caches the lookup for a step that is repeated.
 * @returns {Promise<string | undefined>}
 */
async function resolveAccountId(person, context) {
  const aliases = [...person.aliases, ...(getCachedProfile(context, person.id)?.aliases ?? [])];
  const knownId = findIdWithPrefix({ id: person.id, aliases }, "id:");
  if (knownId) return knownId;
  try {
    const path = `accounts/lookup?acct=${encodeURIComponent(person.id)}`;
    const account = await callApi(path, { rejectionKey: "notFollowedYet" });
    cacheProfiles(context, [parseAccount(account)]);
    return account.id;
  } catch (error) {
    if (isNotFollowedError(error)) return undefined;
    throw error;
  }
}

/**
 * Adds those of `accountIds` whom the site accepts to the list at `path`. The site rejects a whole request for
 * one account that the user does not follow, and older servers do so for a pending follow too.
 * @param {string} path
 * @param {string[]} accountIds None of them is a member.
 * @returns {Promise<boolean>} Whether all were added.
 */
async function addMembers(path, accountIds) {
  /** @param {string[]} batchIds */
  async function addBatch(batchIds) {
    try {
      if (batchIds.length)
        await callApi(path, { json: { account_ids: batchIds }, rejectionKey: "notFollowedYet" });
      return true;
    } catch (error) {
      if (isNotFollowedError(error)) return false;
      throw error;
    }
  }
  if (await addBatch(accountIds)) return true;
  if (accountIds.length === 1) return false;
  const query = new URLSearchParams(accountIds.map((id) => ["id[]", id]));
  const relationships = requireArray(await callApi(`accounts/relationships?${query}`), "relationships");
  for (const state of ["following", "requested"])
    await addBatch(relationships.filter((relationship) => relationship[state]).map(({ id }) => id));
  return false;
}

/**
 * Applies `update` through the API, and returns the list's members afterwards. If the site rejects some of
 * `join`, it makes all other changes and then throws `ApplyError`.
 * @param {GroupUpdate} update
 * @param {MastodonContext} context
 * @returns {Promise<PageObservation[]>}
 */
export async function updateGroupMembers({ group, join, leave }, context) {
  const list = await findOrCreateGroup(group, parseLists(await callApi("lists")), async (title) =>
    parseList(await callApi("lists", { json: { title } })),
  );
  const path = `lists/${list.id}/accounts`;
  const fetchMembers = async () => parseListMembers(list, await callApi(`${path}?limit=0`), true);
  const before = await fetchMembers();
  const memberIds = cacheProfiles(context, before.friends).flatMap(({ aliases }) => aliases ?? []);
  /** @param {string} id */
  const isMember = (id) => memberIds.includes(`id:${id}`);
  /** @param {RecordReference[]} people */
  async function resolveAccountIds(people) {
    const ids = [];
    for (const person of people) ids.push(await resolveAccountId(person, context));
    return ids;
  }
  const joiningIds = await resolveAccountIds(join);
  const leavingIds = filterPresent(await resolveAccountIds(leave)).filter(isMember);
  // Adding an existing member is an error on the site.
  const missingIds = filterPresent(joiningIds).filter((id) => !isMember(id));
  if (leavingIds.length) await callApi(path, { method: "DELETE", json: { account_ids: leavingIds } });
  if (!(await addMembers(path, missingIds)) || joiningIds.includes(undefined))
    throw new ApplyError("notFollowedYet");
  return [missingIds.length || leavingIds.length ? await fetchMembers() : before];
}
