import { sendMessage } from "./messaging.js";
import { toMatchPattern } from "./origins.js";

/**
 * Enables or disables a site. Call it synchronously in a click handler: `permissions.request` needs a user gesture.
 * @param {string} origin
 * @param {boolean} on
 * @returns {Promise<boolean>} False if the user denied the host permission.
 */
export async function switchSite(origin, on) {
  const isGranted = !on || chrome.permissions.request({ origins: [toMatchPattern(origin)] });
  await sendMessage("switchSite", { origin, on });
  if (await isGranted) return true;
  await sendMessage("switchSite", { origin, on: false });
  return false;
}
