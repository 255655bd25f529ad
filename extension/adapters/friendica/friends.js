// Friendica's contacts and circles.

import { ApplyError } from "../adapter.js";
import { getText, queryElement, queryElements, requireElement, requireValue, toAttributes } from "../read.js";
import {
  clickToSave,
  findGroupItems,
  findIdWithPrefix,
  findOrCreateGroup,
  recordSaveResponse,
  sendSiteRequest,
} from "../write.js";
import { fetchPage, getPage, isRedirectedPage } from "./page.js";

/** @import { Friend } from "schema" */
/** @import { FriendTrigger, GroupUpdate, HttpExchange, PageObservation, RecordReference } from "../adapter.js" */
/** @import { FriendicaContext } from "./state.js" */

/** The id of the built-in circle of mutual contacts. */
export const MUTUALS_CIRCLE_ID = "&";

/**
 * Returns a friend whose id is `address`, with the contact `number` as an alias.
 * @param {string} address Or a profile's URL, for someone who has none.
 * @param {string | number | undefined} number
 * @param {string | undefined} name
 * @param {Record<string, (string | undefined)[]>} [attributes]
 * @returns {Friend & {aliases: string[]}}
 */
export function createFriend(address, number, name, attributes) {
  const server = address.match(/^[^/]+@([^/]+)$/)?.[1].toLowerCase();
  return {
    id: server ? address.toLowerCase() : address,
    aliases: number ? [`contact:${number}`] : [],
    name,
    attributes: toAttributes({ server: [server], ...attributes }),
  };
}

/**
 * Returns the friend in a `row` of a contact list.
 * @param {HTMLElement} row
 */
function parseContactRow(row) {
  const number = row.id.replace(/.*-/, "");
  const address = requireValue(getText(queryElement(".contact-entry-url", row)), ".contact-entry-url");
  return createFriend(address, number, getText(queryElement(".contact-entry-name a", row)), {
    location: [getText(queryElement("[id^=contact-entry-details-]", row))],
    interests: getText(queryElement("[id^=contact-entry-tags-]", row))?.split(/[\s,]+/) ?? [],
  });
}

/**
 * Returns the friends in the contact list under `root`.
 * @param {ParentNode} [root]
 * @param {string} [rowFilter] A selector that the rows must match.
 */
export const parseContactRows = (root, rowFilter = "") =>
  queryElements(`[id^=contact-entry-wrapper-]${rowFilter}`, root).map(parseContactRow);

/**
 * Returns friend `id` with the fields of their profile page `root`. A custom field keeps its own label.
 * @param {string} id
 * @param {ParentNode} root
 * @returns {Friend}
 */
export function parseProfilePage(id, root) {
  /** @param {string} name */
  const getField = (name) => getText(queryElement(`#aprofile-${name} dd`, root));
  const customFields = queryElements("dl.aprofile.custom", root).flatMap((field) => {
    const label = getText(queryElement("dt", field))?.replace(/\s*:$/, "");
    return label ? [[label, [getText(queryElement("dd", field))]]] : [];
  });
  const attributes = toAttributes({
    ...Object.fromEntries(customFields),
    age: [getField("age")?.match(/\d+/)?.[0]],
    location: [getField("location")],
  });
  return { id, attributes };
}

/**
 * Returns the sidebar's circles, each with its size and, on a contact's page, its checkbox.
 * @param {ParentNode} [root]
 */
export function parseSidebarCircles(root) {
  return queryElements("a[id^=sidebar-circle-element-]:not([id$='-0'])", root).map((link) => {
    const id = link.id.replace(/.*-/, "");
    const [, name, size] = getText(link)?.match(/^(.*?)(?: \((\d+)\))?$/s) ?? [];
    const checkbox = /** @type {HTMLInputElement | undefined} */ (
      queryElement(`#sidebar-circle-checkbox-${id}`, root)
    );
    return { id, name, size: Number(size), checkbox };
  });
}

