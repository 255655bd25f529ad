// Runs in every frame before the page's scripts. It adds its listeners synchronously, so that they precede the
// page's own; the module that they delegate to loads asynchronously.
{
  /** @type {((event: Event) => void) | undefined} */
  let handlePageEvent;
  const delegateEvent = (/** @type {Event} */ event) => handlePageEvent?.(event);
  const addListeners = () => {
    for (const type of ["input", "change", "drop", "paste", "click", "dragstart", "dragend", "dragenter"])
      window.addEventListener(type, delegateEvent, true);
    window.addEventListener("whosees:file-input", delegateEvent, true);
  };
  addListeners();
  // `document.open`, with which editors fill their frames, removes all listeners.
  new MutationObserver(addListeners).observe(document, { childList: true });
  import(chrome.runtime.getURL("content/guard.js")).then((guard) => {
    handlePageEvent = guard.startGuard();
  });
}
