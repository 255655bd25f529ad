// Hubzilla's connections, privacy groups and contact dialog.

import {
  filterPresent,
  getSearchParameter,
  getText,
  parseHtml,
  queryElement,
  queryElements,
  requireArray,
  requireElement,
  requireValue,
  unescapeHtml,
  waitUntil,
} from "../read.js";
import { clickToSave, findGroupItems, recordSaveResponse } from "../write.js";
import { getOwnHash } from "./audience.js";

/** @import { Friend } from "schema" */
/** @import { FriendTrigger, HttpExchange, PageObservation, RecordReference } from "../adapter.js" */
/** @import { HubzillaContext } from "./state.js" */

const GROUP_CHECKBOX_SELECTOR = "#contact-edit-form input[name^=pgrp_id_]";
/** The body of an `/acl` request for the whole list. */
export const FULL_LIST_QUERY = "count=15000";

/**
 * Parses the audience control's list: the owner, every friend, and every group that has members.
 * @param {string} responseBody The response to `FULL_LIST_QUERY`. Names are HTML-escaped.
 */
export function parseAclList(responseBody) {
  const items = requireArray(JSON.parse(responseBody).items, "acl: items");
  const people = items.filter((item) => item.type === "c");
  const self = requireValue(
    people.find((item) => item.self),
    "acl: owner",
  );
  const owner = {
    hash: self.xid,
    nickname: self.link?.split("@")[0],
    name: self.name && unescapeHtml(self.name),
  };

  const friends = people
    .filter((item) => !item.self)
    .map(({ xid, link, url, name, net }) => {
      // On other networks the hash is an address or a URL. Only this field has it URL-encoded.
      const id = decodeURIComponent(requireValue(xid, "acl: person's xid"));
      // Guests with an access token all have the hub itself as their address.
      const addresses = net === "token" || url === location.origin ? [] : [link, url];
      const aliases = filterPresent([...addresses, xid]).filter((alias) => alias !== id);
      return { id, aliases, name: name && unescapeHtml(name), url };
    });
  const groups = items
    .filter((item) => item.type === "g")
    .map(({ xid, id, name, uids }) => {
      const members = requireArray(uids, "acl: group's uids");
      return {
        id: requireValue(xid, "acl: group's xid"),
        aliases: [String(requireValue(id, "acl: group's id"))],
        name: name && unescapeHtml(name),
        members: members.filter((member) => member !== owner.hash),
        complete: true,
        gone: false,
        // Only the built-in group holds the owner. A `vp.` group follows a profile, and cannot be joined.
        automatic: members.includes(owner.hash) || xid.startsWith("vp.") || undefined,
      };
    });
  return { owner, friends, groups };
}

/**
 * Returns the friends and groups in the page's own request to `/acl`.
 * @param {HttpExchange} exchange
 * @param {HubzillaContext} context
 * @returns {PageObservation[]}
 */
export function parseAclResponse({ body, responseBody }, context) {
  const parameters = new URLSearchParams(body);
  // The same endpoint serves searches and autocompletion, whose results include strangers.
  if (parameters.has("type") || parameters.has("query") || parameters.get("search")) return [];
  const { owner, friends, groups } = parseAclList(responseBody);
  context.documentState.ownHash = owner.hash;
  const observations = [{ friends, groups, all_friends: true }];
  const menu = queryElement("#acl-select:has(option[value=onlyme])");
  if (!menu) return observations;
  // The menu lists empty groups too, so a group that it lacks was deleted. The response may be newer.
  const emptyGroups = parseMenuGroups(menu).filter(({ id }) => !groups.some((group) => group.id === id));
  return [
    ...observations,
    { groups: [...emptyGroups, ...groups.map(({ id }) => ({ id }))], all_groups: true },
  ];
}

/**
 * Returns the groups in the audience control's `menu`. The value of a forum starts with "^".
 * @param {HTMLElement} menu
 */
export const parseMenuGroups = (menu) =>
  /** @type {HTMLOptionElement[]} */ (queryElements("option", menu))
    .filter(({ value }) => !/^(public$|onlyme$|custom$|\^)/.test(value))
    .map((option) => ({ id: option.value, aliases: filterPresent([option.id]), name: getText(option) }));

/**
 * Returns the friend in a `row` of the connections page.
 * @param {HTMLElement} row
 */
function parseConnectionRow(row) {
  const link = /** @type {HTMLAnchorElement} */ (requireElement("h3 a", row));
  const url = link.title.match(/\[(\S+)\]$/)?.[1];
  return {
    id: requireValue(getSearchParameter(link, "hash"), "connection's hash"),
    aliases: filterPresent([url]),
    name: getText(link),
    url,
  };
}

/**
 * Returns the listed friends. Rows with a red badge (pending, blocked or archived) are skipped.
 * @returns {PageObservation[]}
 */
export function parseConnectionsPage() {
  const rows = queryElements("[id^=contact-entry-wrapper-]:not(:has(.badge.bg-danger))");
  return rows.length ? [{ friends: rows.map(parseConnectionRow) }] : [];
}

/**
 * Returns the members of the group with `number`, from its edit page.
 * @param {string} number
 * @param {HubzillaContext} context
 * @returns {PageObservation[]}
 */
