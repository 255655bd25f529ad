// Offers "Upload anyway" and "Cancel upload" in the page itself, for files that are held while the popup is
// unavailable. It needs neither the daemon nor the background script, and shows nothing that was learned.

import { findOverlayParent } from "./overlay-parent.js";

const NOTICE_STYLE = `color-scheme: light dark; width: min(340px, 100vw - 24px); padding: 14px; box-sizing: border-box;
  border-radius: 12px; background: Canvas; color: CanvasText; box-shadow: 0 4px 24px #0008;
  font: 14px / 1.4 system-ui, sans-serif; overflow-wrap: anywhere; max-height: calc(100vh - 24px); overflow: auto`;
const HOST_STYLE = "all: initial; display: block; position: fixed; inset: auto 12px 12px auto";

export class HoldNotice {
  #host = document.createElement("div");
  #fileList = document.createElement("ul");
  #message = document.createElement("span");
  #checkingText = chrome.i18n.getMessage("uploadChecking");
  #heldText = chrome.i18n.getMessage("uploadHeldWithoutPopup");

  /**
   * Messages are read here, since `chrome.i18n` is gone once the extension has been reloaded or removed.
   * @param {{onUpload: () => void, onCancel: () => void}} handlers Called on a trusted click.
   */
  constructor({ onUpload, onCancel }) {
    const dialog = document.createElement("div");
    Object.assign(dialog, { role: "alertdialog", ariaLabelledByElements: [this.#message] });
    dialog.style.cssText = NOTICE_STYLE;
    this.#fileList.style.cssText = "max-height: 120px; margin: 8px 0; padding: 0 0 0 26px; overflow-y: auto";
    dialog.append(
      this.#message,
      this.#fileList,
      createButton("uploadAnyway", onUpload),
      createButton("cancelUpload", onCancel),
    );
    this.#host.dataset.whoseesNotice = "";
    this.#host.popover = "manual";
    this.#host.style.cssText = HOST_STYLE.replaceAll(/;|$/g, " !important;");
    this.#host.attachShadow({ mode: "closed" }).append(dialog);
  }

  get isShown() {
    return this.#host.isConnected;
  }

  /**
   * @param {string[]} fileNames The held files.
   * @param {boolean} isChecking Whether they may still be released without a decision.
   */
  show(fileNames, isChecking) {
    this.#message.textContent = isChecking ? this.#checkingText : this.#heldText;
    this.#fileList.replaceChildren(
      ...fileNames.map((textContent) => Object.assign(document.createElement("li"), { textContent })),
    );
    if (!this.isShown) findOverlayParent().append(this.#host);
    this.#host.togglePopover(true);
  }

  hide() {
    this.#host.remove();
  }
}

/**
 * @param {string} messageKey The label, and the button's id.
 * @param {() => void} onClick
 */
function createButton(messageKey, onClick) {
  const button = document.createElement("button");
  Object.assign(button, { id: messageKey, textContent: chrome.i18n.getMessage(messageKey) });
  button.style.cssText = "margin-inline-end: 6px; padding: 6px 14px; font: inherit; cursor: pointer";
  button.addEventListener("click", (event) => event.isTrusted && onClick());
  return button;
}
