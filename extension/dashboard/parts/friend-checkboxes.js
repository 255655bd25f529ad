// What the pages for bulk sorting share: a checkbox for each friend, and planning the checked ones.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage, getPluralMessage } from "../../shared/dom.js";
import { showToast } from "./feedback.js";
import { createBidiText, createBox, createButton, createInput, createOption } from "./layout.js";

/** @import { FriendReference, GroupAssignment } from "schema" */

/** How many friends a long list shows before "show more". Chosen by judgement. */
const INITIAL_CHECKBOX_COUNT = 18;
const STORAGE_KEY = "uncheckedFriends";

/** @returns {Promise<Record<string, string[]>>} The ids of the unchecked friends, by account. */
const readUncheckedIds = async () =>
  /** @type {Record<string, string[]>} */ (
    (await chrome.storage.session.get(STORAGE_KEY))[STORAGE_KEY] ?? {}
  );

/** Discards the unchecked friends of every account, so that the id of a forgotten one is not kept. */
export const clearUncheckedFriends = () => chrome.storage.session.remove(STORAGE_KEY);

/** A friend who is unchecked stays so on every page, until they are checked again or the browser closes. */
export class FriendCheckboxes {
  #account;
  #uncheckedIds;

  /**
   * @param {string} account
   * @param {string[]} uncheckedIds
   */
  constructor(account, uncheckedIds) {
    this.#account = account;
    this.#uncheckedIds = new Set(uncheckedIds);
  }

  /** @param {string} account */
  static async load(account) {
    return new FriendCheckboxes(account, (await readUncheckedIds())[account] ?? []);
  }

  /** @param {{id: string}} friend */
  isChecked = ({ id }) => !this.#uncheckedIds.has(id);

  /**
   * Returns a checkbox for each of `friends`. `getAnnotation` gives the text beside the friend at an index.
   * @param {FriendReference[]} friends
   * @param {(index: number) => string} [getAnnotation]
   */
  createList(friends, getAnnotation) {
    /**
     * @param {FriendReference} friend
     * @param {number} index
     */
    const createCheckbox = (friend, index) => {
      const control = createInput({ type: "checkbox", checked: this.isChecked(friend) });
      control.addEventListener("change", () => this.#setChecked(friend.id, control.checked));
      const option = createOption(
        control,
        createBidiText(friend.name),
        getAnnotation && createElement("small", {}, getAnnotation(index)),
      );
      option.title = friend.name;
      return option;
    };
    const initialCount =
      friends.length > 1.5 * INITIAL_CHECKBOX_COUNT ? INITIAL_CHECKBOX_COUNT : friends.length;
    const showAll = () => {
      const remainingCheckboxes = friends.map(createCheckbox).slice(initialCount);
      showAllButton.replaceWith(...remainingCheckboxes);
      remainingCheckboxes[0].focus();
    };
    const showAllButton = createButton(
      getPluralMessage("showMore", friends.length - initialCount),
      showAll,
      "plain",
    );
    return createBox(
      "ticks",
      ...friends.slice(0, initialCount).map(createCheckbox),
      friends.length > initialCount && showAllButton,
    );
  }

  /**
   * @param {string} id
   * @param {boolean} isChecked
   */
  async #setChecked(id, isChecked) {
    if (isChecked) this.#uncheckedIds.delete(id);
    else this.#uncheckedIds.add(id);
    const idsByAccount = await readUncheckedIds();
    await chrome.storage.session.set({
      [STORAGE_KEY]: { ...idsByAccount, [this.#account]: [...this.#uncheckedIds] },
    });
  }
}

/**
 * Stores `assignments` as plans of `account`, and shows `toastText` with undo.
 * @param {string} account
 * @param {GroupAssignment[]} assignments
 * @param {string} toastText
 * @param {(isPlanned: boolean) => unknown} onChange Called after planning, and after undoing.
 */
export async function planAssignments(account, assignments, toastText, onChange) {
  if (!assignments.length) return showToast(getMessage("nobodyTicked"));
  await callDaemon("/v1/plans/change", { account, placements: assignments });
  const undo = async () => {
    await callDaemon("/v1/plans/change", {
      account,
      placements: assignments.map(({ friend }) => ({ friend })),
    });
    await onChange(false);
  };
  showToast(toastText, { undo });
  await onChange(true);
}
