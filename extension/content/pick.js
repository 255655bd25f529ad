// One pick: the files of one file dialog, drop or paste, and the replay of its event after a hold.

import { readAsDataUrl } from "./file-inspection.js";

/**
 * @typedef {object} Pick
 * @property {"input" | "drop" | "paste"} kind
 * @property {Element} target The file input, or the target of the drop or paste.
 * @property {File[]} files
 * @property {() => void} intercept Keeps the event and its files from the page. Call it during the event.
 * @property {(files: File[]) => void} replay Dispatches the event again, with `files`.
 * @property {() => void} cancel Tells the page that the user picked nothing.
 */

const REPLAY_INIT = { bubbles: true, cancelable: true, composed: true };

/**
 * @param {unknown} node
 * @returns {node is HTMLInputElement}
 */
export const isFileInput = (node) => {
  const input = /** @type {HTMLInputElement | undefined} */ (node);
  // Not `instanceof`: the element may come from another frame's document.
  return input?.localName === "input" && input.type === "file";
};

/**
 * @param {Event} event An `input`, `change`, `drop` or `paste` event that is being dispatched.
 * @returns {Pick | undefined} Undefined if it carries no file.
 */
export function createPick(event) {
  const [target] = event.composedPath();
  if (event.type === "drop") return createDropPick(/** @type {DragEvent} */ (event));
  if (event.type === "paste") return createPastePick(/** @type {ClipboardEvent} */ (event));
  if (!isFileInput(target) || !target.files?.length) return undefined;
  return {
    kind: "input",
    target,
    files: Array.from(target.files),
    intercept() {
      event.stopImmediatePropagation();
      // This also lets the same file fire events when it is picked again.
      target.value = "";
    },
    replay: (files) => setInputFiles(target, files),
    cancel: () => target.dispatchEvent(new Event("cancel", { bubbles: true })),
  };
}

/**
 * @param {DragEvent} event
 * @returns {Pick | undefined}
 */
function createDropPick(event) {
  const { dataTransfer, clientX, clientY, ctrlKey, shiftKey, altKey, metaKey } = event;
  if (!dataTransfer?.files.length) return undefined;
  const strings = readStrings(dataTransfer);
  const path = getElementPath(event, (root) => root.elementFromPoint(clientX, clientY));
  const dropRect = path[0].getBoundingClientRect();
  /**
   * @param {string} type
   * @param {File[]} files
   * @returns {Element | undefined} The target, if the page left the event's default action to the browser.
   */
  const dispatchDragEvent = (type, files) => {
    const target = findConnectedElement(path);
    // Libraries hit-test the coordinates, and the page may have scrolled since the drop.
    const { left, top } = target === path[0] ? target.getBoundingClientRect() : dropRect;
    const position = { clientX: clientX + left - dropRect.left, clientY: clientY + top - dropRect.top };
    const init = { ...REPLAY_INIT, ...position, ctrlKey, shiftKey, altKey, metaKey };
    const replayedEvent = new DragEvent(type, { ...init, dataTransfer: new DataTransfer() });
    fillTransfer(replayedEvent.dataTransfer, files, strings);
    return target.dispatchEvent(replayedEvent) ? target : undefined;
  };
  return {
    kind: "drop",
    target: path[0],
    files: Array.from(dataTransfer.files),
    intercept: () => stopEvent(event),
    replay(files) {
      const target = dispatchDragEvent("drop", files);
      if (isFileInput(target)) setInputFiles(target, files);
      else if (target) insertIntoEditor(target, files, {});
    },
    cancel: () => dispatchDragEvent("dragleave", []),
  };
}

/**
 * @param {ClipboardEvent} event
 * @returns {Pick | undefined}
 */
