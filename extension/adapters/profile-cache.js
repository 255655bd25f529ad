// For sites where one click adds a friend: a cache of loaded profiles, and the group suggestion that follows.

import { ApplyError } from "./adapter.js";

/** @import { Friend } from "schema" */
/** @import { Adapter, AdapterContext } from "./adapter.js" */

/** Bounds the memory of the profile cache; an alias is an entry too. Chosen by judgement. */
const MAX_CACHE_ENTRIES = 5000;

/**
 * Merges `profiles` into the document's cache, since the request that adds a friend has only an id. Nothing
 * is sent to the daemon. Returns `profiles`.
 * @param {AdapterContext} context
 * @param {Friend[]} profiles
 */
export function cacheProfiles(context, profiles) {
  context.documentState.profileCache ??= new Map();
  const cache = context.documentState.profileCache;
  for (const profile of profiles) {
    const definedFields = Object.entries(profile).filter(([, value]) => value !== undefined);
    const cached = cache.get(profile.id);
    const attributes = { ...cached?.attributes, ...profile.attributes };
    const merged = { ...cached, ...Object.fromEntries(definedFields), id: profile.id, attributes };
    for (const key of [profile.id, ...(merged.aliases ?? [])]) {
      cache.delete(key);
      cache.set(key, merged);
    }
  }
  for (const oldestKey of cache.keys()) {
    if (cache.size <= MAX_CACHE_ENTRIES) break;
    cache.delete(oldestKey);
  }
  return profiles;
}

/**
 * Returns the profile that `cacheProfiles` cached, if any.
 * @param {AdapterContext} context
 * @param {string} idOrAlias
 * @returns {Friend | undefined}
 */
export const getCachedProfile = (context, idOrAlias) => context.documentState.profileCache?.get(idOrAlias);

/**
 * Opens the group popup for `friend`, who is in the groups `current`. Without `updateGroupMembers` it has no
 * Apply button. `note` is a message key.
 * @param {AdapterContext} context
 * @param {Friend} friend
 * @param {{current?: string[], updateGroupMembers?: Adapter["updateGroupMembers"], note?: string}} [options]
 */
export function openGroupSuggestion(context, friend, { current = [], updateGroupMembers, note } = {}) {
  const joinedGroupIds = [...current];
  const join = [{ id: friend.id, aliases: friend.aliases ?? [] }];
  context.openTrigger({
    kind: "friend",
    key: `friend ${friend.id} ${performance.now()}`,
    friend,
    note,
    current: () => joinedGroupIds,
    apply:
      updateGroupMembers &&
      (async (groups) => {
        for (const group of groups) {
          const observations = await updateGroupMembers({ group, join, leave: [] }, context).catch(
            (error) => {
              // The site's groups have just been fetched. One known only by name may be ambiguous, not deleted.
              if (error.message !== "notOffered" || group.id.startsWith("named:")) throw error;
              context.reportObservations([{ groups: [{ id: group.id, gone: true }] }]);
              throw new ApplyError("groupDeleted");
            },
          );
          const members = observations
            .flatMap((observation) => observation.groups ?? [])
            .flatMap((observedGroup) => observedGroup.members ?? []);
          const isMember = members.some((member) => member === friend.id || friend.aliases?.includes(member));
          context.reportObservations(isMember ? [{ friends: [friend] }, ...observations] : observations);
          if (isMember) joinedGroupIds.push(group.id);
        }
      }),
  });
}
