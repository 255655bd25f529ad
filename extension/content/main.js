// Finds the adapter for this page, and runs it until the site is disabled.

import { ADAPTERS } from "../adapters/registry.js";
import { logError } from "../shared/error-log.js";
import { sendContentScriptMessage } from "../shared/messaging.js";
import { AdapterSession } from "./adapter-session.js";
import { watchPage } from "./page-observer.js";
import { addPickListener } from "./picked-files.js";
import { PopupFrame } from "./popup-frame.js";

/** @import { AudienceUpdate, GroupUpdate } from "../adapters/adapter.js" */
/** @import { Handler } from "../shared/messaging.js" */
/** @import { Command } from "./popup-controller.js" */
/** @typedef {typeof tabHandlers} TabHandlers */

const NO_URL_PATTERN = /$^/;
// How long preloading waits for the page to become idle. Chosen by judgement.
const PRELOAD_IDLE_TIMEOUT_MS = 500;
// The first events of a user who returns to the page.
const ACTIVITY_EVENT_TYPES = ["focus", "pointermove", "pointerdown", "wheel", "keydown", "dragenter"];
// Activity preloads the account this often, which is below the daemon's idle timeout. After a pause of this
// length, the image process has exited too. Chosen by judgement.
const ACTIVITY_INTERVAL_MS = 240_000;

/** @type {AbortController | undefined} */
let sessionController;
/** @type {AdapterSession | undefined} */
let session;

/** Starts an adapter session, unless one is running, no adapter matches the page, or the site is disabled. */
export async function startSession() {
  if (sessionController) return;
  sessionController = new AbortController();
  const { signal } = sessionController;
  signal.addEventListener("abort", () => {
    setInterceptorFilter({ requests: NO_URL_PATTERN });
    session?.close();
    sessionController = session = undefined;
  });

  const [savedState] = await Promise.all([
    sendContentScriptMessage("loadTabState").catch((error) => logError("loadTabState", error)),
    waitForDocumentParsed(),
  ]);
  const adapter = ADAPTERS.find((candidate) => candidate.matchesPage());
  if (!savedState || !adapter || signal.aborted) return sessionController?.abort();

  const newSession = new AdapterSession(adapter, savedState);
  session = newSession;
  addPickListener(
    {
      isKnownPick: ({ target }) => newSession.isKnownPick(target),
      receivePick: ({ files }) => newSession.receiveFiles(files),
    },
    signal,
  );
  const requestScan = watchPage(() => newSession.scanPage(), signal);
  /** @param {Event} event Its `detail` is a line of JSON, followed by the response body. */
  const handleExchangeEvent = (event) => {
    const { detail } = /** @type {CustomEvent<string>} */ (event);
    const newlineIndex = detail.indexOf("\n");
    const exchange = JSON.parse(detail.slice(0, newlineIndex));
    exchange.responseBody = detail.slice(newlineIndex + 1);
    requestScan(newSession.handleExchange(exchange));
  };
  document.addEventListener("whosees:http-exchange", handleExchangeEvent, { signal });
  document.addEventListener("whosees:interceptor-error", () => logError("interceptRequest", new Error()), {
    signal,
  });
  setInterceptorFilter(adapter);
  requestIdleCallback(() => preloadSuggestions(signal), { timeout: PRELOAD_IDLE_TIMEOUT_MS });
  preloadOnActivity(signal);
}

/**
 * Makes the daemon leave standby and fit its models as soon as the user returns, before a popup needs them.
 * @param {AbortSignal} signal Removes the listeners.
 */
function preloadOnActivity(signal) {
  let activityTime = Date.now();
  let preloadTime = activityTime;
  /** @param {Event} event */
  const handleActivity = ({ isTrusted }) => {
    if (!isTrusted) return;
    const now = Date.now();
    const preloadsImageModel = now - activityTime > ACTIVITY_INTERVAL_MS;
    activityTime = now;
    if (now - preloadTime < ACTIVITY_INTERVAL_MS) return;
    preloadTime = now;
    const user = session?.getPageState().user;
    if (user)
      sendContentScriptMessage("preloadAccount", { user, preloadsImageModel }).catch((error) =>
        logError("preloadAccount", error),
      );
  };
  for (const type of ACTIVITY_EVENT_TYPES)
    window.addEventListener(type, handleActivity, { capture: true, passive: true, signal });
}

/**
 * Makes page/network-interceptor.js report only requests whose URL matches `requests` and body matches `bodies`.
 * @param {{requests: RegExp, bodies?: RegExp}} filter
 */
function setInterceptorFilter({ requests, bodies }) {
  const detail = JSON.stringify([requests.source, bodies?.source ?? ""]);
  document.dispatchEvent(new CustomEvent("whosees:interceptor-filter", { detail }));
}

/**
 * Preloads the popup iframe, and makes the daemon fit this account's models.
 * @param {AbortSignal} signal Removes the iframe if it is still unused.
 */
function preloadSuggestions(signal) {
  const user = session?.getPageState().user;
  if (!user) return;
  PopupFrame.preload(signal);
  sendContentScriptMessage("preloadAccount", { user }).catch((error) => logError("preloadAccount", error));
}

function waitForDocumentParsed() {
  return new Promise((resolve) => {
    if (document.readyState !== "loading") resolve(undefined);
    else document.addEventListener("readystatechange", resolve, { once: true });
  });
}

/** @param {string} popupId */
const findPopup = (popupId) => (session?.popup?.id === popupId ? session?.popup : undefined);

/** The messages from the background script and the toolbar. An undefined result or an error is sent as null. */
const tabHandlers = {
  getPageState: () => session?.getPageState(),

  /** @param {{user: string, step: GroupUpdate}} message */
  updateGroupMembers: ({ user, step }) => session?.updateGroupMembers(user, step),

  /** @param {{user: string}} message */
  getSyncPlan: ({ user }) => session?.getSyncPlan(user),

  /** @param {{user: string, call: import("./sync-step.js").SyncCall}} message */
  runSyncCall: ({ user, call }) => session?.runSyncCall(user, call),

  /** @param {{user: string, update: AudienceUpdate}} message */
  updatePhotoAudience: ({ user, update }) => session?.updatePhotoAudience(user, update),

  /** @param {{popupId: string}} message */
  getPopupContext: ({ popupId }) => findPopup(popupId)?.getContext(),

  /** @param {{popupId: string, command: Command}} message */
  runCommand: ({ popupId, command }) => findPopup(popupId)?.handleCommand(command),

  focusPopup: () => session?.popup?.focus(),
  stopSession: () => sessionController?.abort(),
};

chrome.runtime.onMessage.addListener((message, _, sendResponse) => {
  /** @type {Record<string, Handler>} */
  const handlers = tabHandlers;
  // guard.js responds to its own messages.
  if (!Object.hasOwn(handlers, message.type)) return false;
  Promise.try(() => handlers[message.type](message, undefined))
    .catch((error) => logError("handleTabMessage", error))
    .then((response) => sendResponse(response ?? null));
  return true;
});
