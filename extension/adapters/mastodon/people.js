// The user's follows and followers on Mastodon.

import { cacheProfiles, getCachedProfile, openGroupSuggestion } from "../profile-cache.js";
import { describeRelation, requireArray, requireId } from "../read.js";
import { deferResponse, parseAccount, reportMoves, resolveAccount } from "./accounts.js";
import { getOwnAccount } from "./initial-state.js";
import { updateGroupMembers } from "./lists.js";

/** @import { HttpExchange, PageObservation } from "../adapter.js" */
/** @import { MastodonContext } from "./state.js" */

/**
 * Returns the observations in a request about accounts. `path` follows the API version.
 * @param {string} path
 * @param {HttpExchange} exchange
 * @param {MastodonContext} context
 * @returns {PageObservation[]}
 */
export function parseAccountResponse(path, { responseBody }, context) {
  const [section, id, action] = path.split("/");
  /** @param {unknown} accounts */
  const parseAndCacheAccounts = (accounts) =>
    cacheProfiles(context, requireArray(accounts, "a list of accounts").map(parseAccount));
  const parseBody = () => JSON.parse(responseBody);

  if (action === "following" || action === "followers") {
    const accounts = parseBody();
    const friends = parseAndCacheAccounts(accounts);
    if (id !== getOwnAccount()?.id) return [];
    // The list of followed people does not say who follows back.
    return [
      {
        friends: action === "followers" ? friends.map((friend) => ({ ...friend, follower: true })) : friends,
      },
      ...reportMoves(accounts, context),
    ];
  }
  if (id === "relationships")
    return requireArray(parseBody(), "relationships").flatMap((relationship) =>
      parseRelationship(relationship, context),
    );
  if (id === "familiar_followers") {
    const friends = requireArray(parseBody(), "familiar followers").map(({ id, accounts }) => ({
      ...resolveAccount(id, context),
      mutuals: parseAndCacheAccounts(accounts).map((mutual) => mutual.id),
    }));
    return [{ friends: cacheProfiles(context, friends), known_only: true }];
  }
  if (/^(follow|unfollow|authorize|remove_from_followers)$/.test(action)) {
    const friend = resolveAccount(id, context);
    const observations = parseRelationship(parseBody(), context);
    // Lists are suggested for a pending follow request too: newer servers allow that before approval.
    if (action === "follow") openGroupSuggestion(context, friend, { updateGroupMembers });
    return observations;
  }
  if (action) return deferResponse(responseBody, context);
  if (section === "search") parseAndCacheAccounts(parseBody().accounts);
  else if (section === "suggestions" && !id)
    parseAndCacheAccounts(
      requireArray(parseBody(), "suggestions").map((suggestion) => suggestion.account ?? suggestion),
    );
  else if (section === "follow_requests" || id === "search") parseAndCacheAccounts(parseBody());
  else if (section === "accounts" && /^(lookup|[\dA-Z]+)$/.test(id)) {
    const accounts = [parseBody()];
    return [
      { friends: parseAndCacheAccounts(accounts), known_only: true },
      ...reportMoves(accounts, context),
    ];
  }
  return [];
}

/**
 * Returns whether the account in `relationship` is a friend and a follower. A pending request is not a
 * friend.
 * @param {any} relationship
 * @param {MastodonContext} context
 * @returns {PageObservation[]}
 */
function parseRelationship({ id, following, followed_by, requested }, context) {
  const alias = `id:${requireId(id, "account's id")}`;
  const profile = getCachedProfile(context, alias) ?? { id: alias };
  if (following === false && followed_by === false && !requested)
    return [{ friends: [{ id: profile.id, gone: true, follower: false }], known_only: true }];
  const follower = typeof followed_by === "boolean" ? followed_by : undefined;
  if (!following && !follower) return [{ friends: [{ id: profile.id, follower }], known_only: true }];
  const attributes = { ...profile.attributes, relation: describeRelation(following, followed_by) };
  // Without a cached profile, a new friend would have no name.
  return [{ friends: [{ ...profile, attributes, follower, gone: false }], known_only: !profile.aliases }];
}
