// Selects the handler map from the sender that the browser reports, never from the message.

import { MessageError } from "../shared/messaging.js";
import { contentScriptHandlers } from "./handlers/content-script.js";
import { extensionPageHandlers } from "./handlers/extension-page.js";
import { guardPopupHandlers, guardScriptHandlers } from "./handlers/guard.js";
import { popupHandlers } from "./handlers/popup.js";
import { DaemonError } from "./http.js";
import { waitWithKeepAlive } from "./keep-alive.js";
import { enforceMessageLimits } from "./message-limits.js";
import { resolveGuardedSite, resolveSite } from "./sites.js";

/** @import { Handler, ResponseEnvelope } from "../shared/messaging.js" */
/** @import { Site } from "./sites.js" */

// These pages are not web-accessible. Every other extension page has only the popup's privileges.
const PRIVILEGED_PATH_PATTERN = /^\/(toolbar|dashboard)\//;

/**
 * Runs the handler for `message`, if `sender` may send it. Never rejects.
 * @param {{type: string}} message
 * @param {chrome.runtime.MessageSender} sender
 * @returns {Promise<ResponseEnvelope>}
 */
export async function handleMessage(message, sender) {
  try {
    return { value: await waitWithKeepAlive(routeMessage(message, sender)) };
  } catch (error) {
    const code =
      error instanceof DaemonError || error instanceof MessageError ? error.code : "handler_failed";
    const { message, choices } = /** @type {DaemonError} */ (error);
    return { error: { code, message, ...(choices && { choices }) } };
  }
}

/**
 * @param {{type: string}} message
 * @param {chrome.runtime.MessageSender} sender
 */
async function routeMessage(message, sender) {
  const { url, tab } = sender;
  const { protocol, pathname } = new URL(url ?? "");
  if (protocol !== location.protocol) return routeContentScriptMessage(message, sender);
  if (PRIVILEGED_PATH_PATTERN.test(pathname)) return callHandler(extensionPageHandlers, message);
  if (pathname === "/popup/guard.html")
    return callHandler(guardPopupHandlers, message, await resolveGuardedSite(tab?.url, tab));
  return callHandler(popupHandlers, message, await resolveSite(tab?.url, tab));
}

/**
 * @param {{type: string}} message
 * @param {chrome.runtime.MessageSender} sender
 */
async function routeContentScriptMessage(message, { url, origin, tab, frameId }) {
  const isGuardMessage = Object.hasOwn(guardScriptHandlers, message.type);
  const isGuardFrame = isGuardMessage && Boolean(frameId);
  // An about:blank or srcdoc frame has the site's origin, but not its URL.
  const senderSite = await (isGuardMessage ? resolveGuardedSite : resolveSite)(
    isGuardFrame ? origin : url,
    tab,
  );
  // A sandboxed document, such as an uploaded file, has the site's URL but an opaque origin.
  if (origin !== senderSite.origin)
    throw new MessageError("not_allowed", "The sender's origin is not the site's.");
  const site = isGuardFrame ? await resolveGuardedSite(tab?.url, tab) : senderSite;
  enforceMessageLimits(message, site);
  try {
    return await callHandler(isGuardMessage ? guardScriptHandlers : contentScriptHandlers, message, site);
  } catch (error) {
    // The daemon's error message may contain paths on the user's computer.
    throw error instanceof DaemonError ? new DaemonError(error.code, "") : error;
  }
}

/**
 * @param {Record<string, Handler>} handlers
 * @param {{type: string}} message
 * @param {Site} [site]
 */
function callHandler(handlers, message, site) {
  if (!Object.hasOwn(handlers, message.type))
    throw new MessageError("not_allowed", `This sender may not send the message type "${message.type}".`);
  return handlers[message.type](message, site);
}
