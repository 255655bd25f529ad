// The excluded people, whom no suggested audience admits.

import { callDaemon, pollUntilReady } from "../../shared/daemon.js";
import { createElement, getMessage, setChildren } from "../../shared/dom.js";
import { formatInlineName, formatList } from "../../shared/format.js";
import { createExclusionOffers } from "../parts/exclusion-offers.js";
import { confirmAction, showToast } from "../parts/feedback.js";
import { createFixRunStatus } from "../parts/fix-run.js";
import { createKeepOutButton } from "../parts/keep-out.js";
import {
  createBidiText,
  createBox,
  createButton,
  createCard,
  createField,
  createInput,
  createList,
  createMutedText,
} from "../parts/layout.js";
import { createPagedList, debounceInput } from "../parts/loading.js";

/** @import { Entry, ExcludedPerson } from "schema" */
/** @import { View } from "../pages.js" */

/**
 * Draws the excluded people of `view.account`, and a search for friends to exclude.
 * @param {View} view
 */
export async function renderExclusions(view) {
  const { root, account, signal } = view;
  /**
   * @param {string} friend
   * @param {boolean | null} excluded
   */
  const setExcluded = async (friend, excluded) => {
    await callDaemon("/v1/exclusions/change", { account, friend, excluded });
    await excludedPeople.refresh();
  };

  /** @param {ExcludedPerson} person */
  const getLabel = ({ name, cause }) =>
    name ?? getMessage(cause === "forgotten" ? "forgottenPerson" : "unknownPerson");

  /** @param {ExcludedPerson} person */
  const endExclusion = async (person) => {
    const isForgotten = person.cause === "forgotten";
    if (
      isForgotten &&
      !(await confirmAction(
        getMessage("endExclusionAsk"),
        getMessage("endExclusionHint"),
        getMessage("endExclusion"),
      ))
    )
      return;
    await setExcluded(person.id, false);
    const undo = () => setExcluded(person.id, person.cause === "user" || null);
    showToast(getMessage("exclusionEnded", formatInlineName(getLabel(person))), isForgotten ? {} : { undo });
  };

  /** @param {ExcludedPerson} person */
  const createExcludedRow = (person) =>
    createElement(
      "li",
      {},
      createBox(
        "stack tight grow",
        createElement("h3", {}, createBidiText(getLabel(person))),
        createElement("p", { className: "reason" }, person.reason),
      ),
      createBox(
        "line",
        person.name && createKeepOutButton(view, person.id, person.name, excludedPeople.refresh),
        createButton(getMessage("endExclusion"), () => endExclusion(person), "end-exclusion"),
      ),
    );

  /** @param {Entry} entry */
  const createResultRow = ({ id, title, facts }) => {
    const excludeFriend = async () => {
      await setExcluded(id, true);
      root.querySelector(".accept-offer")?.scrollIntoView({ block: "center" });
      showToast(getMessage("exclusionAdded", formatInlineName(title)));
    };
    return createElement(
      "li",
      {},
      createBox(
        "stack tight grow",
        createBidiText(title),
        facts.groups && createElement("small", {}, createBidiText(formatList(facts.groups))),
      ),
      createButton(getMessage("exclude"), excludeFriend, "exclude"),
    );
  };

  /** @type {import("../parts/loading.js").PagedList} */
  const excludedPeople = createPagedList(
    async (limit) => ({ limit, ...(await callDaemon("/v1/exclusions", { account })) }),
    ({ excluded, offers, limit }, createMoreButton) => [
      createExclusionOffers(offers, excludedPeople.refresh),
      excluded.length
        ? createList(...excluded.slice(0, limit).map(createExcludedRow))
        : createMutedText(getMessage("nobodyExcluded")),
      createMoreButton(excluded.length),
    ],
  );
  const searchInput = createInput({ type: "search", id: "search" });
  const results = createPagedList(
    (limit) =>
      pollUntilReady("/v1/search", { account, kind: "friends", text: searchInput.value, limit }, signal),
    ({ entries, total }, createMoreButton) =>
      total
        ? [createList(...entries.map(createResultRow)), createMoreButton(total)]
        : [createMutedText(getMessage(searchInput.value ? "nothingFound" : "noFriendsHint"))],
  );
  debounceInput(searchInput, results.restart);
  excludedPeople.element.id = "excluded";
  setChildren(
    root,
    createFixRunStatus(view, excludedPeople.refresh),
    createCard(
      getMessage("excludedTitle"),
      createMutedText(getMessage("excludedHow")),
      excludedPeople.element,
    ),
    createCard(
      getMessage("excludeTitle"),
      createField(getMessage("findFriend"), searchInput),
      results.element,
    ),
  );
  await Promise.all([excludedPeople.refresh(), results.refresh()]);
}
