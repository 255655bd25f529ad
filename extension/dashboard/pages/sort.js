// Sorting friends one card at a time, the most informative friend first.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage, getPluralMessage, setChildren } from "../../shared/dom.js";
import { formatInlineName, formatInlineNames, formatPercent } from "../../shared/format.js";
import { FriendGraph } from "../parts/graph.js";
import {
  createBar,
  createBidiText,
  createBox,
  createButton,
  createCard,
  createChips,
  createEmptyState,
  createForm,
  createInput,
  createLink,
  createMutedText,
  createSiteLink,
  createSubmitButton,
} from "../parts/layout.js";
import { assignColors, createColorDot, getFieldLabel } from "../parts/records.js";

/** @import { AccountOverview, BacklogResponse, Entry, GroupAssignment, UnsortedFriend } from "schema" */
/** @import { Child } from "../../shared/dom.js" */
/** @import { View } from "../pages.js" */

/** The time after which a card is chosen from a partial backlog. Chosen by judgement. */
const BACKLOG_TIMEOUT_MS = 200;
const PREDICTION_SHORTCUTS = ["a", "b", "c"];
/** The probability from which a group is shown as a prediction. Chosen by judgement. */
const MIN_PREDICTION_PROBABILITY = 0.1;
/** How many mutual friends a card names. Chosen by judgement. */
const MAX_LISTED_MUTUALS = 3;

/**
 * Renders the card of the next unsorted friend of `view.account`.
 * @param {View} view
 */
export const renderSortCards = (view) => new Sorter(view).renderNext();

/** The state of the sorting page: the current card and the undo history. */
class Sorter {
  #account;
  #graph;
  #progress = createBox("stack tight");
  #card = createBox("stack");
  #statusText = createElement("p", { className: "quiet", role: "status" });
  #undoButton = createShortcutButton("u", getMessage("undo"), () => this.#undoAnswer());
  /** @type {{friend: UnsortedFriend, skipped: boolean}[]} */
  #history = [];
  /** @type {string[]} Group ids in a stable order, so that each keeps its shortcut. */
  #groupOrder = [];
  #isBusy = false;

