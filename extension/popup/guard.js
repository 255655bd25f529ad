// The general guard's popup: says why files are held, and forwards the user's decision.

import {
  createElement,
  getElement,
  getMessage,
  getPluralMessage,
  setChildren,
  translatePage,
} from "../shared/dom.js";
import { sendGuardPopupMessage } from "../shared/messaging.js";
import { createClickValidator } from "./click.js";
import { createAdvice, createCheckedFileItem } from "./guard-views.js";
import { logRequestError } from "./request-errors.js";
import { createChoice } from "./views.js";

/** @import { GuardAdvice } from "../background/guard-advice.js" */
/** @import { AudienceChoice } from "../background/handlers/guard.js" */
/** @import { GuardContext } from "../content/guard.js" */

// The interval of heartbeats to the frame that holds the files. Chosen by judgement.
const HEARTBEAT_INTERVAL_MS = 1000;

const popupId = location.hash.slice(1);
const card = getElement("card");
const nameInput = /** @type {HTMLInputElement} */ (getElement("audience-name"));
const isValidMuteClick = createClickValidator(getElement("mute"));
/** @type {Set<string>} The ids of the files that the user has left out. */
const excludedIds = new Set();
/** @type {(GuardContext & {host: string}) | undefined} */
let context;
/** @type {GuardAdvice | undefined} */
let result;
let refreshCount = 0;

/** Reads the held files, which needs no daemon, and then the advice for them. */
async function refreshPopup() {
  const refreshNumber = ++refreshCount;
  try {
    const newContext = await sendGuardPopupMessage("getGuardContext", { popupId });
    if (refreshNumber !== refreshCount) return;
    context = newContext;
    // The first rendering waits for the advice, or for the first heartbeat, so that the buttons do not move.
    if (!card.hidden) renderPopup();
    if (context.inspection === "pending") return;
    const message = { popupId, excludedIds: Array.from(excludedIds) };
    const newResult = await sendGuardPopupMessage("getGuardAdvice", message);
    if (refreshNumber !== refreshCount) return;
    result = newResult;
  } catch (error) {
    logRequestError("getGuardAdvice", error);
    setStatus("guardNoAdvice", true);
  }
  renderPopup();
}

function renderPopup() {
  if (!context) return;
  const { files, host, scope, inspection, isSubmitBlocked } = context;
  const includedFiles = files.filter(({ id }) => !excludedIds.has(id));
  const hasLocation = includedFiles.some((file) => file.has_gps);
  const focusedId = document.activeElement?.id;
  card.hidden = false;
  setChildren(getElement("question"), getPluralMessage("guardQuestion", files.length));
  setChildren(
    getElement("page-warning"),
    inspection === "pending"
      ? getMessage("uploadChecking")
      : getPluralMessage("guardHeld", files.length, host),
    isSubmitBlocked && createElement("div", {}, getMessage("guardSubmitBlocked")),
  );
  renderFiles(context);
  renderAdvice(scope === "all" && includedFiles.length ? result?.advice : undefined);
  setChildren(getElement("mute"), getMessage("guardMute", host));
  getElement("remove-location").hidden = !hasLocation;
  Object.assign(getElement("upload"), {
    disabled: !includedFiles.length,
    textContent:
      includedFiles.length < files.length
        ? getMessage("guardUploadSome", includedFiles.length, files.length)
        : getMessage("uploadAnyway"),
  });
  if (focusedId) document.getElementById(focusedId)?.focus();
  reportHeight();
}

/** @param {GuardContext} context */
function renderFiles({ files, scope }) {
  const rankedItems = files.map((file) => {
    const { causes = [], reasons = [] } = result?.verdicts[file.id] ?? {};
    const shownReasons = reasons.filter((_, index) => scope === "all" || causes[index] === "location");
    if (result?.uncopiedIds.includes(file.id)) shownReasons.push(getMessage("metadataNotRemoved"));
    const checkbox = createElement("input", {
      type: "checkbox",
      id: `file ${file.id}`,
      checked: !excludedIds.has(file.id),
      onchange() {
        if (!excludedIds.delete(file.id)) excludedIds.add(file.id);
        renderPopup();
        refreshPopup();
      },
    });
    const item = createCheckedFileItem(file, {
      reasons: shownReasons,
      thumbnail: result?.thumbnails[file.id],
      checkbox: files.length > 1 || excludedIds.has(file.id) ? checkbox : undefined,
    });
    return { item, rank: Number(shownReasons.length > 0) };
  });
  const list = getElement("held-files");
  const { scrollTop } = list;
  setChildren(list, ...rankedItems.sort((a, b) => b.rank - a.rank).map(({ item }) => item));
  list.scrollTop = scrollTop;
}

