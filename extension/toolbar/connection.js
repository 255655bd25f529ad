// The status of the connection to the daemon, with the cause and the fix of a failure.

import { callDaemon } from "../shared/daemon.js";
import { createElement, getElement, getMessage, setChildren } from "../shared/dom.js";
import { sendMessage } from "../shared/messaging.js";
import { createInstallInstructions } from "./install-command.js";

// The other checks are about other browsers, or about a connection that evidently works.
const SHOWN_CHECKS = ["store", "versions", "disk", "model"];
// The error codes that a pairing code can fix.
const PAIRING_ERROR_CODES = ["host_missing", "port_taken", "daemon_down"];

/**
 * Renders the connection status into `section`.
 * @param {HTMLElement} [section]
 * @param {() => void} [onConnected] Called when a retry by the user succeeds.
 * @returns {Promise<boolean>} Whether the daemon responds with its store open.
 */
export async function showConnection(section = getElement("daemon"), onConnected) {
  const retryConnection = async () => {
    await sendMessage("resetPairingAttempt");
    if (await showConnection(section, onConnected)) onConnected?.();
  };
  setChildren(section, createElement("p", { className: "quiet" }, getMessage("connecting")));
  try {
    const { findings } = await callDaemon("/v1/diagnose", {});
    const problems = findings.filter(
      (finding) => finding.level !== "ok" && SHOWN_CHECKS.includes(finding.check),
    );
    const notes = problems.map((finding) =>
      createElement("p", { className: finding.level === "error" ? "warning" : "quiet" }, finding.message),
    );
    const isStoreOpen = problems.every((finding) => finding.check !== "store");
    if (isStoreOpen) setChildren(section, await createSummary(), ...notes, await createPendingNotice());
    else
      setChildren(
        section,
        ...notes,
        await createPendingNotice(),
        createElement("button", { onclick: retryConnection }, getMessage("connectAgain")),
      );
    return isStoreOpen;
  } catch (error) {
    const { code, message } = /** @type {Error & {code: string}} */ (error);
    setChildren(
      section,
      createElement("p", { className: "warning" }, message),
      code === "host_missing" && (await createInstallInstructions()),
      await createPendingNotice(),
      code === "no_permission"
        ? createPermissionButton(retryConnection)
        : createElement("button", { onclick: retryConnection }, getMessage("connectAgain")),
      PAIRING_ERROR_CODES.includes(code) && createPairingForm(retryConnection),
    );
    return false;
  }
}

async function createSummary() {
  const { accounts } = await callDaemon("/v1/status", {});
  const sumRecords = (/** @type {"friends" | "photos"} */ kind) =>
    accounts.reduce((sum, account) => sum + account[kind], 0);
  return createElement(
    "p",
    { className: "quiet" },
    getMessage("connected", sumRecords("friends"), sumRecords("photos")),
  );
}

async function createPendingNotice() {
  const count = await sendMessage("countPendingObservations");
  return count > 0 && createElement("p", { className: "quiet" }, getMessage("observationsWaiting", count));
}

/** @param {() => void} retryConnection */
function createPermissionButton(retryConnection) {
  const requestPermission = () =>
    chrome.permissions
      .request({ origins: chrome.runtime.getManifest().host_permissions })
      .then(retryConnection);
  return createElement(
    "button",
    { id: "permit", className: "primary", onclick: requestPermission },
    getMessage("givePermission"),
  );
}

/** @param {() => void} retryConnection */
function createPairingForm(retryConnection) {
  const input = createElement("input", {
    id: "pairing-code",
    className: "typed",
    required: true,
    autocomplete: "off",
    spellcheck: false,
  });
  const errorText = createElement("p", { className: "warning", role: "alert", hidden: true });
  /** @param {SubmitEvent} event */
  const handleSubmit = (event) => {
    event.preventDefault();
    sendMessage("pairByCode", { code: input.value }).then(retryConnection, (error) => {
      setChildren(errorText, error.message).hidden = false;
    });
  };
  const label = createElement("label", { htmlFor: input.id, className: "quiet" }, getMessage("enterCode"));
  const form = createElement(
    "form",
    { onsubmit: handleSubmit },
    label,
    input,
    createElement("button", { id: "pair" }, getMessage("pairNow")),
    errorText,
  );
  // This form is on pages with different style sheets.
  form.style.cssText = "display: grid; grid-template-columns: 1fr auto; gap: 8px";
  label.style.gridColumn = errorText.style.gridColumn = "1 / -1";
  return form;
}
