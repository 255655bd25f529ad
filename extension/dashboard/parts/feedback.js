// Toasts, confirmation dialogs and focus restoration.

import { createElement, getElement, getMessage, setChildren } from "../../shared/dom.js";
import { createBox, createButton, createMutedText } from "./layout.js";

/** How long a plain toast is shown. Chosen by judgement. */
const TOAST_DURATION_MS = 8000;
let toastTimer = 0;

/** @type {{text: string, undo: () => unknown}[]} This page's actions that can be undone, oldest first. */
const undoStack = [];

function closeToast() {
  undoStack.length = 0;
  setChildren(getElement("toast"));
}

/** Undoes the last action, and offers to undo the one before it. */
async function undoLastAction() {
  await undoStack.at(-1)?.undo();
  undoStack.pop();
  const previous = undoStack.pop();
  if (previous) showToast(previous.text, previous);
  else closeToast();
}

/**
 * Shows `text` in a toast, in place of the previous one.
 * @param {string} text
 * @param {{isError?: boolean, undo?: () => unknown}} [options] With either, it stays until it is closed.
 */
export function showToast(text, { isError = false, undo } = {}) {
  if (undo) undoStack.push({ text, undo });
  setChildren(
    getElement("toast"),
    createBox(
      isError ? "bad" : "",
      createElement("span", {}, text),
      undo && createButton(getMessage("undo"), undoLastAction, "undo"),
      (isError || undo) && createButton(getMessage("close"), closeToast),
    ),
  );
  clearTimeout(toastTimer);
  if (!isError && !undo) toastTimer = setTimeout(closeToast, TOAST_DURATION_MS);
}

window.addEventListener("hashchange", closeToast);

/**
 * Opens a modal dialog. Resolves to whether the user clicked the button labelled `confirmLabel`.
 * @param {string} title
 * @param {string} detail
 * @param {string} confirmLabel
 * @returns {Promise<boolean>}
 */
export function confirmAction(title, detail, confirmLabel) {
  const dialog = createElement("dialog", { ariaLabel: title });
  setChildren(
    dialog,
    createBox(
      "stack tight",
      createElement("h2", {}, title),
      createMutedText(detail),
      createBox(
        "line end",
        createButton(getMessage("cancel"), () => dialog.close()),
        createButton(confirmLabel, () => dialog.close("yes"), "danger solid"),
      ),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

/**
 * Runs `render`, then restores the keyboard focus to the same control of the row with the same index in `container`.
 * @param {HTMLElement} container
 * @param {() => unknown} render
 */
export async function renderKeepingFocus(container, render) {
  const getRows = () => Array.from(container.querySelectorAll(".rows > li"));
  const hadFocus = container.contains(document.activeElement);
  const focusedIndex = getRows().findIndex((row) => row.contains(document.activeElement));
  const focusedClassName = document.activeElement?.className;
  const previousRowCount = getRows().length;
  await render();
  if (!hadFocus || document.activeElement !== document.body) return;
  const row = getRows()[focusedIndex < 0 ? previousRowCount : focusedIndex] ?? getRows().at(-1);
  const controls = Array.from(row?.querySelectorAll("button, summary, a") ?? []);
  const control = controls.find(({ className }) => className === focusedClassName) ?? controls[0];
  /** @type {HTMLElement} */ (control ?? getElement("title")).focus();
}
