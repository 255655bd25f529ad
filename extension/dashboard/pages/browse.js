// The record browser: search, inspect and forget stored records.

import { callDaemon, pollUntilReady } from "../../shared/daemon.js";
import { createElement, getMessage, getPluralMessage, setChildren } from "../../shared/dom.js";
import {
  formatDateTime,
  formatInlineName,
  formatList,
  isolateText,
  joinSentences,
} from "../../shared/format.js";
import { confirmAction, showToast } from "../parts/feedback.js";
import { clearUncheckedFriends } from "../parts/friend-checkboxes.js";
import { createImageStatus } from "../parts/image-status.js";
import {
  createBidiText,
  createBox,
  createButton,
  createCard,
  createField,
  createInput,
  createList,
  createMutedText,
  createSelect,
  createSiteLink,
} from "../parts/layout.js";
import { createPagedList, debounceInput } from "../parts/loading.js";
import { describeUntitledPhoto, getFieldLabel, REACHES } from "../parts/records.js";
import { ThumbnailLoader } from "../parts/thumbnails.js";
import { describeOtherRecord } from "./links.js";

/** @import { Entry, SearchRequest } from "schema" */
/** @import { View } from "../pages.js" */

/** @type {Record<SearchRequest["kind"], Pick<SearchRequest, "mark" | "reach">[]>} */
const FILTERS = {
  friends: [{ mark: "no_group" }, { mark: "fine" }, { mark: "gone" }],
  groups: [{ mark: "draft" }, { mark: "gone" }],
  photos: [...REACHES.map((reach) => ({ reach })), { mark: "fine" }, { mark: "has_gps" }, { mark: "gone" }],
};
const RECORD_FIELDS = { friends: "friend", groups: "group", photos: "photo" };

/**
 * Returns the render function of the page that lists the records of `kind`.
 * @param {SearchRequest["kind"]} kind
 * @returns {(view: View) => Promise<void>}
 */
export const createBrowseRenderer = (kind) => async (view) => {
  const { root, account, signal, filter } = view;
  const filters = FILTERS[kind];
  let selectedFilter = filters.find((option) => (option.mark ?? option.reach) === filter);
  const thumbnails = kind === "photos" ? new ThumbnailLoader(account, signal) : undefined;
  /** @param {Entry} entry */
  const forgetEntry = async (entry) => {
    const { people } =
      kind === "friends"
        ? await callDaemon("/v1/links/records", { account, friend: entry.id })
        : { people: [] };
    const linkedHint =
      people.length > 0 && getMessage("forgetLinked", formatList(people.map(describeOtherRecord)));
    if (
      !(await confirmAction(
        getMessage("forgetOne", formatInlineName(getTitle(entry))),
        joinSentences(getMessage(`forgetHint_${kind}`), linkedHint),
        getMessage("forget"),
      ))
    )
      return;
    await callDaemon("/v1/forget", { account, [RECORD_FIELDS[kind]]: entry.id });
    if (kind === "friends") await clearUncheckedFriends();
    showToast(getMessage("forgotten"));
    await results.refresh();
  };
  /** @param {Entry} entry */
  const createEntryRow = (entry) => {
    const undoDismissal = async () => {
      await callDaemon("/v1/audit/fine", {
        account,
        [RECORD_FIELDS[kind]]: entry.id,
        fine: false,
      });
      await results.refresh();
    };
    const undoNoGroup = () =>
      callDaemon("/v1/plans/change", { account, placements: [{ friend: entry.id }] }).then(results.refresh);
    const createActions = () =>
      createBox(
        "line",
        createSiteLink(entry.url),
        entry.marks.includes("fine") && createButton(getMessage("auditAgain"), undoDismissal),
        entry.marks.includes("no_group") && createButton(getMessage("sortAgain"), undoNoGroup, "sort-again"),
        createButton(getMessage("forget"), () => forgetEntry(entry), "danger"),
      );
    const summary = createSummary(entry, thumbnails?.createThumbnail(entry.id));
    const details = createElement("details", { className: "grow" }, summary);
    details.addEventListener(
      "toggle",
      () => details.append(createBox("stack tight editor", createFactList(entry), createActions())),
      { once: true },
    );
    return createElement("li", { className: "entry" }, details);
  };

  const searchInput = createInput({ type: "search", id: "search" });
  const totalText = createElement("p", { className: "quiet", role: "status", id: "total" });
  const results = createPagedList(
    (limit) =>
      pollUntilReady(
        "/v1/search",
        { account, kind, text: searchInput.value, limit, ...selectedFilter },
        signal,
      ),
    (response, createMoreButton) => {
      totalText.textContent = getPluralMessage(`found_${kind}`, response.total);
      const isNarrowed = searchInput.value.trim() || selectedFilter;
      return [
        createList(...response.entries.map(createEntryRow)),
        !response.total && createMutedText(getMessage(isNarrowed ? "nothingFound" : `emptyList_${kind}`)),
        createMoreButton(response.total),
      ];
    },
  );
  const filterSelect = createSelect(
    [
      ["", getMessage("filter_all")],
      ...filters.map(
        ({ mark, reach }) =>
          /** @type {[string, string]} */ ([
            mark ?? reach,
            getMessage(mark ? `mark_${mark}` : `reach_${reach}`),
          ]),
      ),
    ],
    filter,
    (value) => {
      selectedFilter = filters.find((option) => (option.mark ?? option.reach) === value);
      return results.restart();
    },
  );
  filterSelect.id = "filter";
  const searchField = createField(getMessage(`search_${kind}`), searchInput);
  searchField.classList.add("grow");
  debounceInput(searchInput, results.restart);
  results.element.classList.toggle("gallery", kind === "photos");
  setChildren(
    root,
    thumbnails && createImageStatus(view, thumbnails),
    createCard(
      "",
      createBox("line search", searchField, createField(getMessage("showFilter"), filterSelect)),
      totalText,
      results.element,
    ),
  );
  await results.refresh();
};

