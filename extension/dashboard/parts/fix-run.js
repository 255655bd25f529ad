// Starts runs of fixes, and shows their progress and what the site confirmed for each photo.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage, getPluralMessage, setChildren } from "../../shared/dom.js";
import { joinSentences } from "../../shared/format.js";
import { sendMessage } from "../../shared/messaging.js";
import { watchRun } from "../../shared/site-run.js";
import { showToast } from "./feedback.js";
import { createBox, createButton, createLink, createList, createWarning } from "./layout.js";
import { createPagedList } from "./loading.js";
import { createPhotoRow } from "./records.js";
import { ThumbnailLoader } from "./thumbnails.js";

/** @import { FixResult, FixRun, FixTask } from "../../background/fixes.js" */
/** @import { View } from "../pages.js" */

/**
 * Starts `tasks` on the site of `account`, if the user made the click `event`.
 * @param {Event} event
 * @param {string} account
 * @param {FixTask[]} tasks
 * @param {FixResult[]} [results] The results of an earlier run of `tasks`, which this one continues.
 */
export async function startFixes(event, account, tasks, results) {
  if (!event.isTrusted || !tasks.length) return;
  if (!(await sendMessage("startFixRun", { account, tasks, results })))
    showToast(getMessage("fixesBusy"), { isError: true });
}

/**
 * Returns the tasks that undo the last fix of each of `photoIds`.
 * @param {string[]} photoIds
 * @returns {FixTask[]}
 */
export const createUndoTasks = (photoIds) => photoIds.map((photo) => ({ type: "undo", photo }));

/** @param {FixResult} result */
const isSuccess = ({ outcome }) => outcome === "done" || outcome === "already";

/** @param {FixResult} result */
const isRetryable = ({ outcome }) => outcome === "failed" || outcome === "unconfirmed";

/**
 * Returns a self-updating card with the active or last run of `view.account`. It is hidden if there is none.
 * @param {View} view
 * @param {() => unknown} onFinish Called when a run has ended, since the photos have changed.
 */
export function createFixRunStatus(view, onFinish) {
  const element = createElement("section", {
    id: "fix-run",
    className: "card",
    role: "status",
    hidden: true,
  });
  const label = createElement("span");
  const progress = createElement("progress");
  // The same elements stay during a run, so that the button keeps its focus.
  const progressLine = createBox(
    "line",
    createElement("label", { className: "field grow" }, label, progress),
    createButton(getMessage("cancel"), () => sendMessage("cancelFixRun")),
  );
  /** @type {string | undefined} */
  let previousJson;
  /** @param {FixRun | undefined} anyRun */
  const renderRun = async (anyRun) => {
    const run = anyRun?.account === view.account ? anyRun : undefined;
    const [isFirstRender, json] = [previousJson === undefined, JSON.stringify(run ?? null)];
    if (json === previousJson) return;
    previousJson = json;
    element.hidden = !run;
    element.classList.toggle("running", Boolean(run?.isRunning));
    if (run?.isRunning) {
      const finishedCount = Math.max(run.results.length - 1, 0);
      label.textContent = getMessage("fixesProgress", finishedCount, run.tasks.length);
      Object.assign(progress, { max: run.tasks.length, value: finishedCount });
      if (!progressLine.isConnected) setChildren(element, progressLine);
    } else if (run) {
      setChildren(element, ...renderResults(view, run));
      if (isFirstRender) return;
      // The heading, since the card can be taller than the viewport. Loading the lists again moves it.
      const showHeading = () => element.firstElementChild?.scrollIntoView({ block: "center" });
      showHeading();
      await onFinish();
      showHeading();
    }
  };
  watchRun("fixRun", () => sendMessage("getFixRun"), renderRun, view.signal);
  return element;
}

/**
 * Returns the summary of the finished `run`, its retry and undo buttons, and a row for each photo that failed.
 * @param {View} view
 * @param {FixRun} run
 */
function renderResults({ account, signal }, { tasks, results, reason }) {
  const [totalCount, isUndo] = [tasks.length, tasks.every(({ type }) => type === "undo")];
  /** @param {FixResult["outcome"][]} outcomes */
  const listPhotoIds = (...outcomes) =>
    results.filter(({ outcome }) => outcomes.includes(outcome)).map(({ photo }) => photo);
  const [doneCount, alreadyCount] = [listPhotoIds("done").length, listPhotoIds("already").length];
  const undoableIds = isUndo ? [] : listPhotoIds("done", "different", "unconfirmed");
  const failures = new Map(
    results.filter((result) => !isSuccess(result)).map((result) => [result.photo, result]),
  );
  const thumbnails = new ThumbnailLoader(account, signal);
  const failureList = createPagedList(
    (limit) => callDaemon("/v1/photos", { account, photos: [...failures.keys()].slice(0, limit) }),
    ({ photos }, createMoreButton) => [
      createList(
        ...photos.map((photo) =>
          createPhotoRow(
            photo,
            thumbnails.createThumbnail(photo.id),
            false,
            describeFailure(failures.get(photo.id), reason),
          ),
        ),
      ),
      createMoreButton(failures.size),
    ],
  );
  if (failures.size) failureList.refresh();
  const skippedCount = totalCount - results.length;
  const retryCount = skippedCount + results.filter(isRetryable).length;
  const exposedCount =
    tasks[0]?.type === "exclude" ? totalCount - listPhotoIds("done", "already", "gone").length : 0;
  return [
    createBox(
      "line between",
      createElement("h2", {}, getPluralMessage(isUndo ? "fixesUndone" : "fixesDone", totalCount, doneCount)),
      createBox(
        "line",
        retryCount > 0 &&
          createButton(
            getPluralMessage("fixesRetry", retryCount),
            (event) => startFixes(event, account, tasks, results),
            "primary retry-fixes",
          ),
        undoableIds.length > 0 &&
          createButton(
            getMessage("undo"),
            (event) => startFixes(event, account, createUndoTasks(undoableIds)),
            "undo-fixes",
          ),
        (undoableIds.length > 0 || (isUndo && retryCount > 0)) &&
          createLink("#audit/fixed", getMessage("fixesSeeAll"), "button"),
        createButton(getMessage("close"), () => sendMessage("clearFixRun")),
      ),
    ),
    exposedCount > 0 && createWarning(getPluralMessage("keepOutIncomplete", exposedCount)),
    alreadyCount > 0 && createElement("p", {}, getPluralMessage("fixesAlready", alreadyCount)),
    reason && createWarning(getMessage(reason)),
    skippedCount > 0 && createElement("p", {}, getPluralMessage("fixesSkipped", skippedCount)),
    failures.size > 0 && failureList.element,
  ];
}

/**
 * Returns the sentences that say what happened to the photo of `result`.
 * @param {FixResult | undefined} result
 * @param {string | undefined} runReason Why the run ended, which the card says already.
 */
const describeFailure = (result, runReason) =>
  joinSentences(
    getMessage(`fixOutcome_${result?.outcome}`),
    result?.reason && result.reason !== runReason && getMessage(result.reason),
  );
