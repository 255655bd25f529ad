// Runs imports one after another, whichever page of the dashboard is shown. The daemon parses each export,
// and requests the byte ranges that it needs.

import { uploadToDaemon } from "../../background/daemon.js";
import { callDaemon } from "../../shared/daemon.js";
import { getMessage } from "../../shared/dom.js";
import { showToast } from "./feedback.js";

/** @import { ImportProgress, StartImportRequest } from "schema" */
/** @import { MessageError } from "../../shared/messaging.js" */

/** @typedef {{name: string, file: File}} NamedFile */
/**
 * `answerPreview` is set while the preview waits for the user. The task has ended once it has an `error` or
 * `progress.report`.
 * @typedef {object} ImportTask
 * @property {NamedFile[]} files
 * @property {Omit<StartImportRequest, "files">} options
 * @property {ImportProgress} [progress]
 * @property {MessageError} [error]
 * @property {(isConfirmed: boolean) => void} [answerPreview]
 */

/**
 * The waiting, running and ended tasks, oldest first.
 * @type {Set<ImportTask>}
 */
export const importTasks = new Set();
/** Dispatches "change" with the task that changed as `detail`. It is cancelled by a page that shows the task. */
export const importEvents = new EventTarget();
let queueTail = Promise.resolve();

/** @param {ImportTask} task */
const hasEnded = ({ error, progress }) => Boolean(error || progress?.report);

/**
 * Returns whether a page shows `task`.
 * @param {ImportTask} task
 */
const notifyChange = (task) =>
  !importEvents.dispatchEvent(new CustomEvent("change", { detail: task, cancelable: true }));

/** @param {ImportTask} task */
export function removeImport(task) {
  importTasks.delete(task);
  notifyChange(task);
}

/**
 * Queues an import of `files`.
 * @param {NamedFile[]} files
 * @param {ImportTask["options"]} [options]
 */
export function enqueueImport(files, options = { preview: true }) {
  const task = { files, options };
  importTasks.add(task);
  notifyChange(task);
  queueTail = queueTail.then(() => runTask(task));
}

/** @param {ImportTask} task */
async function runTask(task) {
  try {
    await uploadFiles(task, task.options);
  } catch (error) {
    task.error = /** @type {MessageError} */ (error);
  }
  if (!notifyChange(task) && importTasks.has(task))
    showToast(task.error?.message ?? getMessage("importFinished"), { isError: Boolean(task.error) });
}

/**
 * @param {ImportTask} task
 * @param {ImportTask["options"]} options
 * @returns {Promise<void>}
 */
async function uploadFiles(task, options) {
  const files = task.files.map(({ name, file }) => ({ name, size: file.size }));
  task.progress = await callDaemon("/v1/import/start", { files, ...options });
  while (!task.progress.report) {
    /** @type {ImportProgress} */
    const { job, need, preview } = task.progress;
    if (preview) {
      const isConfirmed = await requestConfirmation(task);
      const answer = await callDaemon("/v1/import/step", { job, is_confirmed: isConfirmed }).catch(
        // The daemon drops a parsed export that waits for long.
        (error) => (error.code === "no_such_import" ? undefined : Promise.reject(error)),
      );
      if (!isConfirmed) return removeImport(task);
      if (!answer) return uploadFiles(task, { ...options, preview: false });
      task.progress = answer;
      continue;
    }
    notifyChange(task);
    task.progress = need
      ? await uploadToDaemon(
          "/v1/import/step",
          { job },
          task.files[need.file].file.slice(need.start, need.end),
        )
      : await callDaemon("/v1/import/step", { job });
  }
}

/**
 * @param {ImportTask} task
 * @returns {Promise<boolean>}
 */
async function requestConfirmation(task) {
  const { promise, resolve } = Promise.withResolvers();
  task.answerPreview = resolve;
  if (!notifyChange(task)) showToast(getMessage("importAwaitsConfirmation"), { isError: true });
  const isConfirmed = await promise;
  task.answerPreview = undefined;
  return isConfirmed;
}

// Only this tab can read the files.
addEventListener("beforeunload", (event) => {
  if ([...importTasks].some((task) => !hasEnded(task) && !task.answerPreview)) event.preventDefault();
});