export function parseGroupEditor(number, context) {
  if (!queryElement("#group-members")) return [];
  const members = queryElements("#group-members a[onclick]").map((link) => {
    const encodedHash = requireValue(
      link.getAttribute("onclick")?.match(/groupChangeMember\(\d+,'([\w-]+)'/)?.[1],
      "member's hash",
    );
    const address = getText(queryElement(".dropdown-sub-text", link)?.firstChild);
    const id = atob(encodedHash.replaceAll("-", "+").replaceAll("_", "/"));
    return {
      id,
      aliases: address?.includes("@") ? [address] : [],
      name: getText(queryElement(".contactname", link)),
    };
  });
  const friends = members.filter(
    ({ id, aliases }) => id !== getOwnHash(context) && aliases[0] !== `${context.user}@${location.host}`,
  );
  const name = /** @type {HTMLInputElement} */ (requireElement("#id_groupname")).defaultValue;
  const automatic = /** @type {HTMLInputElement | undefined} */ (queryElement("[name=set_default_group]"))
    ?.defaultChecked;
  const complete = members.length === queryElements("#group-members img").length;
  return [
    { friends, groups: [{ id: number, name, members: friends.map(({ id }) => id), complete, automatic }] },
  ];
}

/**
 * Returns the friend in the contact dialog's `title`, and their cached profile. The title has only their
 * address; their hash comes from row `number`, if the page lists it.
 * @param {ParentNode} title
 * @param {string} number
 * @param {HubzillaContext} context
 * @returns {{friend: Friend, profile?: Friend}}
 */
function parseContactDialog(title, number, context) {
  const url = requireValue(queryElement("a", title)?.getAttribute("href"), "contact's link").split("?")[0];
  const address = getText(queryElement(".text-muted", title));
  const row = queryElement(`#contact-entry-wrapper-${number}:has(.contact-edit)`);
  const connection = row && parseConnectionRow(row);
  const names = filterPresent([
    connection?.id,
    address?.includes("@") && address,
    connection?.url ?? (!url.endsWith("chanview") && url),
  ]);
  const [id, ...aliases] = names;
  const profile = context.tabState.profiles?.find((profile) => names.includes(profile.id));
  return {
    friend: {
      id: requireValue(id, "contact's address"),
      aliases,
      name: getText(queryElement("strong", title)),
    },
    profile,
  };
}

/**
 * Returns each group checkbox of the contact dialog, with its group's number.
 * @param {ParentNode} [root]
 */
const queryGroupCheckboxes = (root) =>
  /** @type {HTMLInputElement[]} */ (queryElements(GROUP_CHECKBOX_SELECTOR, root)).map((checkbox) => ({
    checkbox,
    number: checkbox.name.slice("pgrp_id_".length),
  }));

/**
 * Returns the contact dialog's groups. Only this list is complete, so only it reveals empty and deleted
 * groups.
 * @returns {PageObservation[]}
 */
export function parseDialogGroups() {
  const groups = queryGroupCheckboxes().map(({ checkbox, number }) => ({
    id: number,
    name: getText(checkbox.labels?.[0]),
  }));
  return groups.length ? [{ groups, all_groups: true }] : [];
}

/**
 * Returns the friend and memberships that the server saved, from the dialog's HTML in the response.
 * @param {HttpExchange} exchange
 * @param {HubzillaContext} context
 * @returns {PageObservation[]}
 */
export function parseContactSave({ url, status, responseBody }, context) {
  const response = status === 200 ? JSON.parse(responseBody) : {};
  recordSaveResponse(Boolean(response.success), context);
  if (!response.success || response.pending) return [];
  const { friend, profile } = parseContactDialog(
    parseHtml(requireValue(response.title, "contactedit: title")),
    url.replace(/.*\//, ""),
    context,
  );
  const body = parseHtml(requireValue(response.body, "contactedit: body"));
  const groups = queryGroupCheckboxes(body).map(({ checkbox, number }) => ({
    id: number,
    name: getText(queryElement(`label[for=${checkbox.id}]`, body)),
    [checkbox.checked ? "members" : "removed"]: [friend.id],
  }));
  return [
    { friends: [{ ...friend, gone: false }], groups },
    ...(profile ? [{ friends: [profile], known_only: true }] : []),
  ];
}

/**
 * Returns a trigger while the contact dialog is open.
 * @param {HubzillaContext} context
 * @returns {FriendTrigger | undefined}
 */
export function findFriendTrigger(context) {
  const form = queryElement("#edit-modal.show #contact-edit-form");
  if (!form) return undefined;
  const number = requireValue(form.getAttribute("action")?.match(/\d+$/)?.[0], "contact form's action");
  const { friend, profile } = parseContactDialog(requireElement("#edit-modal-title"), number, context);
  const hasGroups = queryGroupCheckboxes().length > 0;
  return {
    kind: "friend",
    key: `contact ${number}`,
    anchor: requireElement("#edit-modal .modal-content"),
    friend: { ...profile, ...friend },
    note: hasGroups ? undefined : "hubzillaGroupsOff",
    applyLabel: queryElement("#contact-save.btn-success") && "applyAndApprove",
    current: () =>
      queryGroupCheckboxes().flatMap(({ checkbox, number }) => (checkbox.defaultChecked ? [number] : [])),
    apply: hasGroups ? (groups) => joinGroups(groups, context) : undefined,
  };
}

/**
 * Checks the checkboxes of `groups` and saves the contact dialog.
 * @param {RecordReference[]} groups
 * @param {HubzillaContext} context
 */
async function joinGroups(groups, context) {
  const items = queryGroupCheckboxes().map(({ checkbox, number }) => ({ checkbox, id: number }));
  const uncheckedCheckboxes = findGroupItems(groups, items).flatMap(({ checkbox }) =>
    checkbox.checked ? [] : [checkbox],
  );
  for (const checkbox of uncheckedCheckboxes) checkbox.click();
  try {
    await clickToSave(requireElement("#contact-save"), context);
    await waitUntil(() => !items[0].checkbox.isConnected);
  } catch (error) {
    // The form submits every checked box, so the next save would include these groups.
    for (const checkbox of uncheckedCheckboxes) if (checkbox.checked) checkbox.click();
    throw error;
  }
}
