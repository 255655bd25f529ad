// Typed messages between the extension's contexts. A message is `{type, ...fields}`. Its fields and its response
// are the first parameter and the result of the handler named `type`, so tsc checks both ends.

/** @import { contentScriptHandlers } from "../background/handlers/content-script.js" */
/** @import { extensionPageHandlers } from "../background/handlers/extension-page.js" */
/** @import { guardPopupHandlers, guardScriptHandlers } from "../background/handlers/guard.js" */
/** @import { popupHandlers } from "../background/handlers/popup.js" */
/** @import { GuardTabHandlers } from "../content/guard.js" */
/** @import { TabHandlers } from "../content/main.js" */

/** @typedef {(fields: any, site: any) => unknown} Handler */
/** @typedef {{value?: any, error?: {code: string, message: string, choices?: string[]}}} ResponseEnvelope */

/**
 * @template {Handler} H
 * @typedef {Parameters<H> extends [] ? [] : Parameters<H>[0] extends undefined ? [] : [fields: Parameters<H>[0]]} Fields
 */

/**
 * @template {Record<string, Handler>} Handlers
 * @typedef {<Type extends keyof Handlers>(type: Type, ...fields: Fields<Handlers[Type]>) =>
 *   Promise<Awaited<ReturnType<Handlers[Type]>>>} MessageSender
 */

/** The background script refused a message, or its handler failed. */
export class MessageError extends Error {
  name = "MessageError";

  /**
   * @param {string} code The daemon's error code, or one of the background script's.
   * @param {string} message
   * @param {string[]} [choices] The valid values of an argument that the request lacks.
   */
  constructor(code, message, choices) {
    super(message);
    this.code = code;
    this.choices = choices;
  }
}

/**
 * @param {unknown} type
 * @param {any[]} fields At most one object.
 * @returns {Promise<any>} The handler's result. Rejects with a MessageError if the handler throws.
 */
async function sendToBackground(type, ...fields) {
  /** @type {ResponseEnvelope} */
  const { value, error } = await chrome.runtime.sendMessage({ ...fields[0], type });
  if (error) throw new MessageError(error.code, error.message, error.choices);
  return value;
}

/**
 * Sends a message from the toolbar or the dashboard to the background script.
 * @type {MessageSender<typeof extensionPageHandlers>}
 */
export const sendMessage = sendToBackground;

/**
 * Sends a message from a content script to the background script.
 * @type {MessageSender<typeof contentScriptHandlers>}
 */
export const sendContentScriptMessage = sendToBackground;

/**
 * Sends a message from the popup to the background script.
 * @type {MessageSender<typeof popupHandlers>}
 */
export const sendPopupMessage = sendToBackground;

/**
 * Sends a message from the general guard's content script to the background script.
 * @type {MessageSender<typeof guardScriptHandlers>}
 */
export const sendGuardMessage = sendToBackground;

/**
 * Sends a message from the general guard's popup to the background script.
 * @type {MessageSender<typeof guardPopupHandlers>}
 */
export const sendGuardPopupMessage = sendToBackground;

/**
 * Sends a message to the general guard in every frame of a tab.
 * @template {keyof GuardTabHandlers} Type
 * @param {number} tabId
 * @param {Type} type
 * @param {Fields<GuardTabHandlers[Type]>} fields
 * @returns {Promise<Awaited<ReturnType<GuardTabHandlers[Type]>> | undefined>} The first response, if there is one.
 */
export const sendFrameMessage = (tabId, type, ...fields) =>
  chrome.tabs.sendMessage(tabId, Object.assign({}, ...fields, { type })).catch(() => undefined);

/**
 * Sends a message to the content script in the top frame of a tab.
 * @template {keyof TabHandlers} Type
 * @param {number} tabId
 * @param {Type} type
 * @param {Fields<TabHandlers[Type]>} fields
 * @returns {Promise<Awaited<ReturnType<TabHandlers[Type]>> | null>} Null if no content script responds. That is
 *   not an error: most tabs have none, and a tab may navigate or close at any time.
 */
export const sendTabMessage = (tabId, type, ...fields) =>
  chrome.tabs.sendMessage(tabId, Object.assign({}, ...fields, { type }), { frameId: 0 }).then(
    (response) => response ?? null,
    () => null,
  );
