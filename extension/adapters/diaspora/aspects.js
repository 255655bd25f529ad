// diaspora*'s contacts and aspects. A person becomes a contact by being added to a first aspect.

import { ApplyError } from "../adapter.js";
import { cacheProfiles, getCachedProfile } from "../profile-cache.js";
import {
  describeRelation,
  filterPresent,
  getText,
  isSuccessStatus,
  queryElement,
  queryElements,
  requireArray,
  requireElement,
  requireId,
  requireValue,
  toAttributes,
  toOptionalText,
  waitUntil,
} from "../read.js";
import {
  clickToSave,
  findGroupItems,
  findIdWithPrefix,
  findOrCreateGroup,
  recordSaveResponse,
  sendSiteRequest,
} from "../write.js";
import { getGon } from "./gon.js";

/** @import { Friend } from "schema" */
/** @import { FriendTrigger, GroupUpdate, HttpExchange, PageObservation, RecordReference } from "../adapter.js" */
/** @import { DiasporaContext } from "./state.js" */

/** The server's limit, in characters. */
const MAX_ASPECT_NAME_LENGTH = 20;

/**
 * Converts an `aspect` object to a group.
 * @param {any} aspect
 */
export const parseAspect = (aspect) => ({
  id: requireId(aspect?.id, "aspect's id"),
  name: toOptionalText(aspect.name),
});

/**
 * Returns the aspects embedded in the page, and those that this adapter has created since.
 * @param {DiasporaContext} context
 */
export const getAspects = (context) => [
  ...requireArray(getGon().user.aspects, "gon.user.aspects").map(parseAspect),
  ...(context.documentState.createdAspects ?? []),
];

/**
 * Converts a `person` object to a friend.
 * @param {any} person
 * @returns {Friend}
 */
export function parsePerson({ id, guid, name, diaspora_id, relationship, profile }) {
  const handle = requireValue(toOptionalText(diaspora_id), "person's diaspora_id").toLowerCase();
  const isMutual = relationship === "mutual";
  return {
    id: handle,
    aliases: [`guid:${requireId(guid, "person's guid")}`, `person:${requireId(id, "person's id")}`],
    name: toOptionalText(name),
    url: `${location.origin}/people/${guid}`,
    bio: toOptionalText(profile?.bio),
    attributes: toAttributes({
      server: [handle.split("@")[1]],
      relation: describeRelation(
        isMutual || relationship === "receiving",
        isMutual || relationship === "sharing",
      ),
      location: [toOptionalText(profile?.location)],
      birthday: [toOptionalText(profile?.birthday)],
      gender: [toOptionalText(profile?.gender)],
      interests: Array.isArray(profile?.tags) ? profile.tags.map(toOptionalText) : [],
    }),
  };
}

/**
 * Returns the aspect memberships of `person`; none if they are not a contact.
 * @param {any} person
 * @returns {{id: number, aspect: {id: number}}[]}
 */
const getMemberships = ({ contact }) =>
  contact ? requireArray(contact.aspect_memberships, "aspect_memberships") : [];

/**
 * Caches `people`, and returns the contacts among them with their memberships. Each lists all their aspects,
 * so they are removed from the others.
 * @param {any[]} people
 * @param {DiasporaContext} context
 * @returns {PageObservation[]}
 */
export function parsePeople(people, context) {
  cacheProfiles(context, people.map(parsePerson));
  context.documentState.friendIdByMembership ??= new Map();
  const { friendIdByMembership } = context.documentState;
  const contacts = people.filter((person) => person.contact);
  const friends = contacts.map(parsePerson);
  const groups = new Map(
    getAspects(context).map((group) => [group.id, { ...group, members: /** @type {string[]} */ ([]) }]),
  );
  contacts.forEach((person, index) => {
    for (const { id, aspect } of getMemberships(person)) {
      const group = groups.get(String(aspect?.id)) ?? { ...parseAspect(aspect), members: [] };
      group.members.push(friends[index].id);
      groups.set(group.id, group);
      friendIdByMembership.set(String(id), friends[index].id);
    }
  });
  const groupsWithRemovals = [...groups.values()].map((group) => ({
    ...group,
    removed: friends.map(({ id }) => id).filter((id) => !group.members.includes(id)),
  }));
  return friends.length ? [{ friends, groups: groupsWithRemovals }] : [];
}

/**
 * Returns the membership that a request added or removed. A removal has only the membership's id.
 * @param {HttpExchange} exchange
 * @param {DiasporaContext} context
 * @returns {PageObservation[]}
 */
