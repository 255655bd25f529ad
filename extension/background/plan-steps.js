// Divides plans into steps, and compares a step with the membership that the site reported.

/** @import { PlannedGroup } from "schema" */
/** @import { RecordReference, PageObservation, GroupUpdate } from "../adapters/adapter.js" */

const ACTIONS = /** @type {const} */ (["join", "leave"]);

/** @param {{id: string, aliases?: string[]}} record */
const getIdentifiers = ({ id, aliases = [] }) => [id, ...aliases];

/**
 * Whether two records share an id or an alias.
 * @param {{id: string, aliases?: string[]}} first
 * @param {{id: string, aliases?: string[]}} second
 */
export const isSameRecord = (first, second) =>
  getIdentifiers(first).some((name) => getIdentifiers(second).includes(name));

/**
 * @param {GroupUpdate} step
 * @returns {number} The number of memberships that `step` changes.
 */
export const countChanges = ({ join, leave }) => join.length + leave.length;

/**
 * Joins precede leaves, because diaspora* removes a contact who leaves their last aspect.
 * @param {PlannedGroup[]} plannedGroups
 * @param {number} batchSize The maximum number of people in a step.
 * @returns {GroupUpdate[]} Each step needs at most one membership request.
 */
export const createSteps = (plannedGroups, batchSize) =>
  ACTIONS.flatMap((action) =>
    plannedGroups.flatMap(({ join, leave, ...group }) => {
      const people = { join, leave }[action].map(({ id, aliases }) => ({ id, aliases }));
      return Array.from({ length: Math.ceil(people.length / batchSize) }, (_, index) => ({
        group,
        join: [],
        leave: [],
        [action]: people.slice(index * batchSize, (index + 1) * batchSize),
      }));
    }),
  );

/**
 * @param {GroupUpdate} step
 * @param {PlannedGroup[]} plannedGroups The plans that are pending now.
 * @returns {GroupUpdate} `step` without the changes that are no longer planned, and with the group's current id.
 */
export function refreshStep(step, plannedGroups) {
  const plannedGroup = plannedGroups.find((group) => isSameRecord(group, step.group));
  if (!plannedGroup) return { ...step, join: [], leave: [] };
  const { join, leave, ...group } = plannedGroup;
  /**
   * @param {RecordReference[]} people
   * @param {RecordReference[]} plannedPeople
   */
  const keepPlanned = (people, plannedPeople) =>
    people.filter((person) => plannedPeople.some((planned) => isSameRecord(planned, person)));
  return { group, join: keepPlanned(step.join, join), leave: keepPlanned(step.leave, leave) };
}

/**
 * @param {GroupUpdate} step
 * @param {PageObservation[]} observations The result of the adapter's `updateGroupMembers`. The step's group is first.
 * @returns {number} The number of the step's changes that the site has.
 */
export function countAppliedChanges({ join, leave }, observations) {
  const friends = observations.flatMap((observation) => observation.friends ?? []);
  const groups = observations.flatMap((observation) => observation.groups ?? []);
  if (!groups.length) return 0;
  const members = new Set(groups.flatMap(({ id, members = [] }) => (id === groups[0].id ? members : [])));
  /** @param {RecordReference} person */
  const isMember = (person) =>
    [person, ...friends.filter((friend) => isSameRecord(friend, person))]
      .flatMap(getIdentifiers)
      .some((name) => members.has(name));
  return join.filter(isMember).length + leave.filter((person) => !isMember(person)).length;
}
