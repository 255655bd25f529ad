// The frames of the guard's popups. They are in the top frame, since the one that holds the files may be tiny.

import { PopupFrame } from "./popup-frame.js";

/** @type {Map<string, {frame: PopupFrame, controller: AbortController}>} By popup id. */
const popups = new Map();

/** @param {string} popupId The id of a popup that need not exist. */
export function removeGuardPopup(popupId) {
  popups.get(popupId)?.controller.abort();
  popups.delete(popupId);
}

/** Removes every popup. Their files stay held. */
export const removeAllGuardPopups = () => popups.keys().forEach(removeGuardPopup);

export const guardPopupHandlers = {
  /**
   * Opens, refreshes or removes a popup.
   * @param {{popupId: string, isOpen: boolean}} message
   */
  setGuardPopup({ popupId, isOpen }) {
    if (window !== window.top) return undefined;
    if (!isOpen) removeGuardPopup(popupId);
    else if (popups.has(popupId)) popups.get(popupId)?.frame.notifyChange();
    else {
      const controller = new AbortController();
      popups.set(popupId, { frame: PopupFrame.openGuard(popupId, controller.signal), controller });
    }
    return true;
  },

  /**
   * Sets the height of a popup, and focuses it when it first appears.
   * @param {{popupId: string, height: number}} message
   * @returns {boolean | undefined} Whether the popup is visible.
   */
  resizeGuardPopup({ popupId, height }) {
    const frame = popups.get(popupId)?.frame;
    if (!frame) return undefined;
    const wasVisible = frame.isVisible;
    frame.resize(height);
    if (frame.isVisible && !wasVisible) frame.focus();
    return frame.isVisible;
  },

  /** @returns {true | undefined} True if there is a popup. */
  focusGuardPopup() {
    popups.values().next().value?.frame.focus();
    return popups.size > 0 || undefined;
  },
};
