// Bulk sorting: friends with a confident group prediction.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage, getPluralMessage, setChildren } from "../../shared/dom.js";
import { formatInlineName, formatNumber, formatPercent } from "../../shared/format.js";
import { FriendCheckboxes, planAssignments } from "../parts/friend-checkboxes.js";
import {
  createBox,
  createButton,
  createCard,
  createEmptyState,
  createLink,
  createMutedText,
} from "../parts/layout.js";
import { createPagedList } from "../parts/loading.js";

/** @import { UnsortedFriend } from "schema" */
/** @import { View } from "../pages.js" */
/** @import { PagedList } from "../parts/loading.js" */

/** The maximum number of friends in one review. Chosen by judgement. */
const MAX_BACKLOG_FRIENDS = 1000;
/**
 * Scoring thousands of friends takes seconds: after this time a partial result is shown. Chosen by judgement.
 */
const BACKLOG_TIMEOUT_MS = 400;

/**
 * Renders the unsorted friends with a confident prediction, by group, for the user to accept at once.
 * @param {View} view
 */
export async function renderConfidentFriends({ root, account, signal }) {
  /** @param {UnsortedFriend} friend */
  const getRecommendedGroups = (friend) => friend.groups.filter((group) => group.recommended);
  /** @param {number} limit */
  const fetchBacklog = (limit) =>
    callDaemon("/v1/groups/backlog", { account, limit, reasons: false, wait: false });
  const checkboxes = await FriendCheckboxes.load(account);
  let timeoutMs = BACKLOG_TIMEOUT_MS;
  const loadRemaining = () => {
    timeoutMs = Infinity;
    return list.refresh().finally(() => {
      timeoutMs = BACKLOG_TIMEOUT_MS;
    });
  };
  /** @type {PagedList} */
  const list = createPagedList(
    async () => {
      const deadline = performance.now() + timeoutMs;
      for (;;) {
        signal.throwIfAborted();
        const { ready, confident: confidentFriends } = await fetchBacklog(1);
        if (ready || (confidentFriends.length && performance.now() > deadline))
          return fetchBacklog(MAX_BACKLOG_FRIENDS);
      }
    },
    ({ confident: friends, unsorted, ready }) => {
      if (!friends.length) {
        const nextLink = unsorted
          ? createLink("#sort/cards", getMessage("tab_sort_cards"), "button primary")
          : createLink("#sort/plans", getMessage("tab_sort_plans"), "button primary");
        return [createEmptyState(unsorted ? "noneConfident" : "sortingDone", nextLink)];
      }
      const acceptChecked = () => {
        const assignments = friends
          .filter(checkboxes.isChecked)
          .map((friend) => ({ friend: friend.id, join: getRecommendedGroups(friend).map(({ id }) => id) }));
        return planAssignments(
          account,
          assignments,
          getPluralMessage("plannedMany", assignments.length),
          list.refresh,
        );
      };
      // Ascending confidence, since the least confident predictions need review most.
      const friendsByGroups = Map.groupBy(friends.toReversed(), (friend) =>
        getRecommendedGroups(friend)
          .map(({ name }) => formatInlineName(name))
          .sort()
          .join(" + "),
      );
      return [
        createBox(
          "line between",
          createElement("p", {}, getPluralMessage("confidentLead", friends.length)),
          createButton(getMessage("acceptTicked"), acceptChecked, "primary accept"),
        ),
        !ready &&
          createBox(
            "line between",
            createMutedText(getMessage("confidentSoFar")),
            createButton(getMessage("findRest"), loadRemaining, "rest"),
          ),
        ...Array.from(friendsByGroups)
          .sort(([, a], [, b]) => b.length - a.length)
          .map(([name, members]) =>
            createCard(
              createElement("span", {}, name, createElement("small", {}, formatNumber(members.length))),
              checkboxes.createList(members, (index) =>
                formatPercent(getRecommendedGroups(members[index])[0].probability),
              ),
            ),
          ),
      ];
    },
  );
  setChildren(root, list.element);
  await list.refresh();
}
