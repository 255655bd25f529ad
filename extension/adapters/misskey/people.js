// The user's follows and followers on Misskey.

import { cacheProfiles, getCachedProfile, openGroupSuggestion } from "../profile-cache.js";
import { requireArray } from "../read.js";
import { updateGroupMembers } from "./lists.js";
import { getOwnAccount } from "./session.js";
import { getFollowUsers, isContact, parseUser, toAlias } from "./users.js";

/** @import { PageObservation } from "../adapter.js" */
/** @import { MisskeyContext } from "./state.js" */

/**
 * Returns the observations in a successful request about people.
 *
 * Nobody is reported as `gone`: a list may hold someone who is not followed, and a post for it reaches them.
 * @param {string} endpoint
 * @param {any} parameters The request's body.
 * @param {any} result The response's body.
 * @param {MisskeyContext} context
 * @returns {PageObservation[]}
 */
export function parsePeopleResponse(endpoint, parameters, result, context) {
  /** @param {any[]} users */
  const parseAndCacheUsers = (users) => cacheProfiles(context, users.map(parseUser));
  const getProfile = () => {
    const id = toAlias(parameters.userId);
    return getCachedProfile(context, id) ?? { id };
  };
  switch (endpoint) {
    case "users/following":
    case "users/followers": {
      const friends = parseAndCacheUsers(getFollowUsers(endpoint, result));
      return parameters.userId === getOwnAccount()?.id ? [{ friends: friends.map(markPresent) }] : [];
    }
    case "users/show": {
      const users = [result].flat();
      const { true: contacts = [], false: others = [] } = Object.groupBy(users, (user) =>
        String(isContact(user)),
      );
      return [
        { friends: parseAndCacheUsers(contacts).map(markPresent) },
        { friends: parseAndCacheUsers(others), known_only: true },
      ].filter(({ friends }) => friends.length);
    }
    case "following/requests/list":
      parseAndCacheUsers(requireArray(result, "follow requests").map((row) => row.follower));
      return [];
    case "following/create":
      // The response does not say whether the follow awaits approval, so it is not stored.
      parseAndCacheUsers([result]);
      openGroupSuggestion(context, getProfile(), { updateGroupMembers });
      return [];
    case "following/requests/accept": {
      const friend = { ...getProfile(), follower: true, gone: false };
      openGroupSuggestion(context, friend, { updateGroupMembers });
      return [{ friends: [friend] }];
    }
    case "following/invalidate":
      return [{ friends: [{ id: toAlias(parameters.userId), follower: false }], known_only: true }];
    default:
      return [];
  }
}

/** @param {import("schema").Friend} friend */
const markPresent = (friend) => ({ ...friend, gone: false });
