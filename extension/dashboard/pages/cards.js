// Profile cards: exporting the user's card, and importing those of friends.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage, getPluralMessage, setChildren } from "../../shared/dom.js";
import { formatInlineName, formatPercent } from "../../shared/format.js";
import { showToast } from "../parts/feedback.js";
import { downloadFile } from "../parts/files.js";
import {
  createBidiText,
  createBox,
  createButton,
  createCard,
  createField,
  createFilePicker,
  createInput,
  createList,
  createMutedText,
  createWarning,
} from "../parts/layout.js";
import { createPagedList, debounceInput } from "../parts/loading.js";
import { parseCommaList } from "./topics.js";

/** @import { Card } from "schema" */
/** @import { View } from "../pages.js" */
/** @import { PagedList } from "../parts/loading.js" */

/** The size above which a file is rejected unread. Chosen by judgement. */
const MAX_CARD_BYTES = 2 ** 20;

/**
 * Stores the profile card in `file` under a unique name. Throws if `file` is not a card.
 * @param {File} file
 */
async function importCard(file) {
  const invalidCardError = new Error(getMessage("notACard", formatInlineName(file.name)));
  if (file.size > MAX_CARD_BYTES) throw invalidCardError;
  /** @type {Card | undefined} */
  const card = await new Response(file).json().catch(() => {
    throw invalidCardError;
  });
  if (card?.whosees_card !== 1) throw invalidCardError;
  // Every card is exported under the same file name, so a suffix keeps it from replacing another friend's.
  const existingNames = (await callDaemon("/v1/profile", {})).cards.map(({ name }) => name);
  const baseName = file.name.replace(/\.json$/i, "") || file.name;
  let name = baseName;
  for (let suffix = 2; existingNames.includes(name); suffix++) name = `${baseName} ${suffix}`;
  await callDaemon("/v1/profile/change", { cards: { [name]: card } });
}

/**
 * Renders a preview of the user's card, and the list of imported cards.
 * @param {View} view
 */
export async function renderProfileCards({ root }) {
  const tagsInput = createInput({ id: "card-tags", placeholder: getMessage("cardTagsExample") });
  const ownCard = createPagedList(
    () =>
      callDaemon("/v1/profile/card", { tags: parseCommaList(tagsInput.value) }).catch(
        (/** @type {Error} */ error) => error,
      ),
    (card) => {
      if (card instanceof Error) return [createWarning(card.message)];
      const text = `${JSON.stringify(card, null, 1)}\n`;
      return [
        createElement("pre", { tabIndex: 0, role: "region", ariaLabel: getMessage("cardPreview") }, text),
        createElement(
          "p",
          {},
          createButton(getMessage("saveCard"), () => downloadFile("whosees-card.json", text), "primary save"),
        ),
      ];
    },
  );
  debounceInput(tagsInput, ownCard.refresh);

  /** @type {PagedList} */
  const importedCards = createPagedList(
    () => callDaemon("/v1/profile", {}),
    ({ cards }) => [
      createList(
        ...cards.map(({ name, tags: tagCount, similarity }) =>
          createElement(
            "li",
            {},
            createBox(
              "grow",
              createElement("h3", {}, createBidiText(name)),
              createMutedText(getPluralMessage("cardFacts", tagCount, formatPercent(similarity))),
            ),
            createButton(getMessage("remove"), () =>
              callDaemon("/v1/profile/change", { cards: { [name]: null } }).then(importedCards.refresh),
            ),
          ),
        ),
      ),
    ],
  );
  /** @param {File[]} files */
  const importCards = async (files) => {
    for (const file of files) await importCard(file).then(importedCards.refresh);
    showToast(getMessage("saved"));
  };
  const picker = createFilePicker(
    getMessage("importCards"),
    { id: "cards", accept: ".json", multiple: true },
    importCards,
  );
  setChildren(
    root,
    createBox(
      "split",
      createCard(
        getMessage("yourCard"),
        createMutedText(getMessage("yourCardHow")),
        createField(getMessage("cardTags"), tagsInput),
        ownCard.element,
      ),
      createCard(
        getMessage("theirCards"),
        createMutedText(getMessage("theirCardsHow")),
        importedCards.element,
        createElement("p", {}, picker),
      ),
    ),
  );
  await Promise.all([ownCard.refresh(), importedCards.refresh()]);
}
