// Reads the forms and headers of Piwigo's administration pages.

import {
  filterPresent,
  getText,
  queryElement,
  queryElements,
  requireArray,
  requireElement,
  requireValue,
} from "../read.js";

/** Returns the signed-in administrator's name, if this is an administration page. */
export const getUsername = () => getText(queryElement("#pwgHead .admin-head-username"));

/**
 * Returns the hidden multiple `select` called `name`.
 * @param {string} name
 * @param {ParentNode} [root]
 */
const requireSelect = (name, root) =>
  /** @type {HTMLSelectElement} */ (requireElement(`select[name="${name}[]"]`, root));

/**
 * Returns the values that are selected now in the `select` called `name`.
 * @param {string} name
 * @param {ParentNode} [root]
 */
export const getSelectedValues = (name, root) =>
  filterPresent(Array.from(requireSelect(name, root).selectedOptions, ({ value }) => value));

/**
 * Returns the values that the server sent for the `select` called `name`.
 * @param {string} name
 * @param {ParentNode} [root]
 */
export const parseSavedValues = (name, root) =>
  requireArray(
    JSON.parse(requireValue(requireSelect(name, root).dataset.value, `${name}' data-value`)),
    name,
  );

/**
 * Returns the elements that match `selector` in the visible control of a hidden `select`.
 * @param {string} name The name of the `select`.
 * @param {string} selector
 */
export const queryInControl = (name, selector) =>
  queryElements(`select[name="${name}[]"] + .selectize-control ${selector}`);

/** Returns whether the page confirms that its form was just saved. */
export const hasSavedMessage = () => Boolean(queryElement(".savebar-footer .info-message"));

/**
 * Returns the album or photo id in the action of the form `formSelector`.
 * @param {string} formSelector
 */
export function parseFormId(formSelector) {
  const action = requireElement(formSelector).getAttribute("action");
  return requireValue(action?.match(/(?:album-|photo-|image_id=)(\d+)/)?.[1], `${formSelector}'s id`);
}