  /** @param {View} view */
  constructor({ root, account, signal }) {
    this.#account = account;
    this.#graph = new FriendGraph(account, signal);
    const undoLine = createBox("line", this.#undoButton, this.#statusText);
    const noGroupLine = createMutedText(createLink("#data/friends/no_group", getMessage("listNoGroup")));
    setChildren(
      root,
      this.#progress,
      createBox(
        "split sorting",
        createBox("stack tight", this.#card, undoLine, noGroupLine),
        createCard("", this.#graph.element),
      ),
    );
    window.addEventListener("keydown", (event) => handleShortcut(root, event), { signal });
  }

  /**
   * Polls the backlog until it is complete, or has timed out and contains a friend outside `skippedIds`. The
   * best-connected friends are scored first, so a partial result is a good one.
   * @param {string[]} skippedIds
   */
  async #fetchBacklog(skippedIds) {
    const request = { account: this.#account, limit: skippedIds.length + 1, wait: false };
    const deadline = performance.now() + BACKLOG_TIMEOUT_MS;
    for (;;) {
      const backlog = await callDaemon("/v1/groups/backlog", request);
      const hasCard = backlog.ask.some(({ id }) => !skippedIds.includes(id));
      if (backlog.ready || (hasCard && performance.now() > deadline)) return backlog;
    }
  }

  /**
   * Renders the progress, the graph and the next friend's card.
   * @param {UnsortedFriend} [restoredFriend] The friend to show again after an undo.
   */
  async renderNext(restoredFriend) {
    const account = this.#account;
    const skippedIds = this.#history.flatMap((answer) => (answer.skipped ? [answer.friend.id] : []));
    const [backlog, { accounts }] = await Promise.all([
      this.#fetchBacklog(skippedIds),
      callDaemon("/v1/overview", { account }),
    ]);
    const [overview] = accounts;
    const friend = restoredFriend ?? backlog.ask.find(({ id }) => !skippedIds.includes(id));
    const searchResult =
      friend && (await callDaemon("/v1/search", { account, kind: "friends", id: friend.id }));
    const hadFocus = this.#card.contains(document.activeElement);
    setChildren(
      this.#progress,
      createBox(
        "line between",
        createElement(
          "p",
          { id: "progress" },
          getPluralMessage("sortedOf", overview.friends - overview.unsorted, overview.unsorted),
        ),
        friend && backlog.confident_count > 0 && createConfidentLink(backlog),
      ),
      createBar([
        ["some", overview.friends - overview.unsorted],
        ["some faint", backlog.confident_count],
        ["unknown", overview.unsorted - backlog.confident_count],
      ]),
    );
    setChildren(
      this.#card,
      friend && searchResult
        ? this.#createFriendCard(friend, searchResult.entries[0], overview, backlog)
        : createFinalCard(backlog, overview),
    );
    this.#undoButton.disabled = !this.#history.length;
    if (hadFocus || this.#history.length || restoredFriend)
      this.#card.querySelector("h2")?.focus({ preventScroll: true });
    this.#graph.update(overview.groups, friend?.id);
  }

  /**
   * Returns the card that asks for the groups of `friend`, whose stored record is `entry`.
   * @param {UnsortedFriend} friend
   * @param {Entry} entry
   * @param {AccountOverview} about
   * @param {BacklogResponse} backlog
   */
  #createFriendCard(friend, entry, { groups }, { notes }) {
    const getColor = assignColors(groups);
    const names = new Map(groups.map(({ id, name }) => [id, name]));
    const bySize = groups.toSorted((a, b) => b.size - a.size).map(({ id }) => id);
    this.#groupOrder = [...new Set([...this.#groupOrder, ...bySize])].filter((id) => names.has(id));

    /** @type {Set<string> | undefined} The selected group ids; undefined outside multi-select mode. */
    let selectedIds;
    /** @param {string[]} join */
    const joinGroups = (join) => {
      const groupNames = formatInlineNames(join.map((id) => names.get(id) ?? id));
      return this.#submitAnswer(
        friend,
        { join },
        getMessage("plannedInto", formatInlineName(friend.name), groupNames),
      );
    };
    /**
     * @param {string} key
     * @param {string} id
     * @param {Child[]} children
     */
    const createGroupButton = (key, id, ...children) => {
      const element = createShortcutButton(key, createColorDot(getColor(id)), () => {
        if (!selectedIds) return joinGroups([id]);
        if (!selectedIds.delete(id)) selectedIds.add(id);
        return renderSelection();
      });
      element.value = id;
      element.append(
        createBidiText(names.get(id) ?? id),
        .../** @type {Node[]} */ (children.filter(Boolean)),
      );
      return element;
    };
    const renderSelection = () => {
      for (const button of this.#card.querySelectorAll("button"))
        if (button.value) button.ariaPressed = selectedIds ? String(selectedIds.has(button.value)) : null;
      setChildren(
        /** @type {Element} */ (multiSelectButton.lastElementChild),
        getMessage(selectedIds ? "severalDone" : "severalGroups"),
      );
      multiSelectButton.classList.toggle("primary", Boolean(selectedIds));
    };
    const multiSelectButton = createShortcutButton(
      "m",
      createElement("span", {}, getMessage("severalGroups")),
      () => {
        if (selectedIds?.size) return joinGroups([...selectedIds]);
        selectedIds = selectedIds ? undefined : new Set();
        return renderSelection();
      },
    );

    const predictions = friend.groups.filter(
      (group) => group.probability >= MIN_PREDICTION_PROBABILITY && group.reasons.length,
    );
    const name = createInput({
      id: "new-group",
      ariaLabel: getMessage("newGroup"),
      placeholder: getMessage("newGroup"),
      required: true,
      maxLength: 200,
    });
    const joinNewGroup = () =>
      this.#submitAnswer(
        friend,
        { join: [...(selectedIds ?? [])], create: [name.value] },
        getMessage("plannedInto", formatInlineName(friend.name), formatInlineName(name.value)),
      );
    return createElement(
      "section",
      { className: "card question" },
      createBox(
        "line between",
        createElement("h2", { id: "friend", tabIndex: -1 }, createBidiText(friend.name)),
        createSiteLink(entry.url),
      ),
      createFriendDetails(entry),
      ...notes.map((note) => createMutedText(note)),
      groups.length < 2 && createElement("p", {}, createLink("#sort/drafts", getMessage("tryDrafts"))),
      createBox(
        "guesses",
        ...predictions
          .slice(0, PREDICTION_SHORTCUTS.length)
          .map(({ id, probability, reasons }, index) =>
            createGroupButton(
              PREDICTION_SHORTCUTS[index],
              id,
              createElement("b", {}, formatPercent(probability)),
              createElement("small", {}, reasons[0]),
            ),
          ),
      ),
      createBox(
        "line groups",
        ...this.#groupOrder.map((id, index) => createGroupButton(index < 9 ? String(index + 1) : "", id)),
      ),
      createForm(joinNewGroup, name, createSubmitButton(getMessage("create"))),
      createBox(
        "line",
        createShortcutButton("n", getMessage("noGroup"), () =>
          this.#submitAnswer(
            friend,
            { no_group: true },
            getMessage("leftUngrouped", formatInlineName(friend.name)),
          ),
        ),
        createShortcutButton("s", getMessage("skip"), () =>
          this.#submitAnswer(friend, undefined, getMessage("skipped", formatInlineName(friend.name))),
        ),
        groups.length > 1 && multiSelectButton,
      ),
    );
  }

  /**
   * Stores `assignment` for `friend`, shows `statusText` and renders the next card.
   * @param {UnsortedFriend} friend
   * @param {Omit<GroupAssignment, "friend"> | undefined} assignment Undefined skips the friend.
   * @param {string} statusText
   */
  #submitAnswer(friend, assignment, statusText) {
    return this.#runExclusive(async () => {
      if (assignment) await this.#planAssignment({ friend: friend.id, ...assignment });
      this.#history.push({ friend, skipped: !assignment });
      setChildren(this.#statusText, statusText);
      await this.renderNext();
    });
  }

  /** Reverts the last answer and shows that friend's card again. */
  #undoAnswer() {
    return this.#runExclusive(async () => {
      const lastAnswer = this.#history.at(-1);
      if (!lastAnswer) return;
      if (!lastAnswer.skipped) await this.#planAssignment({ friend: lastAnswer.friend.id });
      this.#history.pop();
      setChildren(this.#statusText, getMessage("undone", formatInlineName(lastAnswer.friend.name)));
      await this.renderNext(lastAnswer.friend);
    });
  }

  /**
   * Stores `assignment` as a plan. One with only `friend` removes that friend's plan.
   * @param {GroupAssignment} assignment
   */
  #planAssignment(assignment) {
    return callDaemon("/v1/plans/change", { account: this.#account, placements: [assignment] });
  }

  /**
   * Runs `action` unless one is pending, so that an early key press cannot answer a card that is not yet
   * shown.
   * @param {() => Promise<void>} action
   */
  async #runExclusive(action) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    await action().finally(() => {
      this.#isBusy = false;
    });
  }
}