export function parseMembershipResponse({ method, body, status, responseBody }, context) {
  recordSaveResponse(isSuccessStatus(status), context);
  if (!isSuccessStatus(status)) return [];
  const { id, aspect } = JSON.parse(responseBody);
  context.documentState.friendIdByMembership ??= new Map();
  if (method === "DELETE")
    return [
      {
        groups: [
          {
            ...parseAspect(aspect),
            removed: filterPresent([context.documentState.friendIdByMembership.get(String(id))]),
          },
        ],
      },
    ];
  const alias = `person:${requireId(JSON.parse(body).person_id, "person_id")}`;
  const friend = getCachedProfile(context, alias) ?? { id: alias };
  context.documentState.friendIdByMembership.set(String(id), friend.id);
  return [
    { friends: [{ ...friend, gone: false }], groups: [{ ...parseAspect(aspect), members: [friend.id] }] },
  ];
}

/**
 * Returns a trigger while a contact's aspect menu is open. It is matched by class, since the composer's menu
 * has the same items.
 * @param {DiasporaContext} context
 * @returns {FriendTrigger | undefined}
 */
export function findFriendTrigger(context) {
  const card = queryElement(".aspect-membership-dropdown.open")?.closest(
    ".contact, #hovercard, #author_info",
  );
  if (!card) return undefined;
  const handle = requireValue(
    getText(queryElement(".diaspora_handle, .handle, #diaspora_handle", card)),
    "contact's handle",
  );
  const friend = getCachedProfile(context, handle.toLowerCase()) ?? { id: handle.toLowerCase() };
  // Queried each time, since the menu is re-rendered after each change.
  const queryItems = () => queryElements(".aspect-membership-dropdown li.aspect_selector", card);
  const getCurrentIds = () =>
    filterPresent(queryItems().map((item) => item.matches(".selected") && item.dataset.aspect_id));

  /** @param {RecordReference[]} groups */
  async function apply(groups) {
    const availableAspects = filterPresent(queryItems().map((item) => item.dataset.aspect_id)).map((id) => ({
      id,
    }));
    for (const { id } of findGroupItems(groups, availableAspects)) {
      if (getCurrentIds().includes(id)) continue;
      const item = requireElement(
        `.aspect-membership-dropdown [data-aspect_id="${CSS.escape(id)}"]`,
        card ?? undefined,
      );
      await clickToSave(item, context).catch((error) => {
        // The site closes its menu now; the trigger is kept open so that the user can read the error.
        context.openTrigger(trigger);
        throw error;
      });
      await waitUntil(() => getCurrentIds().includes(id));
    }
  }
  /** @type {FriendTrigger} */
  const trigger = { kind: "friend", key: friend.id, friend, current: getCurrentIds, apply };
  return trigger;
}

/**
 * Requests `path` with the page's CSRF token, and returns the parsed response.
 * @param {string} path
 * @param {Parameters<typeof sendSiteRequest>[1]} [options]
 */
async function callApi(path, options) {
  const token = requireElement("meta[name=csrf-token]").getAttribute("content") ?? "";
  return (
    await sendSiteRequest(path, {
      ...options,
      headers: { Accept: "application/json", "X-CSRF-Token": token },
    })
  ).json();
}

/**
 * Applies `update` through the API, and returns the memberships of the people in it afterwards.
 * @param {GroupUpdate} update
 * @param {DiasporaContext} context
 * @returns {Promise<PageObservation[]>}
 */
export async function updateGroupMembers({ group, join, leave, read = [] }, context) {
  const guids = [...join, ...leave, ...read].map((person) => findIdWithPrefix(person, "guid:"));
  if (guids.includes(undefined)) throw new ApplyError("notOffered");
  const aspect = await findOrCreateGroup(group, getAspects(context), async (name) => {
    if ([...name.trim()].length > MAX_ASPECT_NAME_LENGTH) throw new ApplyError("diasporaNameTooLong");
    const created = parseAspect(await callApi("/aspects", { json: { aspect: { name } } }));
    context.documentState.createdAspects ??= [];
    context.documentState.createdAspects.push(created);
    return created;
  });
  const people = [];
  for (const [index, guid] of guids.entries()) {
    const fetchPerson = () => callApi(`/people/${guid}/hovercard.json`);
    const person = await fetchPerson();
    const membership = getMemberships(person).find((candidate) => String(candidate.aspect.id) === aspect.id);
    if (index >= join.length && index < join.length + leave.length && membership)
      await callApi(`/aspect_memberships/${membership.id}`, { method: "DELETE" });
    if (index < join.length && !membership)
      await callApi("/aspect_memberships", { json: { aspect_id: aspect.id, person_id: person.id } });
    people.push(await fetchPerson());
  }
  // A person who has left their last aspect may no longer be a contact.
  const formerContactIds = people.filter((person) => !person.contact).map((person) => parsePerson(person).id);
  return [{ groups: [{ ...aspect, removed: formerContactIds }] }, ...parsePeople(people, context)];
}
