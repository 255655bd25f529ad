// Suggestions without an adapter: an audience for typed tags, or groups for a stored friend.

import { callDaemon, pollUntilReady } from "../shared/daemon.js";
import { createElement, getElement, getMessage, setChildren } from "../shared/dom.js";
import { formatPercent } from "../shared/format.js";
import { sendTabMessage } from "../shared/messaging.js";
import { getAccountId } from "../shared/origins.js";
import { accountSelect, showAccountSelect } from "./accounts.js";

/** @import { Child } from "../shared/dom.js" */

// How many search results are requested and listed, and how many groups are listed. Chosen by judgement.
const FRIEND_SEARCH_LIMIT = 100;
const MAX_LISTED_FRIENDS = 4;
const MIN_LISTED_GROUPS = 3;
// With no stored account, the daemon still suggests an audience from its lexicon.
const PLACEHOLDER_ACCOUNT = "none";

const tagsInput = /** @type {HTMLInputElement} */ (getElement("tags"));
const friendInput = /** @type {HTMLInputElement} */ (getElement("friend"));
const output = getElement("advised");
let activeInput = tagsInput;
let queryController = new AbortController();

const getSelectedAccount = () => accountSelect.value || PLACEHOLDER_ACCOUNT;

/**
 * @param {string} className
 * @param {string[]} lines
 * @returns {Child[]} One paragraph for each line.
 */
const createParagraphs = (className, lines) =>
  lines.map((line) => createElement("p", { className, dir: "auto" }, line));

/**
 * Aborts the previous query, and shows the result or the error of `query`.
 * @param {(signal: AbortSignal) => Promise<Child[]>} query
 */
async function runQuery(query) {
  queryController.abort();
  queryController = new AbortController();
  const { signal } = queryController;
  const children = await query(signal).catch((error) => createParagraphs("warning", [error.message]));
  if (!signal.aborted) setChildren(output, ...children);
}

/**
 * Moves the output directly below `input`, and runs its query.
 * @param {HTMLInputElement} input
 */
function activateInput(input) {
  activeInput = input;
  const label = activeInput.closest("label");
  if (label?.nextElementSibling !== output) label?.after(setChildren(output));
  runQuery(input === tagsInput ? suggestAudience : searchFriends);
}

/** @returns {Promise<Child[]>} The suggested audience for the typed tags. */
async function suggestAudience() {
  // Commas allow a tag such as "new year". Without a comma, each word is a tag.
  const tags = tagsInput.value.split(/[,，、]/.test(tagsInput.value) ? /[,，、#＃]/ : /[\s#＃]/);
  const photo = { id: "new", tags: tags.map((tag) => tag.trim()).filter(Boolean) };
  if (!photo.tags.length) return [];
  const { access, choices, reasons, warnings } = await callDaemon("/v1/suggest/audience", {
    account: getSelectedAccount(),
    photo,
  });
  const label =
    access.comment && !access.view ? getMessage("repliesFrom", choices[0].label) : choices[0].label;
  return [
    ...createParagraphs("suggested", [label]),
    ...createParagraphs("quiet", reasons),
    ...createParagraphs("warning", warnings),
  ];
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Child[]>} A button for each friend who matches the typed text.
 */
async function searchFriends(signal) {
  const text = friendInput.value.trim();
  if (!text) return [];
  const { entries, total } = await pollUntilReady(
    "/v1/search",
    { account: getSelectedAccount(), kind: "friends", text, limit: FRIEND_SEARCH_LIMIT },
    signal,
  );
  // The search also matches bios and URLs, so matches in the name are sorted first.
  const scoreNameMatch = (/** @type {{title: string}} */ { title }) =>
    Number(title.toLowerCase().includes(text.toLowerCase()));
  const friends = entries
    .toSorted((a, b) => scoreNameMatch(b) - scoreNameMatch(a))
    .slice(0, MAX_LISTED_FRIENDS);
  // The id distinguishes friends who have the same name.
  const buttons = friends.map(({ id, title }) =>
    createElement(
      "button",
      { className: "found", onclick: () => selectFriend(id, title) },
      createElement("span", { dir: "auto" }, title),
      entries.some((other) => other.title === title && other.id !== id) &&
        createElement("small", { className: "quiet" }, id),
    ),
  );
  if (total && total <= friends.length) return buttons;
  return [...buttons, ...createParagraphs("quiet", [getMessage(total ? "moreFriends" : "noSuchFriend")])];
}

/**
 * Shows the suggested groups for a friend.
 * @param {string} id
 * @param {string} name
 */
function selectFriend(id, name) {
  friendInput.value = name;
  friendInput.focus();
  runQuery(async () => {
    const request = { account: getSelectedAccount(), friend: { id } };
    const { groups, notes } = await callDaemon("/v1/suggest/groups", request);
    const listedGroups = groups.filter((group, rank) => group.recommended || rank < MIN_LISTED_GROUPS);
    return [
      ...listedGroups.flatMap(({ name, probability, recommended, reasons }) => [
        ...createParagraphs(recommended ? "suggested" : "", [
          probability < 1 ? `${name} · ${formatPercent(probability)}` : name,
        ]),
        ...createParagraphs("quiet", recommended ? reasons : []),
      ]),
      ...createParagraphs("quiet", notes),
    ];
  });
}

/**
 * @param {string[]} accountIds
 * @param {chrome.tabs.Tab | undefined} tab
 * @returns {Promise<string | undefined>} The account that is signed in on `tab`, or else any of its site's.
 */
async function findTabAccount(accountIds, tab) {
  if (tab?.id === undefined || !tab.url?.startsWith("http")) return undefined;
  const user = (await sendTabMessage(tab.id, "getPageState"))?.user;
  const idOrPrefix = getAccountId(new URL(tab.url).origin, user ?? "");
  return accountIds.find((id) => (user ? id === idOrPrefix : id.startsWith(idOrPrefix)));
}

/**
 * Shows the form. It stays hidden if the daemon is unreachable; the connection section then says why.
 * @param {chrome.tabs.Tab | undefined} tab The active tab, whose account is preselected.
 */
export async function showSuggestionForm(tab) {
  const accountIds = await showAccountSelect();
  if (!accountIds) return;
  tagsInput.placeholder = getMessage("adviceTagsExample");
  friendInput.placeholder = getMessage("findFriend");

  tagsInput.oninput = () => activateInput(tagsInput);
  friendInput.oninput = () => activateInput(friendInput);
  friendInput.onkeydown = ({ key }) => {
    const buttons = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".found"));
    if (key === "Enter" && buttons.length === 1) buttons[0].click();
  };
  accountSelect.onchange = () => activateInput(activeInput);
  getElement("advice").hidden = false;

  // Last, since a hung page never responds.
  const tabAccount = await findTabAccount(accountIds, tab);
  if (!tabAccount || tabAccount === accountSelect.value) return;
  accountSelect.value = tabAccount;
  accountSelect.dispatchEvent(new Event("change"));
}
