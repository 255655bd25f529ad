// The links between this account's friends and the same people in the user's other accounts.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage, setChildren } from "../../shared/dom.js";
import { formatInlineName, formatList } from "../../shared/format.js";
import { showToast } from "../parts/feedback.js";
import {
  createBidiText,
  createBox,
  createButton,
  createCard,
  createEmptyState,
  createField,
  createInput,
  createLink,
  createList,
  createMutedText,
  createSelect,
} from "../parts/layout.js";
import { createPagedList, debounceInput } from "../parts/loading.js";

/** @import { GroupCorrespondence, LinkedPerson, PersonLink } from "schema" */
/** @import { View } from "../pages.js" */

/** The value of `is_same` that each state stands for. */
const DECISIONS = { possible: null, automatic: null, confirmed: true, broken: false };
const STATES = /** @type {PersonLink["state"][]} */ (Object.keys(DECISIONS));

/**
 * Returns the display name of `account`.
 * @param {string} account
 */
export const getAccountLabel = (account) =>
  account === "contacts" ? getMessage("addressBook") : formatInlineName(account);

/**
 * Renders the links of `view.account`, and the groups that correspond.
 * @param {View} view
 */
export async function renderLinks({ root, account }) {
  const searchInput = createInput({ type: "search", id: "search" });
  const stateSelect = createSelect(
    [["", getMessage("linksAll")], ...STATES.map((state) => toStateOption(state))],
    "",
    () => results.restart(),
  );

  /** @type {(link: PersonLink, isSame: boolean | null) => Promise<void>} */
  const changeLink = async ({ friend, other }, isSame) => {
    const people = { friend: friend.id, other_account: other.account, other_friend: other.id };
    await callDaemon("/v1/links/change", { account, ...people, is_same: isSame });
    await results.refresh();
  };

  /** @param {PersonLink} link */
  const createLinkRow = (link) => {
    /** @type {(isSame: boolean, labelKey: string, toastKey: string) => HTMLElement | false} */
    const createDecisionButton = (isSame, labelKey, toastKey) =>
      DECISIONS[link.state] !== isSame &&
      createButton(
        getMessage(labelKey),
        async () => {
          await changeLink(link, isSame);
          const undo = () => changeLink(link, DECISIONS[link.state]);
          showToast(getMessage(toastKey, formatInlineName(link.friend.name)), { undo });
        },
        isSame ? "confirm-link" : "break-link",
      );
    return createElement(
      "li",
      {},
      createBox(
        "stack tight grow",
        createElement("h3", {}, createBidiText(link.friend.name)),
        createElement("p", {}, describeOtherRecord(link.other)),
        createElement("small", {}, getMessage(`link_${link.evidence ?? link.state}`)),
      ),
      createBox(
        "line",
        createDecisionButton(true, "samePerson", "linkConfirmed"),
        createDecisionButton(false, "differentPeople", "linkBroken"),
      ),
    );
  };

  /** @type {import("../parts/loading.js").PagedList} */
  const results = createPagedList(
    (limit) => {
      const state = STATES.find((candidate) => candidate === stateSelect.value) ?? null;
      return callDaemon("/v1/links", { account, query: searchInput.value, state, limit });
    },
    ({ links, counts, groups }, createMoreButton) => {
      const total = STATES.filter((state) => ["", state].includes(stateSelect.value)).reduce(
        (sum, state) => sum + (counts[state] ?? 0),
        0,
      );
      if (total === 0 && (searchInput.value || stateSelect.value))
        return [createMutedText(getMessage("nothingFound"))];
      if (total === 0)
        return [
          createEmptyState("noLinks", createLink("#welcome", getMessage("importAddressBook"), "button")),
        ];
      return [
        groups.length > 0 &&
          createCard(getMessage("matchingGroups"), createList(...groups.map(createGroupRow))),
        createCard("", createList(...links.map(createLinkRow)), createMoreButton(total)),
      ];
    },
  );
  debounceInput(searchInput, results.restart);
  setChildren(
    root,
    createMutedText(getMessage("linksHow")),
    createBox(
      "line",
      createField(getMessage("findFriend"), searchInput),
      createField(getMessage("linksShow"), stateSelect),
    ),
    results.element,
  );
  await results.refresh();
}

/**
 * @param {PersonLink["state"]} state
 * @returns {[string, string]}
 */
const toStateOption = (state) => [state, getMessage(`links_${state}`)];

/**
 * Returns a sentence with the name, account and groups of `person`.
 * @param {LinkedPerson} person
 */
export function describeOtherRecord({ name, account, groups }) {
  const values = [formatInlineName(name), getAccountLabel(account), formatList(groups.map(formatInlineName))];
  return getMessage(groups.length ? "linkedRecordInGroups" : "linkedRecord", ...values);
}

/** @param {GroupCorrespondence} correspondence */
const createGroupRow = ({ group, other_account, other_group }) =>
  createElement(
    "li",
    {},
    getMessage(
      "matchingGroup",
      formatInlineName(group),
      formatInlineName(other_group),
      getAccountLabel(other_account),
    ),
  );
