// What the practice hub's scripts share.

/**
 * @param {string} id
 * @returns {any}
 */
export const getElement = (id) => document.getElementById(id);

/**
 * @param {string} selector
 * @param {string} type
 * @param {(element: any, event: any) => void} handle
 */
export function delegateEvent(selector, type, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element) handle(element, event);
  });
}

/**
 * Hubzilla's pages use XMLHttpRequest.
 * @param {string} method
 * @param {string} url
 * @param {FormData | URLSearchParams} [body]
 * @returns {Promise<any>}
 */
export function sendRequest(method, url, body) {
  return new Promise((resolve) => {
    const xhr = new XMLHttpRequest();
    xhr.open(method, url);
    xhr.onload = () => resolve(xhr.responseText && JSON.parse(xhr.responseText));
    xhr.send(body);
  });
}

/** @param {HTMLElement} dialog */
export function openDialog(dialog) {
  dialog.classList.add("show");
  dialog.focus();
}

delegateEvent(".btn-close", "click", (button) => button.closest(".modal").classList.remove("show"));
delegateEvent("[data-opens]", "click", (button) =>
  getElement(button.dataset.opens).toggleAttribute("hidden"),
);

// As with Bootstrap, an open dialog takes the keyboard back from anything outside it.
delegateEvent("*", "focusin", (element) => {
  const dialog = /** @type {HTMLElement | null} */ (document.querySelector(".modal.show"));
  if (dialog && !dialog.contains(element)) dialog.focus();
});
