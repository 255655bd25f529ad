// Reads state that a React page shows only as translated text. `page/react-props.js` responds.

const REQUEST_EVENT = "whosees:react-prop-request";
const RESPONSE_EVENT = "whosees:react-prop-response";

/**
 * Returns the string prop `name` of `element`, or of the first component among its children that has it.
 * Like all of the page's data, the result is untrusted.
 * @param {Element} element
 * @param {string} name
 * @returns {string | undefined}
 */
export function getReactProp(element, name) {
  let value;
  /** @param {Event} event */
  const handleResponse = (event) => {
    value = String(/** @type {CustomEvent} */ (event).detail);
  };
  document.addEventListener(RESPONSE_EVENT, handleResponse);
  element.dispatchEvent(new CustomEvent(REQUEST_EVENT, { detail: name }));
  document.removeEventListener(RESPONSE_EVENT, handleResponse);
  return value;
}
