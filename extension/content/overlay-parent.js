/** @returns {Element} An element whose children are not inert: the open modal dialog, if there is one. */
export function findOverlayParent() {
  let dialog = Array.from(document.querySelectorAll("dialog:modal")).at(-1);
  // A dialog in a shadow root is found through the focus, which it contains.
  for (let element = document.activeElement; element; element = element.shadowRoot?.activeElement ?? null)
    dialog = element.closest("dialog:modal") ?? dialog;
  return dialog ?? document.documentElement;
}
