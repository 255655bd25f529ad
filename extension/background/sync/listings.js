// Derives deletions from the listings. A record counts as deleted only if two whole passes did not list it: a
// deletion during the first pass shifts its later pages, and a record may be added after its page was read.

import { LISTED_PREFIX } from "./checkpoint.js";

/** @import { CompareListingRequest, CompareListingResponse } from "schema" */
/** @import { PageObservation } from "../../adapters/adapter.js" */
/** @import { Collections, SyncStage } from "../../adapters/sync.js" */
/** @import { Checkpoint } from "./checkpoint.js" */

/** @type {Partial<Record<SyncStage, ("friends" | "groups" | "photos")[]>>} */
export const KINDS_BY_LISTING = { friends: ["friends", "groups"], photos: ["photos"] };

const [RECORDS, MEMBERS, SUSPECTED] = ["records", "members", "suspected"].map((name) => LISTED_PREFIX + name);
// Deleting all of a list, or more than half of it and more than this many, needs the user's confirmation.
// Chosen by judgement.
const MAX_UNCONFIRMED_DELETION_COUNT = 10;

/**
 * @param {SyncStage} stage
 * @param {PageObservation} observation From a page of `stage`.
 * @returns {PageObservation} A copy that claims no list to be complete, and restores the records that it lists.
 */
export function toPartialObservation(stage, { all_friends, all_groups, ...observation }) {
  const groups = observation.groups?.map(({ complete, ...group }) => group);
  /** @type {Record<string, any>} */
  const partial = { ...observation, groups };
  for (const kind of KINDS_BY_LISTING[stage] ?? [])
    partial[kind] = partial[kind]?.map((/** @type {object} */ record) => ({ gone: false, ...record }));
  return partial;
}

/**
 * @param {SyncStage} stage
 * @param {PageObservation[]} observations From a page of `stage`.
 * @returns {Collections} The ids that they list.
 */
export function collectListedIds(stage, observations) {
  const kinds = KINDS_BY_LISTING[stage];
  if (!kinds) return {};
  /** @type {Record<string, string[]>} */
  const records = Object.fromEntries(
    kinds.map((kind) => [kind, observations.flatMap((page) => (page[kind] ?? []).map(({ id }) => id))]),
  );
  /** @type {Map<string, string[]>} */
  const members = new Map();
  for (const group of stage === "friends" ? observations.flatMap(({ groups = [] }) => groups) : [])
    if (group.members) members.set(group.id, [...(members.get(group.id) ?? []), ...group.members]);
  return { [RECORDS]: records, [MEMBERS]: Object.fromEntries(members) };
}

/**
 * @param {Checkpoint} checkpoint
 * @param {SyncStage} stage A listing whose tasks are done.
 * @returns {Omit<CompareListingRequest, "account">}
 */
export function createListing(checkpoint, stage) {
  const { friends = [], groups = [], photos = [] } = checkpoint.getCollection(RECORDS);
  if (stage === "photos") return { photos };
  const members = checkpoint.getCollection(MEMBERS);
  return { friends: [...new Set([...friends, ...Object.values(members).flat()])], groups, members };
}

/**
 * Decides on the result of a pass, and queues the second pass in `checkpoint` if one is needed.
 * @param {Checkpoint} checkpoint
 * @param {SyncStage} stage
 * @param {CompareListingResponse} comparison
 * @param {RegExp} [unlistedIds] Matches the records that are never deleted.
 * @returns {{observation: PageObservation, isConfirmed: boolean} | undefined} The deletions and the complete
 *   member lists; undefined before the second pass. Unless `isConfirmed`, implausible deletions were left out.
 */
export function resolveDeletions(checkpoint, stage, { records, members }, unlistedIds) {
  const lists = [
    ...Object.entries(records).map(([kind, { unlisted }]) => ({
      name: kind,
      ids: unlisted.filter((id) => !unlistedIds?.test(id)),
    })),
    ...Object.entries(members).map(([groupId, { unlisted }]) => ({
      name: `group ${groupId}`,
      ids: unlisted,
    })),
  ];
  /** @type {(name: string, id: string) => string} */
  const toKey = (name, id) => JSON.stringify([name, id]);
  const keys = lists.flatMap(({ name, ids }) => ids.map((id) => toKey(name, id)));
  const suspectedKeys = new Set(checkpoint.getCollection(SUSPECTED)[stage]);
  if (keys.length && !suspectedKeys.size) {
    checkpoint.addCollections({ [SUSPECTED]: { [stage]: keys } });
    checkpoint.restartStage(stage);
    return undefined;
  }
  const deletedIds = new Map(
    lists.map(({ name, ids }) => [name, new Set(ids.filter((id) => suspectedKeys.has(toKey(name, id))))]),
  );

  /** @type {Record<string, object[]>} */
  const observation = {};
  let isConfirmed = true;
  for (const [kind, { listed }] of Object.entries(records)) {
    const ids = [...(deletedIds.get(kind) ?? [])];
    const maxCount = listed.length ? Math.max(listed.length, MAX_UNCONFIRMED_DELETION_COUNT) : 0;
    if (ids.length > maxCount && !checkpoint.run.confirmsDeletions) isConfirmed = false;
    observation[kind] = ids.map((id) => ({ id, gone: true }));
  }
  if (!isConfirmed) return { observation: {}, isConfirmed };
  for (const [id, { listed, unlisted }] of Object.entries(members)) {
    const keptIds = unlisted.filter((memberId) => !deletedIds.get(`group ${id}`)?.has(memberId));
    observation.groups.push({ id, members: [...listed, ...keptIds], complete: true });
  }
  return { observation, isConfirmed };
}
