// The photos that one friend can open, and why.

import { callDaemon, pollUntilReady } from "../../shared/daemon.js";
import { createElement, getMessage, getPluralMessage, setChildren } from "../../shared/dom.js";
import { formatInlineName, formatInlineNames, formatList, joinSentences } from "../../shared/format.js";
import { createFixRunStatus } from "../parts/fix-run.js";
import { createImageStatus } from "../parts/image-status.js";
import { createKeepOutButton } from "../parts/keep-out.js";
import {
  createBar,
  createBidiText,
  createBox,
  createButton,
  createCard,
  createField,
  createInput,
  createLink,
  createList,
  createMutedText,
  createOption,
  createStat,
  createWarning,
} from "../parts/layout.js";
import { createPagedList, debounceInput } from "../parts/loading.js";
import { createPhotoRow } from "../parts/records.js";
import { ThumbnailLoader } from "../parts/thumbnails.js";

/** @import { Entry, ViewAsResponse, ViewedPhoto } from "schema" */
/** @import { View } from "../pages.js" */

/**
 * Renders a friend selector, and the photos of `view.account` that the selected viewer can open.
 * @param {View} view
 */
export async function renderViewAs(view) {
  const { root, account, signal } = view;
  const thumbnails = new ThumbnailLoader(account, signal);
  /** @type {Entry | undefined} Undefined stands for an anonymous viewer. */
  let viewer;
  const hiddenCheckbox = createInput({ type: "checkbox", id: "hidden" });
  const hiddenOption = createOption(hiddenCheckbox, getMessage("showHidden"));
  const searchInput = createInput({ type: "search", id: "search" });

  /** @param {Entry} [entry] */
  const createViewerRow = (entry) => {
    const element = createButton(
      createBidiText(entry?.title ?? getMessage("aStranger")),
      () => {
        viewer = entry;
        for (const button of viewers.element.querySelectorAll(".person"))
          button.ariaPressed = String(button === element);
        return photos.restart();
      },
      "person",
    );
    const subtitle = entry ? formatList(entry.facts.groups) : getMessage("anyoneOnline");
    if (subtitle) element.append(createElement("small", {}, createBidiText(subtitle)));
    element.ariaPressed = String(entry?.id === viewer?.id);
    return createElement("li", {}, element);
  };
  const viewers = createPagedList(
    (limit) =>
      pollUntilReady("/v1/search", { account, kind: "friends", text: searchInput.value, limit }, signal),
    ({ entries, total }, createMoreButton) => [
      createList(!searchInput.value && createViewerRow(), ...entries.map(createViewerRow)),
      searchInput.value && !total && createMutedText(getMessage("nothingFound")),
      createMoreButton(total),
    ],
  );

  /** @param {ViewedPhoto} viewed */
  const createViewedPhotoRow = ({ photo, sensitive, why, unsure }) =>
    createPhotoRow(
      photo,
      thumbnails.createThumbnail(photo.id),
      sensitive && createElement("span", { className: "badge flag" }, getMessage("sensitive")),
      joinSentences(why, unsure && getMessage("viewNotCertain")),
    );
  /** @param {ViewAsResponse} response */
  const renderCounts = ({ visible, sensitive, hidden, unknown, unsure = 0, groups, notes, coverage }) => [
    groups.length > 0 && createMutedText(getMessage("inGroups", formatInlineNames(groups))),
    createBox(
      "stats",
      createStat(visible, getPluralMessage("canOpen", visible)),
      createStat(sensitive, getPluralMessage("ofThemSensitive", sensitive), sensitive ? "alert" : ""),
      createStat(hidden, getPluralMessage("hiddenFromThem", hidden)),
      unknown > 0 && createStat(unknown, getMessage("audienceUnknown")),
      unsure > 0 && createStat(unsure, getPluralMessage("viewUnsureCount", unsure)),
    ),
    createBar([
      ["public", sensitive],
      ["some", visible - sensitive],
      ["unknown", hidden],
    ]),
    ...notes.map(createWarning),
    unknown > 0 && createMutedText(createLink("#data/photos/unknown", getMessage("listUnknown"))),
    coverage && createMutedText(coverage),
  ];
  const summary = createElement("div", { className: "stack tight", role: "status", id: "summary" });
  /** @type {import("../parts/loading.js").PagedList} */
  const photos = createPagedList(
    (limit) =>
      Promise.all([
        pollUntilReady(
          "/v1/view-as",
          { account, friend: viewer?.id, hidden: hiddenCheckbox.checked, limit },
          signal,
        ),
        viewer && callDaemon("/v1/exclusions", { account }),
      ]),
    ([response, exclusions], createMoreButton) => {
      const isExcluded = exclusions?.excluded.some(({ id }) => id === viewer?.id);
      const heading = viewer
        ? getMessage("whatTheySee", formatInlineName(viewer.title))
        : getMessage("whatStrangerSees");
      const keepOutButton = viewer && createKeepOutButton(view, viewer.id, viewer.title, photos.refresh);
      setChildren(
        summary,
        createBox("line between", createElement("h2", {}, heading), keepOutButton),
        viewer && isExcluded && createMutedText(getMessage("exclusionAdded", formatInlineName(viewer.title))),
        ...renderCounts(response),
      );
      return [
        createList(...response.photos.map(createViewedPhotoRow)),
        !(response.visible + response.hidden) && createMutedText(getMessage("noPhotosHint")),
        createMoreButton(hiddenCheckbox.checked ? response.hidden : response.visible),
      ];
    },
  );

  debounceInput(searchInput, viewers.restart);
  hiddenCheckbox.addEventListener("change", photos.restart);
  viewers.element.classList.add("people");
  photos.element.classList.add("gallery");
  setChildren(
    root,
    createImageStatus(view, thumbnails),
    createFixRunStatus(view, photos.refresh),
    createBox(
      "split picking",
      createCard("", createField(getMessage("findFriend"), searchInput), viewers.element),
      createCard("", summary, hiddenOption, photos.element),
    ),
  );
  await Promise.all([viewers.refresh(), photos.refresh()]);
}
