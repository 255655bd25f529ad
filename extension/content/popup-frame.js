// Creates and positions the popup's iframe. A shadow root alone would not do: `window.find` searches its text.

import { findOverlayParent } from "./overlay-parent.js";

// In CSS pixels; chosen by judgement. With less than the minimum beside the anchor, the popup goes below it.
const WIDTH = 340;
const MIN_WIDTH = 270;
const GAP = 12;
const GUARD_TOP = 60;

/** @type {PopupFrame | undefined} */
let preloadedFrame;

export class PopupFrame {
  id;
  #isGuard;
  #host = document.createElement("div");
  #iframe = document.createElement("iframe");
  #height = 0;
  /** @type {Element | undefined} */
  #anchor;
  /** @type {Element | null} */
  #previousFocus = null;

  /**
   * Loads an empty, invisible frame in advance, since loading it takes longer than a suggestion does.
   * @param {AbortSignal} signal Removes it, unless it has been acquired.
   */
  static preload(signal) {
    if (preloadedFrame || signal.aborted || document.querySelector("[data-whosees]")) return;
    const frame = new PopupFrame();
    frame.attach(undefined);
    preloadedFrame = frame;
    signal.addEventListener("abort", () => {
      if (preloadedFrame !== frame) return;
      frame.#host.remove();
      preloadedFrame = undefined;
    });
  }

  /**
   * Returns the preloaded frame, or a new one, attached beside `anchor`.
   * @param {Element | undefined} anchor
   * @param {AbortSignal} signal Removes the frame.
   */
  static acquire(anchor, signal) {
    const frame = preloadedFrame ?? new PopupFrame();
    preloadedFrame = undefined;
    frame.#moveAfter(anchor);
    frame.attach(anchor);
    frame.#addListeners(signal);
    frame.notifyChange();
    return frame;
  }

  /**
   * Returns a new frame with the general guard's popup, centered in the viewport.
   * @param {string} popupId
   * @param {AbortSignal} signal Removes the frame.
   */
  static openGuard(popupId, signal) {
    const frame = new PopupFrame(popupId);
    frame.attach(undefined);
    frame.#addListeners(signal);
    return frame;
  }

  /** @param {string} [guardPopupId] Without it, the frame has an adapter's popup. */
  constructor(guardPopupId) {
    this.id = guardPopupId ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.#isGuard = Boolean(guardPopupId);
    this.#iframe.src = chrome.runtime.getURL(`popup/${this.#isGuard ? "guard" : "popup"}.html#${this.id}`);
    this.#iframe.title = chrome.i18n.getMessage("popupTitle");
    this.#iframe.style.cssText = "display: block; width: 100%; height: 100%; border: 0; border-radius: 12px";
    this.#host.dataset[this.#isGuard ? "whoseesGuard" : "whosees"] = "";
    // The shadow root isolates the iframe from the page's styles, and hides its URL from the page.
    this.#host.attachShadow({ mode: "closed" }).append(this.#iframe);
  }