/**
 * Returns the title of `entry`, or else its first tags, or else what its image looks like.
 * @param {Entry} entry
 */
const getTitle = ({ title, facts }) =>
  title || formatList(facts.tags?.slice(0, 6)) || describeUntitledPhoto(facts.shows);

/**
 * Returns the `summary` element of `entry`: `thumbnail`, title, badges and subtitle.
 * @param {Entry} entry
 * @param {HTMLElement} [thumbnail]
 */
function createSummary(entry, thumbnail) {
  const { groups, audience, members } = entry.facts;
  const subtitle = members
    ? getPluralMessage("found_friends", members.length)
    : formatList(groups) || audience?.[0];
  return createElement(
    "summary",
    {},
    thumbnail,
    createBidiText(getTitle(entry)),
    ...entry.marks.map((mark) => createElement("span", { className: "badge" }, getMessage(`mark_${mark}`))),
    subtitle && createElement("small", {}, createBidiText(subtitle)),
    entry.posted_at && createElement("small", {}, formatDateTime(entry.posted_at)),
  );
}

/**
 * Returns a definition list of the attributes and facts of `entry`.
 * @param {Entry} entry
 */
function createFactList({ facts, attributes }) {
  // The other aliases are the site's internal ids.
  const aliases = facts.aliases?.filter((alias) => /^[^\s/@:]+@[^\s/@]+$/.test(alias)) ?? [];
  const labeledAttributes = Object.entries(attributes).map(
    ([name, values]) => /** @type {const} */ ([getFieldLabel(name), values]),
  );
  const labeledFacts = Object.entries({ ...facts, aliases })
    .filter(([, values]) => values.length)
    .map(([fact, values]) => /** @type {const} */ ([getMessage(`fact_${fact}`), values]));
  return createElement(
    "dl",
    {},
    ...[...labeledAttributes, ...labeledFacts].flatMap(([name, values]) => [
      createElement("dt", {}, createBidiText(name)),
      createElement("dd", {}, formatList(values.map(isolateText))),
    ]),
  );
}
