// The checkup: what was read of an account, who can see how much, and what to do first.

import { callDaemon, pollUntilReady } from "../../shared/daemon.js";
import { createElement, getMessage, getPluralMessage, setChildren } from "../../shared/dom.js";
import { createSyncControl } from "../../shared/sync-control.js";
import { createFindingList } from "../parts/findings.js";
import { createFixRunStatus } from "../parts/fix-run.js";
import { createImageStatus } from "../parts/image-status.js";
import {
  createBidiText,
  createBox,
  createCard,
  createLink,
  createList,
  createMutedText,
  createStat,
} from "../parts/layout.js";
import { countPhotos, renderReachCounts } from "../parts/legend.js";
import { createPagedList, refreshLists } from "../parts/loading.js";
import { createAnalysisWatcher } from "../parts/pending-analysis.js";
import { findAdapter } from "../parts/sites.js";
import { ThumbnailLoader } from "../parts/thumbnails.js";

/** @import { AccountOverview, BacklogResponse, GroupViewsResponse } from "schema" */
/** @import { SyncRun } from "../../background/sync/runs.js" */
/** @import { View } from "../pages.js" */

/** How many groups "Who can see how much" lists. Chosen by judgement. */
const MAX_LISTED_GROUPS = 5;
/** How often the counts are loaded again while a sync shows its progress. Chosen by judgement. */
const COUNTS_INTERVAL_MS = 1500;
/** The sync stages during which the stored photos and audiences are incomplete. */
const INCOMPLETE_STAGES = ["friends", "photos", "audiences"];

/**
 * Renders the checkup of `view.account`, and renders it again when a sync ends.
 * @param {View} view
 */
export async function renderCheckup(view) {
  const { root, account, status, signal, rerender } = view;
  const getOverview = async () => (await callDaemon("/v1/overview", { account })).accounts[0];
  const counts = createPagedList(getOverview, (overview) => [createCounts(overview)]);
  const checkAnalysis = createAnalysisWatcher(account, signal, () => viewers.refresh());
  /** @type {import("../parts/loading.js").PagedList} */
  const viewers = createPagedList(
    async () => {
      const isPending = await checkAnalysis();
      return Promise.all([
        getOverview(),
        pollUntilReady("/v1/view-as/groups", { account }, signal),
        isPending,
      ]);
    },
    ([overview, views, isPending]) => renderViewers(overview, views, isPending),
  );
  const friends = createPagedList(
    () =>
      Promise.all([
        getOverview(),
        pollUntilReady("/v1/groups/backlog", { account, limit: 1, reasons: false, wait: false }, signal),
      ]),
    ([overview, backlog]) => renderFriends(overview, backlog),
  );
  const thumbnails = new ThumbnailLoader(account, signal);
  const findings = createFindingList(view, thumbnails);
  const refreshPhotos = () => Promise.all([viewers.refresh(), findings.refresh()]);
  const summary = createBox(
    "split even",
    createCard(getMessage("checkupWho"), viewers.element),
    createCard(getMessage("checkupFriends"), friends.element),
  );
  const pendingNote = createMutedText(getMessage("checkupPending"));
  pendingNote.hidden = true;
  let hasSeenSync = false;
  /**
   * Hides the results while `run` is in one of `INCOMPLETE_STAGES`, and loads them again afterwards.
   * @param {SyncRun} run
   */
  const handleSyncProgress = async ({ stage }) => {
    const isIncomplete = INCOMPLETE_STAGES.includes(stage);
    // The results may have been loaded before the sync began.
    if (!hasSeenSync) refreshLists();
    hasSeenSync = true;
    if (isIncomplete === !pendingNote.hidden) return;
    pendingNote.hidden = !isIncomplete;
    if (!isIncomplete) await Promise.all([refreshPhotos(), friends.refresh()]);
    summary.hidden = findings.element.hidden = !pendingNote.hidden;
  };

  const syncControl = findAdapter(status, account)?.sync
    ? createSyncControl(account, { onProgress: handleSyncProgress, onFinish: rerender, signal })
    : createMutedText(
        `${getMessage("checkupNoSync")} `,
        createLink("#data/manage", getMessage("checkupImport")),
      );
  const timer = setInterval(
    () => syncControl.querySelector("progress") && counts.refresh(),
    COUNTS_INTERVAL_MS,
  );
  signal.addEventListener("abort", () => clearInterval(timer));
  setChildren(
    root,
    createCard(getMessage("checkupRead"), counts.element, syncControl),
    createImageStatus(view, thumbnails, refreshPhotos),
    pendingNote,
    summary,
    createFixRunStatus(view, refreshPhotos),
    findings.element,
  );
  await Promise.all([counts.refresh(), refreshPhotos(), friends.refresh()]);
}

