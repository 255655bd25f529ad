// Paged lists that load from the daemon and discard stale responses.

import { createElement, getMessage, getPluralMessage, setChildren } from "../../shared/dom.js";
import { renderKeepingFocus } from "./feedback.js";
import { createBox, createButton } from "./layout.js";

/** @import { Child } from "../../shared/dom.js" */
/** @typedef {{element: HTMLElement, refresh: () => Promise<void>, restart: () => Promise<void>}} PagedList */

/** The initial item limit of a list; "show more" doubles it. Chosen by judgement. */
const PAGE_SIZE = 30;
/** The pause in typing after which a search is sent. Chosen by judgement. */
const INPUT_DEBOUNCE_MS = 120;
const REVALIDATE_EVENT = "revalidate";

/** Loads every list on the page again, and renders those whose data has changed. */
export function refreshLists() {
  for (const element of document.querySelectorAll(".paged"))
    element.dispatchEvent(new Event(REVALIDATE_EVENT));
}

/**
 * Returns a list that renders the result of `fetchItems(limit)`. It shows a placeholder until `refresh`
 * (keeps the limit) or `restart` (resets it) is called.
 * @template Result
 * @param {(limit: number) => Promise<Result>} fetchItems
 * @param {(response: Result, createMoreButton: (total: number) => Child) => Child[]} render
 * @returns {PagedList}
 */
export function createPagedList(fetchItems, render) {
  const element = createBox(
    "stack paged",
    createElement("p", { className: "quiet working" }, getMessage("working")),
  );
  let limit = PAGE_SIZE;
  let latestRequestId = 0;
  /** @type {string | undefined} */
  let renderedJson;
  /** @param {boolean} keepsUnchanged Whether an unchanged response leaves the elements, and so their state. */
  const load = (keepsUnchanged) =>
    renderKeepingFocus(element, async () => {
      const requestId = ++latestRequestId;
      const response = await fetchItems(limit);
      const json = JSON.stringify(response);
      if (requestId !== latestRequestId || (keepsUnchanged && json === renderedJson)) return;
      renderedJson = json;
      setChildren(element, ...render(response, createMoreButton));
    });
  let pendingCount = 0;
  /** @param {boolean} keepsUnchanged */
  const trackLoad = (keepsUnchanged) => {
    pendingCount++;
    return load(keepsUnchanged).finally(() => pendingCount--);
  };
  const refresh = () => trackLoad(false);
  element.addEventListener(REVALIDATE_EVENT, () => pendingCount || trackLoad(true));
  /** @param {number} newLimit */
  const setLimit = (newLimit) => {
    limit = newLimit;
    return refresh();
  };
  /** @param {number} total */
  const createMoreButton = (total) =>
    total > limit &&
    createButton(getPluralMessage("showMore", total - limit), () => setLimit(limit * 2), "wide more");
  return { element, refresh, restart: () => setLimit(PAGE_SIZE) };
}

/**
 * Calls `onInput` once `control` has had no input event for `INPUT_DEBOUNCE_MS`.
 * @param {HTMLElement} control
 * @param {() => unknown} onInput
 */
export function debounceInput(control, onInput) {
  let timer = 0;
  control.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(onInput, INPUT_DEBOUNCE_MS);
  });
}