const getCheckedAudience = () =>
  /** @type {HTMLInputElement | null} */ (document.querySelector("#audiences :checked"));

/** @param {GuardAdvice["advice"]} advice */
function renderAdvice(advice) {
  const checkedValue = getCheckedAudience()?.value;
  setChildren(getElement("advice"), ...(advice ? createAdvice(advice) : []));
  getElement("choice").hidden = !advice;
  const rows = (advice?.suggestion.choices ?? [])
    .filter(({ access }) => access.view)
    .map(({ label, access }) => {
      const value = JSON.stringify(access.view);
      const input = { type: "radio", id: `audience ${value}`, value, checked: value === checkedValue };
      return createChoice(input, label, false);
    });
  setChildren(getElement("audiences"), ...rows);
}

/** @returns {AudienceChoice | undefined} The audience that the user says they chose on the site. */
function getChoice() {
  const account = result?.advice?.account;
  const [name, radio] = [nameInput.value.trim(), getCheckedAudience()];
  if (!account || !(name || radio)) return undefined;
  return radio ? { account, view: JSON.parse(radio.value) } : { account, audience_name: name };
}

/**
 * @param {string} messageKey
 * @param {boolean} [isError]
 */
function setStatus(messageKey, isError = false) {
  setChildren(getElement("status"), getMessage(messageKey)).className = isError ? "warning" : "";
  reportHeight();
}

/** @param {"upload" | "uploadWithoutLocation" | "cancel"} name */
async function sendDecision(name) {
  const command = name === "cancel" ? { name } : { name, excludedIds: Array.from(excludedIds) };
  if (name === "uploadWithoutLocation") setStatus("removingLocation");
  const isDone = await sendGuardPopupMessage("runGuardCommand", {
    popupId,
    command,
    choice: getChoice(),
  }).catch((error) => logRequestError("runGuardCommand", error));
  if (!isDone && name === "uploadWithoutLocation") setStatus("locationNotRemoved", true);
}

/** @param {Event} event */
async function muteSite(event) {
  if (!isValidMuteClick(event)) return setStatus("popupCovered", true);
  await sendGuardPopupMessage("muteSite");
  getElement("mute").hidden = true;
  setStatus("guardMuted");
}

/** It is also the heartbeat. */
function reportHeight() {
  const height = Math.ceil(card.getBoundingClientRect().height);
  sendGuardPopupMessage("reportHeight", { popupId, height }).catch((error) =>
    logRequestError("reportHeight", error),
  );
}

translatePage();
nameInput.placeholder = nameInput.ariaLabel = getMessage("guardAudienceName");
nameInput.addEventListener("input", () => Object.assign(getCheckedAudience() ?? {}, { checked: false }));
getElement("audiences").addEventListener("change", () => Object.assign(nameInput, { value: "" }));
getElement("choice").addEventListener("toggle", reportHeight);
getElement("mute").addEventListener("click", muteSite);
getElement("upload").addEventListener("click", (event) => event.isTrusted && sendDecision("upload"));
getElement("remove-location").addEventListener(
  "click",
  (event) => event.isTrusted && sendDecision("uploadWithoutLocation"),
);
getElement("cancel").addEventListener("click", () => sendDecision("cancel"));
window.addEventListener("keydown", ({ key }) => key === "Escape" && sendDecision("cancel"));
window.addEventListener("message", refreshPopup);
window.addEventListener("resize", reportHeight);
setInterval(() => (card.hidden ? renderPopup() : reportHeight()), HEARTBEAT_INTERVAL_MS);
refreshPopup();
