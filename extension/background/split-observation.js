// Bisects an observation that the daemon rejected, to isolate its invalid records.

/** @import { Observation } from "schema" */

// Groups refer to friends, and photos to both, so parts are sent in this order.
export const RECORD_KINDS = /** @type {const} */ (["friends", "groups", "photos"]);

/**
 * @param {Observation} observation
 * @returns {number} The number of friends, groups and photos in `observation`.
 */
export const countRecords = (observation) =>
  RECORD_KINDS.reduce((sum, kind) => sum + toArray(observation[kind]).length, 0);

/**
 * @param {Observation} observation
 * @param {number} start The index of the first record to keep, counted across `RECORD_KINDS`.
 * @param {number} end The index after the last record to keep.
 * @returns {Observation} A copy with those records. It does not claim that a list is complete.
 */
export function sliceRecords(observation, start, end) {
  const { all_friends, all_groups, friends, groups, photos, ...metadata } = observation;
  let offset = 0;
  const entries = RECORD_KINDS.flatMap((kind) => {
    const records = toArray(observation[kind]);
    const kept = records.slice(Math.max(start - offset, 0), Math.max(end - offset, 0));
    offset += records.length;
    return kept.length ? [[kind, kept]] : [];
  });
  return { ...metadata, ...Object.fromEntries(entries) };
}

/**
 * A page can send any JSON value in place of a list.
 * @param {unknown} value
 * @returns {any[]} `value` if it is an array, `[]` if it is nullish, and otherwise `[value]`.
 */
export const toArray = (value) => [value ?? []].flat();
