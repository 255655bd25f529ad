// Factories for the elements that the pages share.

import { createElement, getMessage, getPluralMessage } from "../../shared/dom.js";
import { formatNumber } from "../../shared/format.js";
import { createIcon } from "./icons.js";

/** @import { Child } from "../../shared/dom.js" */

/** `MAX_NAME_CHARS` in the schema. */
const MAX_INPUT_CHARS = 2000;

/**
 * Returns a `div` of class `className` that contains `children`.
 * @param {string} className
 * @param {Child[]} children
 */
export const createBox = (className, ...children) => createElement("div", { className }, ...children);

/**
 * Returns a card section, with a heading unless `heading` is empty.
 * @param {Child} heading
 * @param {Child[]} children
 */
export const createCard = (heading, ...children) =>
  createElement("section", { className: "card" }, heading && createElement("h2", {}, heading), ...children);

/**
 * Returns a paragraph of secondary text.
 * @param {Child[]} children
 */
export const createMutedText = (...children) => createElement("p", { className: "quiet" }, ...children);

/**
 * Returns a paragraph that shows `text` as a warning.
 * @param {string} text
 */
export const createWarning = (text) => createElement("p", { className: "warning" }, text);

/**
 * Returns a list whose rows are `children`.
 * @param {Child[]} children
 */
export const createList = (...children) => createElement("ul", { className: "rows" }, ...children);

/**
 * Returns a `bdi` element for user-supplied `text`: its direction is isolated, and it is clamped to two
 * lines.
 * @param {string} text
 */
export const createBidiText = (text) => createElement("bdi", { className: "words" }, text);

/**
 * Returns a button that ignores clicks while `onClick` is pending.
 * @param {Child} label
 * @param {(event: MouseEvent) => unknown} onClick
 */
export function createButton(label, onClick, className = "") {
  const element = createElement("button", { type: "button", className }, label);
  element.addEventListener("click", (event) => runExclusive(element, () => onClick(event)));
  return element;
}

/**
 * Returns a form that calls `onSubmit` instead of navigating, and ignores submits while that is pending.
 * @param {() => unknown} onSubmit
 * @param {Child[]} children
 */
export function createForm(onSubmit, ...children) {
  const element = createElement("form", { className: "line", autocomplete: "off" }, ...children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    runExclusive(element, onSubmit);
  });
  return element;
}

/**
 * Runs `action` with `element` marked busy. Does nothing if it is busy already.
 * @param {HTMLElement} element
 * @param {() => unknown} action
 */
async function runExclusive(element, action) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  try {
    await action();
  } finally {
    element.ariaBusy = null;
  }
}

/**
 * Returns a submit button with the text `label`.
 * @param {string} label
 */
export const createSubmitButton = (label, className = "") =>
  createElement("button", { type: "submit", className }, label);

/**
 * Returns an input with `properties`; by default a text input without autocomplete or spell checking.
 * @param {Partial<HTMLInputElement> & {innerHTML?: never, outerHTML?: never}} properties
 */
export const createInput = (properties) =>
  createElement("input", {
    type: "text",
    dir: "auto",
    autocomplete: "off",
    spellcheck: false,
    maxLength: MAX_INPUT_CHARS,
    ...properties,
  });

/**
 * Returns `control` with `label` above it.
 * @param {string} label
 * @param {HTMLElement} control
 */
export const createField = (label, control) =>
  createElement("label", { className: "field" }, createElement("span", {}, label), control);

/**
 * Returns the checkbox or radio button `control` with `label` beside it.
 * @param {HTMLInputElement} control
 * @param {Child[]} label
 */
export const createOption = (control, ...label) =>
  createElement("label", { className: "option" }, control, ...label);

/**
 * Returns a `select` with `value` selected, which passes each new value to `onChange`.
 * @param {[string, string][]} options Pairs of value and label.
 * @param {string} value
 * @param {(value: string) => unknown} onChange
 */
export function createSelect(options, value, onChange) {
  const element = createElement(
    "select",
    {},
    ...options.map(([optionValue, label]) =>
      createElement("option", { value: optionValue, selected: optionValue === value }, label),
    ),
  );
  element.addEventListener("change", () => onChange(element.value));
  return element;
}

/**
 * Returns a link to `href`, an address within the dashboard.
 * @param {string} href
 * @param {Child} label
 */
export const createLink = (href, label, className = "") => createElement("a", { href, className }, label);

/**
 * Returns a link that opens `url` in a new tab, or false unless it is HTTP(S): URLs from sites and files are
 * untrusted.
 * @param {string | null | undefined} url
 */
export const createSiteLink = (url) =>
  /^https?:\/\//i.test(url ?? "") &&
  createElement(
    "a",
    { href: url ?? "", target: "_blank", rel: "noreferrer", className: "button" },
    getMessage("openOnSite"),
  );

/**
 * Returns the placeholder card for a page without content.
 * @param {string} name The heading's message key. With the suffix `Hint`, the description's.
 * @param {Child[]} children
 */
export const createEmptyState = (name, ...children) =>
  createElement(
    "section",
    { className: "card empty" },
    createIcon(name.endsWith("Done") ? "done" : "viewAs"),
    createElement("h2", {}, getMessage(name)),
    createMutedText(getMessage(`${name}Hint`)),
    ...children,
  );

/**
 * Returns `value` as a large number, with `label`.
 * @param {number} value
 * @param {string} label
 */
export const createStat = (value, label, className = "") =>
  createElement(
    "p",
    { className: `stat ${className}` },
    createElement("b", {}, formatNumber(value)),
    createElement("span", {}, label),
  );

/**
 * Returns a stacked bar. It is hidden from screen readers, since it repeats the numbers beside it.
 * @param {[string, number][]} parts Pairs of class name and amount.
 */
export function createBar(parts) {
  const spans = parts.map(([className, amount]) => {
    const span = createElement("span", { className, hidden: !amount });
    span.style.flexGrow = String(amount);
    return span;
  });
  return createElement("div", { className: "bar", ariaHidden: "true" }, ...spans);
}

/**
 * Returns the first `maxCount` of `texts` as chips, and one that counts the rest of `total`.
 * @param {string[]} texts
 * @param {number} maxCount
 */
export const createChips = (texts, maxCount, total = texts.length) =>
  createElement(
    "ul",
    { className: "chips" },
    ...texts.slice(0, maxCount).map((text) => createElement("li", {}, createElement("bdi", {}, text))),
    total > maxCount &&
      createElement("li", { className: "more" }, getPluralMessage("andMore", total - maxCount)),
  );

/**
 * Returns a file input, styled as a button, that passes the chosen files to `onPick`.
 * @param {string} label
 * @param {Partial<HTMLInputElement> & {innerHTML?: never, outerHTML?: never}} properties
 * @param {(files: File[]) => unknown} onPick
 */
export function createFilePicker(label, properties, onPick) {
  const control = createElement("input", { type: "file", className: "unseen", ...properties });
  control.addEventListener("change", () => {
    const files = Array.from(control.files ?? []);
    control.value = "";
    if (files.length) onPick(files);
  });
  return createElement("label", { className: "button" }, control, label);
}
