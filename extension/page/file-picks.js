// Runs in the page's main world. The events of a file input that is outside the document reach no listener on
// the window, so each file input that a script opens is announced to the content script.

(() => {
  const INPUT_EVENT = "whosees:file-input";
  const PROBE_EVENT = "whosees:file-picks-probe";

  // This script is injected again whenever a site is enabled. An earlier instance cancels the probe.
  if (!document.dispatchEvent(new CustomEvent(PROBE_EVENT, { cancelable: true }))) return;
  document.addEventListener(PROBE_EVENT, (event) => event.preventDefault());

  for (const name of /** @type {const} */ (["click", "showPicker", "dispatchEvent"])) {
    const prototype = HTMLInputElement.prototype;
    const value = new Proxy(prototype[name], {
      apply(original, input, args) {
        // `relatedTarget` is the one field of an event that carries a node between worlds.
        if (input?.type === "file" && (name !== "dispatchEvent" || args[0]?.type === "click"))
          document.dispatchEvent(new MouseEvent(INPUT_EVENT, { relatedTarget: input }));
        return Reflect.apply(original, input, args);
      },
    });
    Object.defineProperty(prototype, name, { value, configurable: true, writable: true });
  }
})();
