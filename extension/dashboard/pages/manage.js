// Pausing, importing, exporting, backing up and erasing.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage, getMessageWithNode, setChildren } from "../../shared/dom.js";
import { formatDate, formatInlineName } from "../../shared/format.js";
import { downloadBackup, restoreBackup } from "../parts/backup.js";
import { confirmAction, showToast } from "../parts/feedback.js";
import { downloadFile } from "../parts/files.js";
import { clearUncheckedFriends } from "../parts/friend-checkboxes.js";
import { createImporter } from "../parts/import.js";
import {
  createBox,
  createButton,
  createCard,
  createField,
  createForm,
  createInput,
  createList,
  createMutedText,
  createOption,
  createSubmitButton,
} from "../parts/layout.js";
import { clearSelectedAccounts } from "../parts/selected-account.js";

/** @import { ForgetRequest, ForgottenFriend, OverviewResponse, StatusResponse } from "schema" */
/** @import { View } from "../pages.js" */

const ALL_ACCOUNTS = "*";
const MIN_PASSPHRASE_CHARS = 8;

/**
 * Returns a paragraph that says where the store and its key are.
 * @param {StatusResponse} status
 */
export const createStoreLocationText = ({ store, key_in }) =>
  createMutedText(
    ...getMessageWithNode("storeLocation", createElement("code", {}, store)),
    " ",
    getMessage(`keyIn_${key_in}`),
  );

/**
 * Renders the controls to pause, import, back up, restore, export and erase.
 * @param {View} view
 */
export async function renderDataManagement({ root, status, account, signal, rerender }) {
  const [overview, { forgotten }, profile] = await Promise.all([
    callDaemon("/v1/overview", {}),
    callDaemon("/v1/forgotten", {}),
    callDaemon("/v1/profile", {}),
  ]);
  const exportAll = async () => {
    const { observations } = await callDaemon("/v1/export", {});
    downloadFile(
      "whosees-export.jsonl",
      ...observations.map((observation) => `${JSON.stringify(observation)}\n`),
    );
  };
  /**
   * @param {string} label
   * @param {string} question The title of the confirmation.
   * @param {ForgetRequest} request
   */
  const createEraseButton = (label, question, request) =>
    createButton(
      label,
      async () => {
        if (!(await confirmAction(question, getMessage("eraseHint"), getMessage("forget")))) return;
        await callDaemon("/v1/forget", request);
        await Promise.all([clearSelectedAccounts(), clearUncheckedFriends()]);
        await rerender();
        showToast(getMessage("forgotten"));
      },
      request.everything ? "danger everything" : "danger",
    );
  setChildren(
    root,
    createCard(
      getMessage("collecting"),
      createMutedText(getMessage("collectingHow")),
      ...createPauseSwitches(overview),
    ),
    createCard(
      getMessage("thumbnailsTitle"),
      createMutedText(getMessage("thumbnailsHow")),
      createThumbnailSwitch(profile.thumbnails !== false),
    ),
    createCard(getMessage("importTitle"), createImporter(signal)),
    createBox("split", createBackupCard(), createRestoreCard(rerender)),
    createCard(
      getMessage("exportTitle"),
      createStoreLocationText(status),
      createMutedText(getMessage("exportHow")),
      createElement("p", {}, createButton(getMessage("exportAll"), exportAll, "export")),
    ),
    forgotten.length > 0 &&
      createCard(
        getMessage("forgottenTitle"),
        createMutedText(getMessage("forgottenHow")),
        createList(...forgotten.map((friend) => createForgottenRow(friend, rerender))),
      ),
    createCard(
      getMessage("eraseTitle"),
      createMutedText(getMessage("eraseHint")),
      createBox(
        "line",
        account &&
          createEraseButton(
            getMessage("forgetAccount", formatInlineName(account)),
            getMessage("forgetOne", formatInlineName(account)),
            { account },
          ),
        createEraseButton(getMessage("forgetEverything"), getMessage("forgetEverythingAsk"), {
          everything: true,
        }),
      ),
    ),
  );
}

/**
 * Returns the global pause switch, and one for each account if there are several or it is paused.
 * @param {OverviewResponse} overview
 */
