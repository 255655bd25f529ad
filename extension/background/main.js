// Registers the background script's event listeners.
// The browser terminates this script when it is idle, so durable state lives in storage, not in variables.

import { sendFrameMessage, sendTabMessage } from "../shared/messaging.js";
import { RETRY_ALARM, retryAllEntries } from "./outbox.js";
import { setHandshakeListener } from "./pairing.js";
import { removePickedImages } from "./picked-images.js";
import { handleMessage } from "./router.js";
import { resetReloadTimer, scheduleReload } from "./self-update.js";
import { registerContentScripts } from "./sites.js";
import { resumeSyncs, SYNC_ALARM } from "./sync/runs.js";
import { removeTabState } from "./tab-state.js";

setHandshakeListener(scheduleReload);

chrome.runtime.onMessage.addListener((message, sender, sendResponse) => {
  resetReloadTimer();
  handleMessage(message, sender).then(sendResponse);
  return true;
});

chrome.commands.onCommand.addListener(async (_, tab) => {
  if (tab?.id !== undefined && !(await sendFrameMessage(tab.id, "focusGuardPopup")))
    sendTabMessage(tab.id, "focusPopup");
});

chrome.alarms.onAlarm.addListener(({ name }) => name === RETRY_ALARM && retryAllEntries());
chrome.alarms.onAlarm.addListener(({ name }) => name === SYNC_ALARM && resumeSyncs());
chrome.tabs.onRemoved.addListener(removeTabState);
chrome.tabs.onRemoved.addListener((tabId) => removePickedImages((site) => site.tabId === tabId));
chrome.runtime.onInstalled.addListener(registerContentScripts);
// Registered script paths persist, and replacing an unpacked extension's files need not fire `onInstalled`.
chrome.runtime.onStartup.addListener(registerContentScripts);
chrome.runtime.onInstalled.addListener(({ reason }) => {
  if (reason === "install")
    chrome.tabs.create({ url: "/dashboard/dashboard.html?installed#welcome", active: false });
});
chrome.permissions.onAdded.addListener(registerContentScripts);
chrome.permissions.onRemoved.addListener(registerContentScripts);