/**
 * Returns a button with the keyboard shortcut `key`, or none if `key` is empty.
 * @param {string} key
 * @param {Child} label
 * @param {() => unknown} onClick
 */
function createShortcutButton(key, label, onClick) {
  const element = createButton(label, onClick, "keyed");
  if (key) element.prepend(createElement("kbd", { ariaHidden: "true" }, key.toUpperCase()));
  element.ariaKeyShortcuts = key || null;
  return element;
}

/**
 * Clicks the button in `root` whose shortcut matches `event`, unless the focus is in an input. A `select`
 * does not get the key, since it would jump to another account.
 * @param {HTMLElement} root
 * @param {KeyboardEvent} event
 */
function handleShortcut(root, event) {
  const { key, code, target, ctrlKey, metaKey, altKey, repeat } = event;
  if (ctrlKey || metaKey || altKey || repeat || target instanceof HTMLInputElement) return;
  // Digits are matched by `code`, since some keyboard layouts need Shift for them.
  const shortcut = code.match(/^Digit(\d)$/)?.[1] ?? key.toLowerCase();
  const shortcutButton = Array.from(root.querySelectorAll("button")).find(
    (button) => button.ariaKeyShortcuts === shortcut,
  );
  if (shortcutButton || (target instanceof HTMLSelectElement && /^[\p{L}\d]$/u.test(key)))
    event.preventDefault();
  shortcutButton?.click();
}

/**
 * Returns the mutual friends, biography and attributes of `entry`.
 * @param {Entry} entry
 */
function createFriendDetails({ facts: { mutuals = [], bio = [] }, attributes }) {
  const details = Object.entries(attributes).flatMap(([name, values]) =>
    values.map((value) => getMessage("labelledValue", getFieldLabel(name), value)),
  );
  const mutualNames = formatInlineNames(mutuals.slice(0, MAX_LISTED_MUTUALS));
  const mutualsKey = mutuals.length > MAX_LISTED_MUTUALS ? "mutualFriendsIncluding" : "mutualFriends";
  return createBox(
    "stack tight",
    mutuals.length > 0 && createMutedText(getPluralMessage(mutualsKey, mutuals.length, mutualNames)),
    bio.length > 0 && createMutedText(createBidiText(bio[0])),
    details.length > 0 && createChips(details, 6),
  );
}

/**
 * Returns the link to the confident predictions, with their count if `backlog` is complete.
 * @param {BacklogResponse} backlog
 */
const createConfidentLink = ({ confident_count, ready }) =>
  createLink(
    "#sort/confident",
    ready ? getPluralMessage("reviewConfident", confident_count) : getMessage("tab_sort_confident"),
    "button primary",
  );

/**
 * Returns the card that is shown when no friend is left to ask about.
 * @param {BacklogResponse} backlog
 * @param {AccountOverview} about
 */
function createFinalCard(backlog, { friends, plans }) {
  const emptyState = backlog.confident_count
    ? createEmptyState("askingDone", createConfidentLink(backlog))
    : createEmptyState(
        !friends ? "noFriends" : backlog.unsorted ? "skippingDone" : "sortingDone",
        plans > 0 && createLink("#sort/plans", getPluralMessage("plansPending", plans), "button primary"),
        !friends && createLink("#checkup", getMessage("goToCheckup"), "button"),
      );
  emptyState.querySelector("h2")?.setAttribute("tabindex", "-1");
  return emptyState;
}