/**
 * Returns the numbers of friends, groups and photos in `overview`.
 * @param {AccountOverview} overview
 */
function createCounts({ friends, groups, photos }) {
  const [groupCount, photoCount] = [groups.filter(({ draft }) => !draft).length, countPhotos(photos)];
  return createBox(
    "stats",
    createStat(friends, getPluralMessage("friendsStat", friends)),
    createStat(groupCount, getPluralMessage("groupsStat", groupCount)),
    createStat(photoCount, getPluralMessage("photosStat", photoCount)),
  );
}

/**
 * Returns the photos by reach, and the groups whose members can open the most sensitive photos.
 * @param {AccountOverview} overview
 * @param {GroupViewsResponse} views
 * @param {boolean} isPending Whether photos await analysis, so that the sensitive ones cannot be counted yet.
 */
function renderViewers({ photos, groups }, views, isPending) {
  if (!countPhotos(photos)) return [createMutedText(getMessage("emptyList_photos"))];
  const groupViews = groups
    .filter(({ size }) => size > 0)
    .flatMap(({ id, name }) => (Object.hasOwn(views.groups, id) ? [{ name, ...views.groups[id] }] : []))
    .sort((a, b) => b.sensitive - a.sensitive || b.photos - a.photos);
  const omittedCount = groupViews.length - MAX_LISTED_GROUPS;
  const groupRows = groupViews
    .slice(0, MAX_LISTED_GROUPS)
    .map(({ name, photos: photoCount, sensitive }) =>
      createElement(
        "li",
        { className: "group-views" },
        createBidiText(name),
        createElement(
          "small",
          {},
          getPluralMessage(isPending ? "found_photos" : "checkupGroupViews", photoCount, sensitive),
        ),
      ),
    );
  return [
    createBox(
      "stack tight",
      createElement("p", {}, getPluralMessage("checkupStranger", photos.public ?? 0)),
      ...renderReachCounts(photos),
      createList(...groupRows),
      omittedCount > 0 && createMutedText(getPluralMessage("andMore", omittedCount)),
      createBox("line", createLink("#viewAs", getMessage("checkupViewAs"), "button")),
    ),
  ];
}

/**
 * Returns how many friends can be sorted now, and the link to the page that does it fastest.
 * @param {AccountOverview} overview
 * @param {BacklogResponse} backlog
 */
function renderFriends({ friends, groups }, { unsorted, confident_count: confidentCount }) {
  if (!unsorted) return [createMutedText(getMessage(friends ? "checkupAllSorted" : "emptyList_friends"))];
  const summary = confidentCount
    ? getPluralMessage("checkupConfident", confidentCount, unsorted)
    : getPluralMessage("checkupUnsorted", unsorted);
  return [
    createElement("p", {}, summary),
    createBox(
      "line",
      confidentCount > 0 &&
        createLink("#sort/confident", getPluralMessage("reviewConfident", confidentCount), "button primary"),
      groups.length < 2 && createLink("#sort/drafts", getMessage("tryDrafts"), "button"),
      unsorted > confidentCount &&
        createLink("#sort/cards", getPluralMessage("friendsToSort", unsorted - confidentCount), "button"),
    ),
  ];
}
