// Changes group membership with the requests that Hubzilla's own pages make.

import { ApplyError } from "../adapter.js";
import { getText, parseHtml, queryElement, queryElements, requireValue } from "../read.js";
import { findIdWithPrefix, sendSiteRequest } from "../write.js";
import { FULL_LIST_QUERY, parseAclList } from "./friends.js";
import { fetchText } from "./session.js";

/** @import { GroupUpdate, PageObservation, RecordReference } from "../adapter.js" */
/** @import { HubzillaContext } from "./state.js" */

/**
 * Returns the owner, every friend, and every group that has members.
 * @param {HubzillaContext} context
 */
export async function fetchAclList(context) {
  const responseBody = await fetchText("/acl", new URLSearchParams(FULL_LIST_QUERY));
  if (!responseBody) throw new ApplyError("siteSessionEnded");
  const aclList = parseAclList(responseBody);
  // Another tab may have switched to another of the user's channels.
  if (aclList.owner.nickname !== context.user) throw new ApplyError("siteRefused");
  return aclList;
}

/**
 * Returns a predicate that tests whether a record shares an id or alias with `reference`.
 * @param {RecordReference} reference
 * @returns {(record: {id: string, aliases?: string[]}) => boolean}
 */
const createRecordMatcher =
  (reference) =>
  ({ id, aliases = [] }) =>
    [id, ...aliases].some((name) => name === reference.id || reference.aliases.includes(name));

/**
 * Parses `html`, and returns it with the groups that it links to.
 * @param {string} html
 * @returns {{root: HTMLElement, groups: {number: string, name: string | undefined}[]}}
 */
function parseGroupPage(html) {
  const root = parseHtml(html);
  const groups = queryElements("a[href*='group/']", root).flatMap((link) => {
    const number = link.getAttribute("href")?.match(/(?:^|\/)group\/(\d+)$/)?.[1];
    return number ? [{ number, name: getText(link.firstChild) ?? getText(link) }] : [];
  });
  return { root, groups };
}

/**
 * Returns the number of the group called `name`, if any. With `shouldCreate`, a missing group is created.
 * @param {string} name
 * @param {boolean} [shouldCreate]
 */
async function resolveGroupNumber(name, shouldCreate) {
  const groupPage = parseGroupPage(await fetchText("/group/new"));
  // The site replaces angle brackets with square brackets.
  const storedName = name.replaceAll("<", "[").replaceAll(">", "]");
  /** @param {typeof groupPage} page */
  const findNumber = ({ groups }) => groups.find((group) => group.name === storedName)?.number;
  const token = queryElement(
    "form[action$='group/new'] [name=form_security_token]",
    groupPage.root,
  )?.getAttribute("value");
  if (!token) throw new ApplyError("hubzillaGroupsOff");
  if (!shouldCreate) return findNumber(groupPage);
  const form = new URLSearchParams({ form_security_token: token, groupname: name, public: "0" });
  return (
    findNumber(groupPage) ??
    requireValue(findNumber(parseGroupPage(await fetchText("/group/new", form))), "the new group")
  );
}

/**
 * Returns `hash` in base64url, without padding.
 * @param {string} hash
 */
const encodeHash = (hash) => btoa(hash).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

/**
 * Applies `update`, and returns the group's members afterwards. The site's request toggles a membership, so
 * it is sent only where the site's list differs.
 * @param {GroupUpdate} update
 * @param {HubzillaContext} context
 * @returns {Promise<PageObservation[]>}
 */
export async function updateGroupMembers({ group, join, leave, read = [] }, context) {
  const { friends, groups } = await fetchAclList(context);
  const names = [group.id, ...group.aliases];
  const number =
    names.find((name) => /^\d+$/.test(name)) ??
    (group.name && findIdWithPrefix(group, "named:")
      ? await resolveGroupNumber(group.name, group.draft)
      : undefined);
  if (!number) throw new ApplyError("notOffered");
  const matchesGroup = createRecordMatcher({ id: number, aliases: [] });
  const members = groups.find(matchesGroup)?.members ?? [];
  for (const person of [...join, ...leave]) {
    const hash = friends.find(createRecordMatcher(person))?.id;
    if (hash && members.includes(hash) !== join.includes(person))
      await sendSiteRequest(`/contactgroup/${number}/${encodeHash(hash)}`);
  }
  const updatedGroup = (await fetchAclList(context)).groups.find(matchesGroup) ?? {
    id: number,
    aliases: [],
    members: [],
    complete: true,
  };
  const people = [...join, ...leave, ...read].flatMap(
    (person) => friends.find(createRecordMatcher(person)) ?? [],
  );
  return [{ friends: people, groups: [{ ...updatedGroup, aliases: [...updatedGroup.aliases, ...names] }] }];
}