function createPastePick(event) {
  const { clipboardData } = event;
  if (!clipboardData?.files.length) return undefined;
  const strings = readStrings(clipboardData);
  const path = getElementPath(event, (root) => root.activeElement);
  return {
    kind: "paste",
    target: path[0],
    files: Array.from(clipboardData.files),
    intercept: () => stopEvent(event),
    replay(files) {
      const target = findConnectedElement(path);
      const replayedEvent = new ClipboardEvent("paste", {
        ...REPLAY_INIT,
        clipboardData: new DataTransfer(),
      });
      fillTransfer(replayedEvent.clipboardData, files, strings);
      if (target.dispatchEvent(replayedEvent)) insertIntoEditor(target, files, strings);
    },
    cancel() {},
  };
}

/** @param {Event} event */
function stopEvent(event) {
  event.stopImmediatePropagation();
  event.preventDefault();
}

/**
 * @param {EventTarget} host
 * @returns {ShadowRoot | null | undefined} Its shadow root, if that is closed. The two browsers differ in the API.
 */
export function getClosedShadowRoot(host) {
  if (!(host instanceof HTMLElement) || host.shadowRoot || host.matches("input, textarea")) return null;
  const chromiumDom = /** @type {typeof chrome.dom | undefined} */ (Reflect.get(chrome, "dom"));
  return Reflect.get(host, "openOrClosedShadowRoot") ?? chromiumDom?.openOrClosedShadowRoot(host);
}

/**
 * @param {Event} event
 * @param {(root: ShadowRoot) => Element | null} findTarget Finds the target that a closed shadow root hides.
 * @returns {Element[]} Its target and the ancestors, or the root element for an event on the document.
 */
function getElementPath(event, findTarget) {
  const path = /** @type {Element[]} */ ([...event.composedPath(), document.documentElement]).filter(
    (node) => node.nodeType === Node.ELEMENT_NODE,
  );
  for (;;) {
    const root = path[0].shadowRoot ?? getClosedShadowRoot(path[0]);
    const target = root && findTarget(root);
    if (!target || !root.contains(target)) return path;
    path.unshift(target);
  }
}

/**
 * A page may remove its drop overlay during the hold.
 * @param {Element[]} path
 */
const findConnectedElement = (path) => path.find((element) => element.isConnected) ?? path[0];

/**
 * @param {DataTransfer} transfer
 * @returns {Record<string, string>} Its string items, by media type.
 */
const readStrings = (transfer) =>
  Object.fromEntries(
    Array.from(transfer.items).flatMap(({ kind, type }) =>
      kind === "string" ? [[type, transfer.getData(type)]] : [],
    ),
  );

/**
 * @param {DataTransfer | null} transfer That of an event which is yet to be dispatched.
 * @param {File[]} files
 * @param {Record<string, string>} strings By media type.
 */
function fillTransfer(transfer, files, strings) {
  // Firefox hides a content script's items from the page, unless they are added through the page's own object.
  const pageTransfer = /** @type {DataTransfer} */ (
    Reflect.get(Object(transfer), "wrappedJSObject") ?? transfer
  );
  pageTransfer.clearData();
  for (const [type, text] of Object.entries(strings)) pageTransfer.setData(type, text);
  for (const file of files) pageTransfer.items.add(file);
}

/**
 * @param {HTMLInputElement} input
 * @param {File[]} files
 */
function setInputFiles(input, files) {
  const transfer = new DataTransfer();
  for (const file of files) transfer.items.add(file);
  input.files = transfer.files;
  input.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Performs the default action of a paste or drop, which the browser omits for a replayed event.
 * @param {Element} target
 * @param {File[]} files
 * @param {Record<string, string>} strings By media type. Text takes precedence over `files`, as in a real paste.
 */
async function insertIntoEditor(target, files, strings) {
  if (!target.matches(":read-write")) return;
  const editor = /** @type {HTMLElement} */ (target.closest("[contenteditable]") ?? target);
  editor.focus();
  const { "text/plain": text, "text/html": html } = strings;
  if (text && html && editor.isContentEditable) document.execCommand("insertHTML", false, html);
  else if (text) document.execCommand("insertText", false, text);
  else if (editor.isContentEditable)
    for (const file of files.filter(({ type }) => type.startsWith("image/")))
      document.execCommand("insertImage", false, await readAsDataUrl(file));
}
