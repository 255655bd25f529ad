// The general upload guard of one frame: holds each pick of images that no adapter holds, until the daemon has
// checked it or the user has decided. It learns from the daemon only whether to keep holding.

import { logError } from "../shared/error-log.js";
import { sendGuardMessage } from "../shared/messaging.js";
import { guardPopupHandlers, removeAllGuardPopups, removeGuardPopup } from "./guard-popups.js";
import { addPickListener, handlePageEvent, isRecognizedPick } from "./picked-files.js";
import { Upload } from "./upload.js";

/** @import { GuardStatus } from "../background/handlers/guard.js" */
/** @import { Handler } from "../shared/messaging.js" */
/** @import { Pick } from "./pick.js" */

/**
 * `scope` is `location` if an adapter suggests the audience, so that only a position is a reason to hold.
 * @typedef {ReturnType<Upload["getSnapshot"]> & {scope: "all" | "location", isSubmitBlocked: boolean}} GuardContext
 * @typedef {{name: "heartbeat" | "cancel"} | {name: "upload" | "uploadWithoutLocation", excludedIds: string[]}} GuardCommand
 * @typedef {typeof tabHandlers} GuardTabHandlers
 */

// The minimum interval of the requests that user activity causes. Chosen by judgement.
const MIN_REFRESH_INTERVAL_MS = 3000;

/**
 * Undefined until the guard has started. Picks are held while it is `connecting`, since the first request may
 * have to start the daemon.
 * @type {GuardStatus | "connecting" | undefined}
 */
let status;
let nextRefreshTime = 0;
/** @type {{popupId: string, upload: Upload, scope: GuardContext["scope"], hasPopup: boolean} | undefined} */
let hold;

/** @returns {(event: Event) => void} The listener for load-guard.js. Later calls only refresh the status. */
export function startGuard() {
  if (!status) {
    status = "connecting";
    addPickListener({ holdPick, expectPick: () => throttleRefresh(true) });
    // Nothing announces a paste, so any activity looks for a daemon that was unreachable.
    for (const type of ["pointerdown", "keydown"])
      window.addEventListener(type, () => status === "unavailable" && throttleRefresh(false), true);
    chrome.runtime.onMessage.addListener(handleTabMessage);
  }
  refreshStatus(false);
  return handlePageEvent;
}

/** @param {boolean} preloadsModel */
function throttleRefresh(preloadsModel) {
  if (performance.now() < nextRefreshTime) return;
  nextRefreshTime = performance.now() + MIN_REFRESH_INTERVAL_MS;
  refreshStatus(preloadsModel);
}

/** @param {boolean} preloadsModel Whether the daemon should start its image process. */
async function refreshStatus(preloadsModel) {
  try {
    status = await sendGuardMessage("getGuardStatus", { preloadsModel });
  } catch {
    // The site is disabled, or the extension was removed. The notice replaces the popup, whose messages fail too.
    status = "off";
    removeAllGuardPopups();
  }
}

/**
 * The page has the files of an untrusted event already, and could probe the user's rules with them.
 * @param {Pick} pick
 * @param {boolean} isTrusted
 */
function holdPick(pick, isTrusted) {
  const isActive = (status === "on" || status === "connecting") && chrome.runtime?.id;
  if (!isTrusted || !(hold || isActive)) return false;
  hold ??= {
    popupId: crypto.getRandomValues(new Uint32Array(4)).join("-"),
    upload: new Upload(handleHoldChange),
    scope: "location",
    hasPopup: false,
  };
  if (!isRecognizedPick(pick)) hold.scope = "all";
  hold.upload.addPick(pick);
  return true;
}

function handleHoldChange() {
  if (!hold) return;
  const { popupId, upload, hasPopup } = hold;
  const { phase, inspection } = upload.getSnapshot();
  if (phase === "checking") {
    if (inspection === "done") checkFiles(hold);
    return;
  }
  // The popup gets a full heartbeat timeout to load.
  if (!hasPopup) upload.recordHeartbeat();
  hold.hasPopup = true;
  if (phase === "idle") {
    hold = undefined;
    // In the top frame this is synchronous, so that the popup is not in the way of the page's hit tests.
    removeGuardPopup(popupId);
    if (!hasPopup) return;
  }
  sendGuardMessage("setGuardPopup", { popupId, isOpen: phase !== "idle" }).catch((error) =>
    logError("setGuardPopup", error),
  );
}

/** @param {NonNullable<typeof hold>} checkedHold */
async function checkFiles({ upload, scope }) {
  const { files } = upload.getSnapshot();
  const result = await sendGuardMessage("checkFiles", { files, scope }).catch((error) =>
    logError("checkFiles", error),
  );
  // Files that were picked meanwhile get a check of their own.
  if (JSON.stringify(files) !== JSON.stringify(upload.getSnapshot().files)) return;
  if (!result) refreshStatus(false);
  // Without the daemon, the site works as it does without the extension.
  upload.dispatch({ type: result?.shouldHold ? "checkFailed" : "checkPassed" });
}

/**
 * @param {Upload} upload
 * @param {GuardCommand} command
 * @returns {Promise<{isDone: boolean}>}
 */
async function runCommand(upload, command) {
  if (command.name === "heartbeat") upload.recordHeartbeat();
  else if (!("excludedIds" in command)) upload.dispatch({ type: "cancelClicked" });
  else if (command.name === "upload") upload.dispatch({ type: "uploadClicked" }, command.excludedIds);
  else {
    // The `applying` phase keeps this click from covering files that are picked while it runs.
    upload.dispatch({ type: "applyStarted" });
    const isDone = await upload.removeLocation(command.excludedIds);
    upload.dispatch({ type: isDone ? "applySucceeded" : "applyFailed" }, command.excludedIds);
    return { isDone: isDone && !upload.isHolding };
  }
  return { isDone: true };
}

/** The messages from the background script. All frames get them, and one whose result is undefined is silent. */
const tabHandlers = {
  ...guardPopupHandlers,

  /**
   * @param {{popupId: string}} message
   * @returns {GuardContext | undefined}
   */
  getGuardContext: ({ popupId }) =>
    hold?.popupId === popupId
      ? { ...hold.upload.getSnapshot(), scope: hold.scope, isSubmitBlocked: hold.upload.isSubmitBlocked }
      : undefined,

  /** @param {{popupId: string, command: GuardCommand}} message */
  runGuardCommand: ({ popupId, command }) =>
    hold?.popupId === popupId ? runCommand(hold.upload, command) : undefined,

  refreshGuardStatus: () => void refreshStatus(false),

  getGuardStatus: () => status,
};

/**
 * @param {{type: string}} message
 * @param {unknown} _
 * @param {(response: unknown) => void} sendResponse
 */
function handleTabMessage(message, _, sendResponse) {
  const result = /** @type {Record<string, Handler>} */ (tabHandlers)[message.type]?.(message, undefined);
  if (result === undefined) return false;
  Promise.resolve(result).then(sendResponse);
  return true;
}