/**
 * Returns the members and non-members of circle `id` in the page `root`. Only an unfiltered list can be
 * complete.
 * @param {string} id
 * @param {ParentNode} root
 * @param {boolean} isUnfiltered
 * @returns {PageObservation[]}
 */
export function parseCirclePage(id, root, isUnfiltered) {
  if (!queryElement("#contact-circle-list", root)) return [];
  const [members, nonMembers] = [".members", ".contacts"].map((kind) =>
    queryElements(`#contact-circle-list > ${kind} > .contact-wrapper`, root).map(parseContactRow),
  );
  const { name, size } = requireValue(
    parseSidebarCircles(root).find((circle) => circle.id === id),
    "the circle in the sidebar",
  );
  const [memberIds, nonMemberIds] = [members, nonMembers].map((people) => people.map((person) => person.id));
  const complete = isUnfiltered && members.length === size;
  return [
    {
      friends: [...members, ...nonMembers],
      groups: [{ id, name, members: memberIds, removed: nonMemberIds, complete }],
    },
  ];
}

/**
 * Returns the contact whose page this is, all circles, and the ids of those that the contact is in on the
 * server.
 * @param {FriendicaContext} context
 */
function findCurrentContact(context) {
  const circles = parseSidebarCircles().filter(({ checkbox }) => checkbox);
  if (!circles.length) return undefined;
  const address =
    getText(queryElement(".vcard .p-addr")) ?? queryElement("#profile-photo-wrapper a")?.getAttribute("href");
  const number = circles[0].checkbox?.getAttribute("onclick")?.match(/'(\d+)'\)/)?.[1];
  const friend = createFriend(
    requireValue(address, ".p-addr"),
    number,
    getText(queryElement(".vcard .p-name")),
    {
      location: [getText(queryElement(".vcard .p-location"))],
    },
  );
  const page = getPage(context);
  page.joinedCircleIds ??= new Set(
    circles.filter(({ checkbox }) => checkbox?.defaultChecked).map(({ id }) => id),
  );
  return { friend, circles, joinedCircleIds: page.joinedCircleIds };
}

/**
 * Returns the current contact and their memberships, unless their request is pending.
 * @param {FriendicaContext} context
 * @returns {PageObservation[]}
 */
export function parseContactPage(context) {
  const contact = findCurrentContact(context);
  if (!contact || queryElement("#pending-message")) return [];
  const { friend, circles, joinedCircleIds } = contact;
  // The site puts a new contact in the circle with the lowest id automatically.
  const defaultCircleId = Math.min(...circles.map(({ id }) => Number(id)));
  const checkedCircles = circles.filter(({ checkbox }) => checkbox?.defaultChecked);
  const isNewContact =
    isRedirectedPage(context) &&
    checkedCircles.length === 1 &&
    Number(checkedCircles[0].id) === defaultCircleId;
  const groups = circles.map(({ id, name }) => ({
    id,
    name,
    [joinedCircleIds.has(id) ? "members" : "removed"]: [friend.id],
    automatic: (isNewContact && Number(id) === defaultCircleId) || undefined,
  }));
  // The sidebar lists every circle but this built-in one.
  const mutuals = { id: MUTUALS_CIRCLE_ID, name: "Mutuals", automatic: true };
  return [{ friends: [{ ...friend, gone: false }], groups: [...groups, mutuals], all_groups: true }];
}

/**
 * Records the outcome of a request that adds the current contact to a circle or removes them.
 * @param {HttpExchange} exchange
 * @param {FriendicaContext} context
 */
export function handleMembershipResponse({ url, status, responseBody }, context) {
  const [circle, command] = url.split("/").slice(-3);
  const isSaved = status === 200 && requireValue(JSON.parse(responseBody).status, "circle: status") === "OK";
  if (isSaved) getPage(context).joinedCircleIds?.[command === "add" ? "add" : "delete"](circle);
  recordSaveResponse(isSaved, context);
}