function createPauseSwitches({ paused, accounts }) {
  /**
   * @param {string} account
   * @param {boolean} checked
   * @param {string} label
   */
  const createPauseSwitch = (account, checked, label) => {
    const control = createInput({ type: "checkbox", role: "switch", name: "pause", checked });
    control.addEventListener("change", async () => {
      const isPaused = control.checked;
      await callDaemon("/v1/observe", { account, settings: { paused: isPaused } }).catch((error) => {
        control.checked = !isPaused;
        throw error;
      });
      showToast(getMessage(isPaused ? "pausedNow" : "saved"));
    });
    return createOption(control, label);
  };
  const listedAccounts = accounts.filter((entry) => accounts.length > 1 || entry.paused);
  return [
    createPauseSwitch(ALL_ACCOUNTS, paused, getMessage("pauseAll")),
    ...listedAccounts.map((entry) =>
      createPauseSwitch(entry.account, entry.paused, getMessage("pauseOne", formatInlineName(entry.account))),
    ),
  ];
}

/**
 * Returns the switch for storing thumbnails. Turning it off erases the stored ones, after a confirmation.
 * @param {boolean} isEnabled
 */
function createThumbnailSwitch(isEnabled) {
  const control = createInput({ type: "checkbox", role: "switch", id: "thumbnails", checked: isEnabled });
  const confirmErasure = () =>
    confirmAction(
      getMessage("thumbnailsOffAsk"),
      getMessage("thumbnailsOffHint"),
      getMessage("thumbnailsErase"),
    );
  control.addEventListener("change", async () => {
    try {
      const thumbnails = control.checked;
      if (!thumbnails && !(await confirmErasure())) return;
      await callDaemon("/v1/profile/change", { thumbnails });
      isEnabled = thumbnails;
      showToast(getMessage(thumbnails ? "saved" : "thumbnailsErased"));
    } finally {
      control.checked = isEnabled;
    }
  });
  return createOption(control, getMessage("thumbnailsKeep"));
}

/**
 * Returns a required password input with the element id `id`.
 * @param {string} id
 */
const createPassphraseInput = (id) =>
  createInput({
    type: "password",
    id,
    required: true,
    minLength: MIN_PASSPHRASE_CHARS,
    autocomplete: "new-password",
  });

/** Returns the form that downloads an encrypted backup. */
function createBackupCard() {
  const [passphraseInput, confirmationInput] = [
    createPassphraseInput("passphrase"),
    createPassphraseInput("again"),
  ];
  const saveBackup = async () => {
    if (passphraseInput.value !== confirmationInput.value)
      return showToast(getMessage("passphrasesDiffer"), { isError: true });
    const file = await downloadBackup(passphraseInput.value);
    downloadFile(`whosees-${new Date().toISOString().slice(0, 10)}.backup`, file);
    passphraseInput.value = confirmationInput.value = "";
    showToast(getMessage("backupSaved"));
  };
  const fields = [
    createField(getMessage("passphrase"), passphraseInput),
    createField(getMessage("passphraseAgain"), confirmationInput),
  ];
  return createCard(
    getMessage("backupTitle"),
    createMutedText(getMessage("backupHow")),
    createForm(saveBackup, ...fields, createSubmitButton(getMessage("saveBackup"), "backup")),
  );
}

/**
 * Returns the form that restores a backup and then calls `rerender`.
 * @param {() => Promise<void>} rerender
 */
export function createRestoreCard(rerender) {
  const [fileInput, passphraseInput] = [
    createInput({ type: "file", id: "backup", required: true }),
    createPassphraseInput("secret"),
  ];
  // A store that an earlier restore kept has no passphrase.
  passphraseInput.required = false;
  const confirmAndRestore = async () => {
    if (!fileInput.files?.length) return;
    if (!(await confirmAction(getMessage("restoreAsk"), getMessage("restoreHow"), getMessage("restore"))))
      return;
    const { friends = 0, photos = 0 } = await restoreBackup(fileInput.files[0], passphraseInput.value);
    await rerender();
    showToast(getMessage("restored", friends, photos));
  };
  const fields = [
    createField(getMessage("backupFile"), fileInput),
    createField(getMessage("passphrase"), passphraseInput),
  ];
  return createCard(
    getMessage("restore"),
    createMutedText(getMessage("restoreHow")),
    createForm(confirmAndRestore, ...fields, createSubmitButton(getMessage("restore"), "restore")),
  );
}

/**
 * Returns the row of a forgotten friend, with a button that removes the tombstone.
 * @param {ForgottenFriend} forgotten
 * @param {() => Promise<void>} rerender
 */
const createForgottenRow = ({ account, friend, at, excluded }, rerender) =>
  createElement(
    "li",
    {},
    createElement(
      "p",
      { className: "grow" },
      getMessage("forgottenFriend", formatInlineName(account), formatDate(at)),
    ),
    excluded && createElement("span", { className: "badge" }, getMessage("stillExcluded")),
    createButton(
      getMessage("allowAgain"),
      () => callDaemon("/v1/forgotten/allow", { account, friend }).then(rerender),
      "allow",
    ),
  );
