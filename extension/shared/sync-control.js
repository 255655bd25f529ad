// The button, progress and result of an account's sync, in the toolbar and in the dashboard.

import { callDaemon } from "./daemon.js";
import { createElement, getMessage, getPluralMessage, setChildren } from "./dom.js";
import { logError } from "./error-log.js";
import { formatDateTime, formatTime, joinSentences } from "./format.js";
import { sendMessage } from "./messaging.js";

/** @import { SyncOptions, SyncRun } from "../background/sync/runs.js" */

// Progress is not written to storage, so an active run is polled. The interval is chosen by judgement.
const POLL_INTERVAL_MS = 400;

const STAGE_MESSAGE_KEYS = {
  friends: "syncStageFriends",
  photos: "syncStagePhotos",
  audiences: "syncStageAudiences",
  thumbnails: "syncStageThumbnails",
  mutuals: "syncStageMutuals",
  profiles: "syncStageProfiles",
};

/** @param {SyncRun | undefined} run */
const isActive = (run) => run?.state === "running" || run?.state === "waiting";

/**
 * Returns an element that starts, shows and cancels the sync of `account`, and keeps itself up to date.
 * @param {string} account
 * @param {{onStart?: (isFirst: boolean) => unknown, onProgress?: (run: SyncRun) => unknown,
 *   onFinish?: (run: SyncRun) => unknown, signal?: AbortSignal}} [options]
 *   `onStart` follows the user's click, and is told whether the account had never been read in full.
 *   `onProgress` is called at each poll of an active run.
 *   `onFinish` is called when a run that the element has shown ends, also
 *   if it stopped early. `signal` ends the updates.
 */
export function createSyncControl(account, { onStart, onProgress, onFinish, signal } = {}) {
  /** @type {string | null | undefined} */
  let syncedAt;
  const element = createElement("div", { className: "sync" });
  const statusText = createElement("span");
  const progressBar = createElement("progress");
  progressBar.style.cssText = "display: block; width: 100%; accent-color: var(--accent)";
  /** @param {MouseEvent} event */
  const openSite = async (event) => {
    if (!event.isTrusted) return;
    const { reason } = await sendMessage("openAccountTab", { account });
    if (reason) openFailure.textContent = getMessage(reason);
    openFailure.hidden = !reason;
  };
  const openButton = createElement(
    "button",
    { className: "sync-open primary", onclick: openSite },
    getMessage("openOnSite"),
  );
  const openFailure = createElement("p", { className: "warning", hidden: true });
  // Updated in place, so that the button keeps its focus and a click is not lost.
  const progressView = [
    createElement("p", { ariaLive: "off" }, createElement("label", {}, statusText, progressBar)),
    createElement(
      "button",
      { className: "sync-cancel", onclick: () => sendMessage("cancelSync", { account }) },
      getMessage("syncCancel"),
    ),
    " ",
    openButton,
    openFailure,
  ];

  /** @type {(labelKey: string, className: string, options?: SyncOptions) => HTMLElement} */
  const createStartButton = (labelKey, className, options) => {
    /** @param {MouseEvent} event */
    const onclick = async (event) => {
      if (!event.isTrusted) return;
      const isFirst = !syncedAt;
      await sendMessage("startSync", { account, ...options });
      await onStart?.(isFirst);
    };
    return createElement("button", { className, onclick }, getMessage(labelKey));
  };

  /** @param {(Node | string | false)[]} children */
  const showChildren = (children) => {
    const hadFocus = element.contains(document.activeElement);
    setChildren(element, ...children);
    if (hadFocus) element.querySelector("button")?.focus();
  };

  let updateCount = 0;
  let wasActive = false;
  const updateView = async () => {
    const updateNumber = ++updateCount;
    const isCurrent = () => updateNumber === updateCount && !signal?.aborted;
    const run = await sendMessage("getSyncRun", { account });
    if (run && isActive(run)) {
      if (!isCurrent()) return;
      statusText.textContent = describeProgress(run);
      openButton.hidden = run.state !== "waiting" || run.reason !== "syncNoTab";
      openFailure.hidden ||= openButton.hidden;
      Object.assign(progressBar, { max: run.totalCount || 1, value: run.doneCount });
      if (!wasActive) showChildren(progressView);
      wasActive = true;
      onProgress?.(run);
      setTimeout(() => isCurrent() && updateView(), POLL_INTERVAL_MS);
      return;
    }
    const status = await callDaemon("/v1/sync/status", { account }).catch((error) =>
      logError("getSyncStatus", error),
    );
    if (!isCurrent()) return;
    syncedAt = status?.synced_at;
    const isStopped = run?.state === "stopped";
    const labelKey = isStopped ? "syncContinue" : syncedAt ? "syncAgain" : "syncStart";
    showChildren([
      createElement("p", { className: isStopped ? "warning" : "" }, describeResult(run, syncedAt)),
      createStartButton(labelKey, syncedAt && !isStopped ? "sync-start" : "sync-start primary"),
      " ",
      run?.reason === "syncManyMissing"
        ? createStartButton("syncConfirmDeletions", "sync-confirm", { confirmsDeletions: true })
        : Boolean(syncedAt) && createStartButton("syncFull", "sync-full", { isFull: true }),
    ]);
    const hasEnded = wasActive;
    wasActive = false;
    if (hasEnded && run) await onFinish?.(run);
  };

  /** @param {object} changes */
  const handleChange = (changes) => {
    if (Object.keys(changes).some((key) => key.startsWith("syncRun "))) updateView();
  };
  chrome.storage.session.onChanged.addListener(handleChange);
  signal?.addEventListener("abort", () => chrome.storage.session.onChanged.removeListener(handleChange));
  updateView();
  return element;
}

/** @param {SyncRun} run It is running or waiting. */
function describeProgress({ state, stage, doneCount, totalCount, reason, retryAt }) {
  if (state === "running") return getMessage(STAGE_MESSAGE_KEYS[stage], doneCount, totalCount);
  if (!retryAt || reason === "syncWaitingForDaemon") return getMessage(reason ?? "syncNoTab");
  const time = formatTime(retryAt);
  return getMessage(reason === "siteRateLimited" ? "syncWaitingForLimit" : "syncWaitingForSite", time);
}

/**
 * @param {SyncRun | undefined} run It has ended.
 * @param {string | null | undefined} syncedAt
 */
function describeResult(run, syncedAt) {
  const time = syncedAt && formatDateTime(syncedAt);
  const sentences = [
    run?.reason && getMessage(run.reason),
    time ? getMessage("syncedAt", time) : getMessage(run ? "syncPartial" : "syncOffer"),
    run?.failedCount && getPluralMessage("syncFailedCount", run.failedCount),
    run?.failedImageCount && getPluralMessage("syncFailedImageCount", run.failedImageCount),
  ];
  return joinSentences(...sentences);
}