/**
 * Returns whether anyone can download the circle's members, which 2026.08 allows. Only its own page says so.
 * @param {ParentNode} circlePage
 */
const isPublicCircle = (circlePage) => Boolean(queryElement("[name=circle_visible][checked]", circlePage));

/**
 * Throws `ApplyError` if one of the circles `ids` is public and the user has not been told so on this page.
 * @param {string[]} ids
 * @param {FriendicaContext} context
 */
async function warnOfPublicCircles(ids, context) {
  const page = getPage(context);
  page.warnedCircleIds ??= new Set();
  for (const id of ids) {
    if (page.warnedCircleIds.has(id) || !isPublicCircle(await fetchPage(`circle/${id}`, context))) continue;
    page.warnedCircleIds.add(id);
    throw new ApplyError("publicCircleWarning");
  }
}

/**
 * Returns a trigger on a contact's page.
 * @param {FriendicaContext} context
 * @returns {FriendTrigger | undefined}
 */
export function findFriendTrigger(context) {
  const contact = findCurrentContact(context);
  if (!contact) return undefined;
  const { friend, circles, joinedCircleIds } = contact;

  /** @param {RecordReference[]} groups */
  async function apply(groups) {
    const newCircles = findGroupItems(groups, circles).filter(({ id }) => !joinedCircleIds.has(id));
    await warnOfPublicCircles(
      newCircles.map(({ id }) => id),
      context,
    );
    for (const { id, checkbox } of newCircles) {
      if (!checkbox) continue;
      // A failed request can leave the box checked, and a click on a checked box asks for a removal.
      checkbox.checked = false;
      await clickToSave(checkbox, context).finally(() => {
        checkbox.checked = joinedCircleIds.has(id);
      });
    }
  }
  return { kind: "friend", key: friend.id, friend, current: () => [...joinedCircleIds], apply };
}

/**
 * Applies `update` with the site's own requests, and returns the circle's members afterwards.
 * @param {GroupUpdate} update
 * @param {FriendicaContext} context
 * @returns {Promise<PageObservation[]>}
 */
export async function updateGroupMembers({ group, join, leave }, context) {
  const [joiningNumbers, leavingNumbers] = [join, leave].map((people) =>
    people.map((person) => {
      const number = findIdWithPrefix(person, "contact:");
      if (!number) throw new ApplyError("notOffered");
      return number;
    }),
  );
  const circlesPage = await fetchPage("circle", context);
  const { id } = await findOrCreateGroup(
    group,
    /** @type {{id: string, name?: string}[]} */ (parseSidebarCircles(circlesPage)),
    async (name) => {
      const token = /** @type {HTMLInputElement} */ (
        requireElement("#circle-new-form [name=form_security_token]", circlesPage)
      );
      const body = new URLSearchParams({ form_security_token: token.value, circle_name: name });
      const createdMatch = (await sendSiteRequest("circle/new", { method: "POST", body })).url.match(
        /\/circle\/(\d+)$/,
      );
      if (!createdMatch) throw new ApplyError("siteRefused");
      return { id: createdMatch[1] };
    },
  );
  // Adding an existing member is an error on the site.
  const circlePage = await fetchPage(`circle/${id}`, context);
  const changes = [
    ...joiningNumbers.flatMap((number) =>
      queryElement(`.members > #contact-entry-wrapper-${number}`, circlePage) ? [] : `add/${number}`,
    ),
    ...leavingNumbers.map((number) => `remove/${number}`),
  ];
  if (isPublicCircle(circlePage) && changes.some((change) => change.startsWith("add/")))
    throw new ApplyError("publicCircleNotPlanned");
  for (const change of changes)
    await sendSiteRequest(`circle/${id}/${change}`, {
      method: "POST",
      headers: { "X-Requested-With": "XMLHttpRequest" },
    });
  return parseCirclePage(id, await fetchPage(`circle/${id}`, context), true);
}
