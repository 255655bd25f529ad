// Updates a queued observation after a newer one was stored first, so that its retry overwrites nothing newer.
// The rules mirror the daemon's merge in store/merge.py.

import { isSameRecord } from "./plan-steps.js";
import { RECORD_KINDS, toArray } from "./split-observation.js";

/** @import { Observation } from "schema" */

// The daemon takes the union of these lists, so their order of arrival does not matter. `id` must stay as it is.
const KEPT_FIELDS = ["id", "aliases", "mutuals", "comments"];

/**
 * @param {Observation} stale An observation that is not stored yet.
 * @param {Observation} newer A later observation of the same account, which is stored.
 * @returns {Observation} `stale` with the values of `newer` wherever both have one, and without a claim that a
 *   list is complete if `newer` may have added to that list.
 */
export function updateStaleObservation(stale, newer) {
  /** @type {Record<string, any>} */
  const updated = { ...stale };
  const isComplete = { friends: newer.all_friends, groups: newer.all_groups, photos: false };
  for (const kind of RECORD_KINDS) {
    if (!stale[kind]) continue;
    const newerRecords = toArray(newer[kind]).filter(isRecord);
    updated[kind] = toArray(stale[kind]).map((record) => {
      if (!isRecord(record)) return record;
      const matches = newerRecords.filter((newerRecord) => isSameRecord(record, newerRecord));
      const updatedRecord = matches.reduce(updateRecord, record);
      return isComplete[kind] ? { ...updatedRecord, gone: matches.length ? undefined : true } : updatedRecord;
    });
  }
  const changesGroups = newer.all_groups || newer.groups?.length;
  if (changesGroups) delete updated.all_groups;
  // The daemon also creates a friend for each unknown member of a group.
  if (changesGroups || newer.all_friends || newer.friends?.length) delete updated.all_friends;
  if (newer.expresses) updated.expresses = newer.expresses;
  return /** @type {Observation} */ (updated);
}

/** @param {any} value Any JSON value, since it comes from a page. */
const isRecord = (value) =>
  typeof value?.id === "string" && (value.aliases === undefined || Array.isArray(value.aliases));

/**
 * @param {Record<string, any>} stale
 * @param {Record<string, any>} newer The same friend, group or photo.
 */
function updateRecord(stale, newer) {
  const updated = { ...stale };
  for (const [field, value] of Object.entries(newer))
    if (field in stale && value !== null && !KEPT_FIELDS.includes(field)) updated[field] = value;
  // These two are merged by key, except that an empty `access` resets the audience to unknown.
  if (stale.attributes) updated.attributes = { ...stale.attributes, ...newer.attributes };
  if (stale.access && Object.keys(newer.access ?? {}).length)
    updated.access = { ...stale.access, ...newer.access };
  if (!stale.members && !stale.removed) return updated;

  const { members, removed, complete } = newer;
  if (complete && members) return { ...updated, members, removed, complete };
  const addedIds = new Set(toArray(members));
  return {
    ...updated,
    members: [...addedIds.union(new Set(toArray(stale.members)))],
    removed: [...toArray(stale.removed).filter((id) => !addedIds.has(id)), ...toArray(removed)],
    complete: stale.members && stale.complete,
  };
}
