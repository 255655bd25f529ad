// Builds the elements of a suggestion: the suggested choice, its reasons, and the other choices.

import { createElement, getMessage, getPluralMessage } from "../shared/dom.js";
import { formatInlineName, formatPercent } from "../shared/format.js";
import { getPreselectedGroupIds, isJoined } from "./state.js";

/** @import { SuggestAudienceResponse, SuggestGroupsResponse, GroupViewsResponse, RankedGroup } from "schema" */
/** @import { PickedFile } from "../content/file-batch.js" */
/** @import { Child } from "../shared/dom.js" */

/**
 * @param {{type: string, id: string, value: string, checked: boolean, disabled?: boolean}} input
 * @param {string} name
 * @param {boolean} isSuggested
 * @param {string} [detail]
 */
export function createChoice(input, name, isSuggested, detail) {
  const className = isSuggested ? "choice suggested" : "choice";
  return createElement(
    "label",
    { className },
    createElement("input", { name: "choice", ...input }),
    createElement("span", { dir: "auto" }, name),
    detail && createElement("small", {}, detail),
  );
}

/** @param {string[]} reasons */
export const createReasonList = (reasons) =>
  reasons.length > 0 &&
  createElement("ul", { className: "reasons" }, ...reasons.map((reason) => createElement("li", {}, reason)));

/**
 * @param {Child[]} choices
 * @param {boolean} open
 */
const createOtherChoices = (choices, open) =>
  choices.length > 0 &&
  createElement(
    "details",
    { open },
    createElement("summary", { id: "others" }, getMessage("otherChoices")),
    ...choices,
  );

/** @param {string} text */
export const createWarning = (text) => createElement("p", { className: "warning" }, text);

/** The id of the checkbox "No group". Its value is empty, which no group's id is. */
export const NO_GROUP_INPUT_ID = "no-group";

/** @param {string} groupId */
export const getGroupInputId = (groupId) => `group ${groupId}`;

/**
 * Builds a checkbox for each group, whose value is the group's id.
 * @param {SuggestGroupsResponse} suggestion
 * @param {string[]} current The groups that the friend is in already.
 * @returns {Child[]}
 */
export function createGroupChoices({ groups, notes }, current) {
  const preselectedIds = getPreselectedGroupIds(groups, current);
  const noGroupInput = { type: "checkbox", id: NO_GROUP_INPUT_ID, value: "", checked: false };
  const noGroupRows = groups.some((group) => isJoined(group, current))
    ? []
    : [createChoice(noGroupInput, getMessage("noGroup"), false)];
  /** @param {RankedGroup} group */
  const createGroupRow = (group) => {
    const joined = isJoined(group, current);
    const input = {
      type: "checkbox",
      id: getGroupInputId(group.id),
      value: group.id,
      checked: joined || preselectedIds.includes(group.id),
      disabled: joined,
    };
    const detail = joined ? getMessage("alreadyIn") : formatPercent(group.probability);
    return createChoice(input, group.name, group.recommended, detail);
  };
  const recommendedGroups = groups.filter((group) => group.recommended);
  return [
    ...recommendedGroups.flatMap((group) => [
      createGroupRow(group),
      !isJoined(group, current) && createReasonList(group.reasons),
    ]),
    ...notes.map((note) => createElement("p", { className: "quiet" }, note)),
    createOtherChoices(
      [...groups.filter((group) => !group.recommended).map(createGroupRow), ...noGroupRows],
      !recommendedGroups.length,
    ),
  ];
}

/**
 * Builds a line for each of `groups` with the number of photos that the friend could see as its member.
 * @param {RankedGroup[]} groups
 * @param {GroupViewsResponse["groups"]} views
 */
export const createVisibilityLines = (groups, views) =>
  groups.map(({ id, name }) => {
    const { photos = 0, sensitive = 0 } = Object.hasOwn(views, id) ? views[id] : {};
    const line = sensitive
      ? getPluralMessage("groupSees", photos, sensitive, formatInlineName(name))
      : getPluralMessage("groupSeesNoneSensitive", photos, formatInlineName(name));
    return photos > 0 && createElement("p", {}, line);
  });

/** @param {string} thumbnail A WebP file in base64. */
export const createThumbnail = (thumbnail) =>
  createElement("img", { className: "thumbnail", src: `data:image/webp;base64,${thumbnail}`, alt: "" });

/** @param {string[]} thumbnails */
const createSimilarPhotos = (thumbnails) =>
  thumbnails.length > 0 &&
  createElement(
    "div",
    {
      id: "similar",
      role: "img",
      ariaLabel: getMessage("similarPhotos"),
      title: getMessage("similarPhotos"),
    },
    ...thumbnails.map(createThumbnail),
  );

/**
 * Builds a radio button for each choice, whose value is its access as JSON.
 * @param {SuggestAudienceResponse} suggestion
 * @param {string[]} similarThumbnails Those of the earlier photos that the reasons refer to.
 * @returns {Child[]}
 */
export function createAudienceChoices({ choices, reasons, warnings }, similarThumbnails) {
  const [first, ...rest] = choices.map(({ label, access }, index) => {
    const value = JSON.stringify(access);
    // It is empty where the site can express nothing as narrow as the suggestion.
    const disabled = !Object.keys(access).length;
    const input = { type: "radio", id: `audience ${value}`, value, checked: index === 0, disabled };
    return createChoice(input, label, index === 0);
  });
  // The warnings precede the reasons, since the end of a long list is scrolled out of view.
  return [
    first,
    ...warnings.map(createWarning),
    createReasonList(reasons),
    createSimilarPhotos(similarThumbnails),
    createOtherChoices(rest, false),
  ];
}

/** @type {Partial<Record<NonNullable<PickedFile["analysis"]>, string>>} */
export const ANALYSIS_FAILURE_KEYS = {
  notImage: "fileNotImage",
  tooLarge: "fileTooLarge",
  failed: "fileNotAnalysed",
};

/**
 * One list item for each picked file: first those that could not be analysed, then the deciding file.
 * @param {PickedFile[]} files
 * @param {Map<string, string>} thumbnails By file id.
 * @param {number | undefined} decidingIndex An index into `files`, if there is a suggestion for them.
 */
export function createFileItems(files, thumbnails, decidingIndex) {
  const rankedItems = files.map(({ id, file_name, analysis }, index) => {
    const failureKey = analysis && ANALYSIS_FAILURE_KEYS[analysis];
    const isDeciding = files.length > 1 && index === decidingIndex;
    const thumbnail = thumbnails.get(id);
    const item = createElement(
      "li",
      {},
      thumbnail ? createThumbnail(thumbnail) : createElement("span", { className: "thumbnail" }),
      createElement(
        "span",
        {},
        createElement("bdi", {}, file_name),
        isDeciding && createElement("strong", {}, getMessage("decidingFile")),
        failureKey && createElement("strong", {}, getMessage(failureKey)),
      ),
    );
    return { item, rank: 2 * Number(Boolean(failureKey)) + Number(isDeciding) };
  });
  return rankedItems.sort((a, b) => b.rank - a.rank).map(({ item }) => item);
}