  /** @param {AbortSignal} signal */
  #addListeners(signal) {
    const options = { capture: true, passive: true, signal };
    for (const type of ["scroll", "resize"])
      window.addEventListener(type, () => this.#updateLayout(), options);
    const saveFocus = () => {
      if (document.activeElement !== this.#host) this.#previousFocus = document.activeElement;
    };
    document.addEventListener("focusin", saveFocus, options);
    saveFocus();
    signal.addEventListener("abort", () => this.#removeFrame());
  }

  /**
   * Moves the frame without reloading it. A browser without `moveBefore` has to reload it.
   * @param {Element | undefined} anchor
   */
  #moveAfter(anchor) {
    if (!anchor || !this.isAttached) return;
    const parent = /** @type {{moveBefore?: (node: Node, before: Node | null) => void}} */ (
      anchor.parentNode
    );
    if (parent.moveBefore) parent.moveBefore(this.#host, anchor.nextSibling);
    else this.#host.remove();
  }

  get isAttached() {
    return this.#host.isConnected;
  }

  /** False while the popup is empty, or the page has removed it or hidden an ancestor. */
  get isVisible() {
    return this.#height > 0 && this.#host.checkVisibility();
  }

  /**
   * Inserts the frame after `anchor`, so that it follows it in tab order and is not inert in a modal dialog.
   * @param {Element | undefined} anchor Without one, the frame is fixed in a corner of the viewport.
   */
  attach(anchor) {
    this.#anchor = anchor;
    if (!this.isAttached) {
      if (anchor) anchor.after(this.#host);
      else (this.#isGuard ? findOverlayParent() : document.body).append(this.#host);
    }
    this.#updateLayout();
  }

  /** @param {number} height Zero while the popup has nothing to show. */
  resize(height) {
    if (!height) this.#restoreFocus();
    this.#height = height;
    this.#updateLayout();
    if (document.activeElement === this.#host) this.#host.scrollIntoView({ block: "nearest" });
  }

  /** Tells the popup that the page changed. The message has no data, so a page gains nothing by forging it. */
  notifyChange() {
    this.#iframe.contentWindow?.postMessage("changed", "*");
  }

  focus() {
    this.#iframe.focus();
    this.#host.scrollIntoView({ block: "nearest" });
  }

  #removeFrame() {
    this.#restoreFocus();
    this.#host.remove();
  }

  /** Returns the focus, if the frame has it, to the element that had it before. */
  #restoreFocus() {
    if (document.activeElement === this.#host && this.#previousFocus instanceof HTMLElement)
      this.#previousFocus.focus();
  }

  /** Floats the frame beside the anchor if it fits. Otherwise it is in the flow below, and covers nothing. */
  #updateLayout() {
    const host = this.#host;
    if (!this.isAttached) return;
    const position = this.#computePosition();
    const positionStyle = position
      ? `position: fixed; left: ${position.left}px; top: ${position.top}px; width: ${position.width}px`
      : `position: relative; margin: ${GAP}px 0 ${GAP}px auto; width: min(${WIDTH}px, 100%)`;
    const appearanceStyle = this.#height
      ? `height: ${this.#getVisibleHeight()}px; border-radius: 12px; box-shadow: 0 4px 24px #0005`
      : "position: fixed; height: 1px; opacity: 0; pointer-events: none";
    host.style.cssText = `all: initial; display: block; ${positionStyle}; ${appearanceStyle}`.replaceAll(
      /;|$/g,
      " !important;",
    );
    host.inert = !this.#height;
    // In the top layer, no parent can clip or move it.
    host.popover = position ? "manual" : null;
    if (position) host.togglePopover(true);
  }

  /** In a smaller viewport the popup scrolls inside its frame. */
  #getVisibleHeight() {
    return Math.min(this.#height, window.innerHeight - 2 * GAP);
  }

  /** The fixed position and width of the frame, or undefined if it fits on neither side of the anchor. */
  #computePosition() {
    const { clientWidth } = document.documentElement;
    const maxTop = window.innerHeight - this.#getVisibleHeight() - GAP;
    const anchorRect = this.#anchor?.getBoundingClientRect();
    const width = Math.min(WIDTH, clientWidth - 2 * GAP);
    // The guard's top edge is fixed while there is room, so that its controls stay put when it grows.
    if (this.#isGuard) return { left: (clientWidth - width) / 2, top: Math.min(GUARD_TOP, maxTop), width };
    if (!anchorRect) return { left: clientWidth - width - GAP, top: maxTop, width };
    const top = Math.min(Math.max(anchorRect.top, GAP), maxTop, anchorRect.bottom);
    const [rightWidth, leftWidth] = [clientWidth - anchorRect.right, anchorRect.left].map((space) =>
      Math.min(WIDTH, space - 2 * GAP),
    );
    if (rightWidth >= MIN_WIDTH) return { left: anchorRect.right + GAP, top, width: rightWidth };
    if (leftWidth >= MIN_WIDTH) return { left: anchorRect.left - leftWidth - GAP, top, width: leftWidth };
    return undefined;
  }
}
