// Sees every pick of files in this frame before the page does, and offers it to the listeners that may hold it.

import { isImageFile } from "./file-inspection.js";
import { createPick, getClosedShadowRoot, isFileInput } from "./pick.js";

/** @import { Pick } from "./pick.js" */

/**
 * @typedef {object} PickListener
 * @property {(pick: Pick, isTrusted: boolean) => boolean} [holdPick] Takes over a pick that has an image, and
 *   returns whether it did. The listener that was added last is asked first.
 * @property {(pick: Pick) => boolean} [isKnownPick] Whether an adapter's trigger will get the pick's files.
 * @property {(pick: Pick) => void} [receivePick] Called with the files that the page is about to get.
 * @property {() => void} [expectPick] Called when a file dialog opens, or files are dragged over the page.
 */

/** @type {Set<PickListener>} */
const listeners = new Set();
/** @type {WeakSet<File>} One pick fires several events, and each may pass several listeners. */
const handledFiles = new WeakSet();
/** @type {WeakSet<EventTarget>} The inputs that were emptied at `input`, and whose `change` is still to come. */
const emptiedInputs = new WeakSet();
let isReplaying = false;
/** Chromium attaches a file to the drag of one of the page's own images, which is no pick. */
let isPageDrag = false;

/**
 * @param {PickListener} listener
 * @param {AbortSignal} [signal] Removes it.
 */
export function addPickListener(listener, signal) {
  listeners.add(listener);
  signal?.addEventListener("abort", () => listeners.delete(listener));
}

/**
 * Whether an adapter's trigger will get the files of `pick`.
 * @param {Pick} pick
 */
export const isRecognizedPick = (pick) => listeners.values().some((listener) => listener.isKnownPick?.(pick));

/**
 * Ends the hold of a pick.
 * @param {Pick} pick
 * @param {File[]} files Those that the page gets. With none, the pick is cancelled.
 */
export function releasePick(pick, files) {
  if (files.length) reportPick({ ...pick, files });
  isReplaying = true;
  try {
    if (files.length) pick.replay(files);
    else pick.cancel();
  } finally {
    isReplaying = false;
  }
}

/**
 * The capturing listener for the events that load-guard.js lists.
 * @param {Event} event
 */
export function handlePageEvent(event) {
  const { type } = event;
  // An InputEvent comes from typing.
  if (isReplaying || event instanceof InputEvent) return;
  if (type === "whosees:file-input") watchFileInput(/** @type {MouseEvent} */ (event).relatedTarget);
  else if (type === "dragstart" || type === "dragend") isPageDrag = type === "dragstart";
  else if (type === "dragenter") handleDragEnter(/** @type {DragEvent} */ (event));
  // The files of a drop or paste are readable from any listener, so those are handled at once.
  else if (type === "drop" || type === "paste" || !traverseClosedShadowRoot(event)) {
    const [target] = event.composedPath();
    if (type !== "click") handlePickEvent(event, target);
    else if (isFileInput(target)) watchFileInput(target);
  }
}

/** @param {DragEvent} event */
function handleDragEnter({ relatedTarget, dataTransfer }) {
  const types = dataTransfer?.types ?? [];
  if (relatedTarget || !types.includes("Files")) return;
  // `dragend` is missed if the page cancels a drag or removes its source. A dragged page image has markup.
  isPageDrag &&= types.includes("text/html");
  for (const listener of listeners) listener.expectPick?.();
}

/**
 * Listens on the root of the input's tree, which may be detached, now or by the time of the pick.
 * @param {EventTarget | null} input
 */
function watchFileInput(input) {
  if (!input) return;
  const element = /** @type {Element} */ (input);
  watchRoot(element.getRootNode());
  watchRoot(element);
  for (const listener of listeners) listener.expectPick?.();
}

/** @param {EventTarget} root Adding the same listener again has no effect. */
function watchRoot(root) {
  for (const type of ["input", "change"]) root.addEventListener(type, handlePageEvent, true);
}

/**
 * A listener that is added to a closed shadow root during an event still receives it, with its real target.
 * @param {Event} event
 * @returns {boolean} Whether `event` will be handled there.
 */
function traverseClosedShadowRoot(event) {
  const root = getClosedShadowRoot(event.composedPath()[0]);
  if (!root) return false;
  watchRoot(root);
  root.addEventListener("click", handlePageEvent, true);
  return true;
}

/**
 * @param {Event} event
 * @param {EventTarget} target
 */
function handlePickEvent(event, target) {
  if (event.type === "change" && emptiedInputs.delete(target)) return event.stopImmediatePropagation();
  const pick = event.type === "drop" && isPageDrag ? undefined : createPick(event);
  if (!pick || pick.files.every((file) => handledFiles.has(file))) return;
  for (const file of pick.files) handledFiles.add(file);
  const isHeld =
    pick.files.some(isImageFile) &&
    !hasDirectory(event) &&
    Array.from(listeners)
      .toReversed()
      .some((listener) => listener.holdPick?.(pick, event.isTrusted));
  if (!isHeld) return reportPick(pick);
  pick.intercept();
  if (event.type !== "input") return;
  emptiedInputs.add(target);
  // `change` does not leave a shadow root.
  watchRoot(pick.target.getRootNode());
}

/**
 * A script cannot put a directory into a replayed drop.
 * @param {Event} event
 */
const hasDirectory = (event) =>
  Array.from(/** @type {DragEvent} */ (event).dataTransfer?.items ?? []).some(
    (item) => item.webkitGetAsEntry()?.isDirectory,
  );

/** @param {Pick} pick */
function reportPick(pick) {
  for (const file of pick.files) handledFiles.add(file);
  for (const listener of listeners) listener.receivePick?.(pick);
}

/**
 * The browser creates a new File each time that the same file is picked.
 * @param {File[]} files
 * @param {File[]} knownFiles
 * @returns {File[]} Those of `files` that are not among `knownFiles`.
 */
export function excludeKnownFiles(files, knownFiles) {
  /** @param {File} file */
  const getFileKey = ({ name, size, lastModified }) => `${size} ${lastModified} ${name}`;
  const knownKeys = new Set(knownFiles.map(getFileKey));
  return files.filter((file) => !knownKeys.has(getFileKey(file)));
}
