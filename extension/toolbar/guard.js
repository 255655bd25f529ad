// The general guard's settings: all sites, muting, and always removing the location.

import { callDaemon } from "../shared/daemon.js";
import { createElement, getElement, getMessage, setChildren } from "../shared/dom.js";
import { logError } from "../shared/error-log.js";
import { sendMessage } from "../shared/messaging.js";
import { ALL_SITES_PATTERN } from "../shared/origins.js";

/**
 * @param {string} id
 * @param {string} label
 * @param {boolean} checked
 * @param {(checked: boolean) => Promise<unknown>} saveValue If it rejects, the checkbox is reset.
 */
function createCheckbox(id, label, checked, saveValue) {
  const input = createElement("input", { id, type: "checkbox", checked });
  const error = createElement("p", { className: "warning", hidden: true });
  input.onchange = () => {
    error.hidden = true;
    saveValue(input.checked).catch(({ message }) => {
      input.checked = !input.checked;
      setChildren(error, message).hidden = false;
    });
  };
  return createElement("div", {}, createElement("label", { className: "setting" }, input, label), error);
}

/**
 * Call it synchronously in an event handler: `permissions.request` needs a user gesture.
 * @param {boolean} on False keeps the permission: with it, Chromium would revoke that of every enabled site, and
 *   the loopback permission that requests to the daemon need.
 */
async function switchAllSites(on) {
  const isGranted = !on || chrome.permissions.request({ origins: [ALL_SITES_PATTERN] });
  // The choice is stored before the user answers the prompt, since that prompt may close the toolbar.
  await sendMessage("setAllSites", { on });
  if (!(await isGranted)) await sendMessage("setAllSites", { on: false });
}

/**
 * Shows the settings, and shows them again after each change.
 * @param {chrome.tabs.Tab | undefined} tab The active tab.
 */
export async function showGuardSettings(tab) {
  const [{ allSites, mutedOrigins }, enabledOrigins] = await Promise.all([
    sendMessage("getGuardSettings"),
    sendMessage("sitesOn"),
  ]);
  const tabOrigin = tab?.url?.startsWith("http") ? new URL(tab.url).origin : "";
  const isTabGuarded = tabOrigin && (allSites || enabledOrigins.includes(tabOrigin));
  /** @param {string} origin */
  const createSiteCheckbox = (origin) =>
    createCheckbox(
      origin === tabOrigin ? "guard-site" : `guard ${origin}`,
      getMessage("guardOnSite", new URL(origin).host),
      !mutedOrigins.includes(origin),
      (isChecked) => sendMessage("setSiteMuted", { origin, isMuted: !isChecked }),
    );
  const otherMutedOrigins = mutedOrigins.filter((origin) => origin !== tabOrigin);
  const focusedId = document.activeElement?.id;
  setChildren(
    getElement("guard-sites"),
    isTabGuarded && createSiteCheckbox(tabOrigin),
    createCheckbox("all-sites", getMessage("guardAllSites"), allSites, async (isChecked) => {
      await switchAllSites(isChecked);
      await showGuardSettings(tab);
    }),
    otherMutedOrigins.length > 0 &&
      createElement(
        "details",
        {},
        createElement("summary", {}, getMessage("guardMutedSites")),
        ...otherMutedOrigins.map(createSiteCheckbox),
      ),
  );
  if (focusedId) document.getElementById(focusedId)?.focus();
}

/** Shows the setting `remove_location`, unless the daemon is unreachable. */
export async function showLocationSetting() {
  const profile = await callDaemon("/v1/profile", {}).catch((error) => logError("getProfile", error));
  if (!profile) return;
  setChildren(
    getElement("guard-location"),
    createCheckbox(
      "always-remove-location",
      getMessage("alwaysRemoveLocation"),
      Boolean(profile.remove_location),
      async (value) => {
        await callDaemon("/v1/profile/change", { remove_location: value });
        // The background script reads this while the daemon is unreachable.
        await chrome.storage.session.set({ removesLocation: value });
      },
    ),
  );
}
