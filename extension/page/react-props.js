// Runs in the page's main world, and returns a React prop to `adapters/react-props.js`, whose world cannot see it.

(() => {
  const REQUEST_EVENT = "whosees:react-prop-request";
  const RESPONSE_EVENT = "whosees:react-prop-response";

  /**
   * @param {any} props Those of a React element.
   * @param {string} name
   * @returns {unknown} The first prop `name` of `props` or its descendants, depth first.
   */
  const findProp = (props, name) =>
    props &&
    (props[name] ??
      [props.children]
        .flat()
        .map((child) => findProp(child?.props, name))
        .find((value) => value !== undefined));

  /** @param {Event} event */
  function handleRequest(event) {
    // This script is injected again whenever a site is enabled, and only its first instance responds.
    event.stopImmediatePropagation();
    const [, props] =
      Object.entries(event.target ?? {}).find(([key]) => key.startsWith("__reactProps$")) ?? [];
    const value = findProp(props, /** @type {CustomEvent<string>} */ (event).detail);
    if (typeof value === "string") document.dispatchEvent(new CustomEvent(RESPONSE_EVENT, { detail: value }));
  }

  window.addEventListener(REQUEST_EVENT, handleRequest, { capture: true });
})();
