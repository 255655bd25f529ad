// Shows one import: its progress, its preview, its report or its error.

import { createElement, getMessage, getPluralMessage } from "../../shared/dom.js";
import { formatInlineName, formatList, formatNumber } from "../../shared/format.js";
import { enqueueImport, removeImport } from "./import-queue.js";
import {
  createBidiText,
  createBox,
  createButton,
  createChips,
  createField,
  createForm,
  createInput,
  createLink,
  createMutedText,
  createSubmitButton,
  createWarning,
} from "./layout.js";

/** @import { ImportReport } from "schema" */
/** @import { ImportTask } from "./import-queue.js" */

/** How many of an export's groups a preview names. Chosen by judgement. */
const MAX_LISTED_GROUPS = 12;

/**
 * Returns the elements that show `task`.
 * @param {ImportTask} task
 */
export function renderImportTask(task) {
  const names = new Set(task.files.map(({ name }) => name.split("/")[0]));
  const title = createElement("h3", {}, createBidiText(formatList([...names].slice(0, 3))));
  const { progress, error, answerPreview } = task;
  if (error?.code === "which_account") return [title, ...renderAccountChoice(task, error.choices ?? [])];
  if (error) return [title, createWarning(error.message)];
  if (!progress) return [title, createMutedText(getMessage("importWaiting"))];
  if (progress.report) return [title, ...renderResult(task, progress.report)];
  if (progress.preview && answerPreview) return [title, ...renderPreview(progress.preview, answerPreview)];
  const stage = createElement("span", {}, getMessage(`import_${progress.stage}`));
  return [
    title,
    createElement(
      "label",
      { className: "field" },
      stage,
      createElement("progress", { value: progress.done }),
    ),
  ];
}

/**
 * Replaces `task` by an import of the same files with further `options`.
 * @param {ImportTask} task
 * @param {ImportTask["options"]} options
 */
function restartImport(task, options) {
  removeImport(task);
  enqueueImport(task.files, { ...task.options, preview: false, ...options });
}

/**
 * @param {ImportTask} task
 * @param {string[]} accounts
 */
function renderAccountChoice(task, accounts) {
  const input = createInput({ required: true, placeholder: "server.example/ada" });
  /** @param {string} account */
  const chooseAccount = (account) => restartImport(task, { account, preview: true });
  return [
    createElement("p", {}, getMessage("importWhose")),
    createBox(
      "line choices",
      ...accounts.map((account) => createButton(account, () => chooseAccount(account))),
    ),
    createForm(
      () => chooseAccount(input.value.trim()),
      createField(getMessage("importOtherAccount"), input),
      createSubmitButton(getMessage("importUseAccount")),
    ),
  ];
}

/**
 * @param {ImportReport} report
 * @param {(isConfirmed: boolean) => void} answerPreview
 */
const renderPreview = (report, answerPreview) => [
  ...report.accounts.flatMap(({ account, groups, read }) => [
    createElement("p", {}, describeRecords("importPreview", account, read)),
    createChips(
      groups.map(({ name, members }) => `${name} (${formatNumber(members)})`),
      MAX_LISTED_GROUPS,
    ),
  ]),
  ...renderRemarks(report),
  createBox(
    "line",
    createButton(getMessage("importConfirm"), () => answerPreview(true), "primary confirm-import"),
    createButton(getMessage("cancel"), () => answerPreview(false), "cancel-import"),
  ),
];

/**
 * @param {ImportTask} task
 * @param {ImportReport} report
 */
function renderResult(task, report) {
  const keptCount = report.accounts.reduce((sum, account) => sum + account.kept, 0);
  return [
    ...report.accounts.map(({ account, read }) =>
      createElement("p", { className: "good" }, describeRecords("imported", account, read)),
    ),
    !report.import_id && createWarning(getMessage("importFoundNothing")),
    ...renderRemarks(report),
    keptCount > 0 &&
      createBox(
        "line",
        createMutedText(getPluralMessage("importKept", keptCount)),
        createButton(getMessage("importNewer"), () => restartImport(task, { newer: true })),
      ),
    report.accounts.length > 0 && createElement("p", {}, createLink("#overview", getMessage("seeOverview"))),
  ];
}

/**
 * @param {string} messageKey
 * @param {string} account
 * @param {import("schema").RecordCounts} counts
 */
export const describeRecords = (messageKey, account, { friends = 0, groups = 0, photos = 0 }) =>
  getMessage(messageKey, formatInlineName(account), friends, groups, photos);

/** @param {ImportReport} report */
const renderRemarks = ({ notes, skipped, not_understood, reason_labels }) => [
  ...notes.map((note) => createMutedText(note)),
  ...Object.entries(skipped).map(([reason, count]) =>
    createMutedText(getMessage("importSkipped", count, reason_labels?.[reason] ?? reason)),
  ),
  ...Object.entries(not_understood).map(([reason, count]) =>
    createWarning(getMessage("importUnread", count, reason_labels?.[reason] ?? reason)),
  ),
];
