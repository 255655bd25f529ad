// Drafts of new groups, which the user edits and plans one by one.

import { pollUntilReady } from "../../shared/daemon.js";
import { createElement, getElement, getMessage, getPluralMessage, setChildren } from "../../shared/dom.js";
import { formatInlineName } from "../../shared/format.js";
import { FriendCheckboxes, planAssignments } from "../parts/friend-checkboxes.js";
import {
  createBidiText,
  createCard,
  createEmptyState,
  createField,
  createForm,
  createInput,
  createLink,
  createMutedText,
  createSubmitButton,
} from "../parts/layout.js";

/** @import { Draft } from "schema" */
/** @import { View } from "../pages.js" */

/** How many drafts are shown at once. Chosen by judgement. */
const MAX_DRAFT_COUNT = 12;
/** @type {Map<string, string>} The names that the user typed, by account and the draft's first member. */
const editedNames = new Map();

/**
 * Renders the proposed new groups of `view.account`. Planning one leaves the others as they are, since drafting
 * again could regroup their members.
 * @param {View} view
 */
export async function renderDrafts({ root, account, signal }) {
  setChildren(root, createElement("p", { className: "quiet working" }, getMessage("working")));
  const [checkboxes, { drafts }] = await Promise.all([
    FriendCheckboxes.load(account),
    pollUntilReady("/v1/groups/drafts", { account, limit: MAX_DRAFT_COUNT, wait: false }, signal),
  ]);
  const finalCard = createEmptyState(
    drafts.length ? "draftsDone" : "noDrafts",
    drafts.length > 0 && createLink("#sort/confident", getMessage("tab_sort_confident"), "button primary"),
  );
  finalCard.hidden = drafts.length > 0;

  /** @param {Draft} draft */
  const createDraftCard = ({ name, members, reasons }) => {
    const key = JSON.stringify([account, members[0].id]);
    const nameInput = createInput({ value: editedNames.get(key) ?? name, required: true, maxLength: 200 });
    nameInput.addEventListener("input", () => editedNames.set(key, nameInput.value));
    const planGroup = () => {
      const assignments = members
        .filter(checkboxes.isChecked)
        .map(({ id }) => ({ friend: id, create: [nameInput.value] }));
      const toastText = getPluralMessage(
        "plannedGroup",
        assignments.length,
        formatInlineName(nameInput.value),
      );
      return planAssignments(account, assignments, toastText, (isPlanned) => {
        card.hidden = isPlanned;
        finalCard.hidden = cards.some(({ hidden }) => !hidden);
        const nextCard = cards.slice(cards.indexOf(card)).find(({ hidden }) => !hidden);
        (nextCard?.querySelector("input") ?? getElement("title")).focus({ preventScroll: true });
      });
    };
    const card = createCard(
      getPluralMessage("draftOf", members.length),
      createMutedText(createBidiText(reasons.join(" · "))),
      checkboxes.createList(members),
      createForm(
        planGroup,
        createField(getMessage("groupName"), nameInput),
        createSubmitButton(getMessage("planGroup"), "primary"),
      ),
    );
    return card;
  };
  /** @type {HTMLElement[]} */
  const cards = drafts.map(createDraftCard);
  setChildren(root, drafts.length > 0 && createMutedText(getMessage("draftsLead")), ...cards, finalCard);
}
