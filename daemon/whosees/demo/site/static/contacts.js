// The contact dialog.

import { delegateEvent, getElement, openDialog, sendRequest } from "./page.js";

/** @param {{title: string, body: string, pending: boolean}} contact */
function renderContact({ title, body, pending }) {
  getElement("edit-modal-title").innerHTML = title;
  getElement("edit-modal-body").innerHTML = body;
  getElement("contact-save").classList.toggle("btn-success", pending);
  getElement("contact-save").textContent = pending ? "Approve" : "Submit";
}

/** @param {string} number */
async function editContact(number) {
  renderContact(await sendRequest("GET", `contactedit/${number}`));
  openDialog(getElement("edit-modal"));
}

delegateEvent(".contact-edit", "click", (button) => editContact(button.dataset.id));
delegateEvent("#contact-save", "click", async () => {
  const form = getElement("contact-edit-form");
  renderContact(
    await sendRequest("POST", form.action, new URLSearchParams(/** @type {any} */ (new FormData(form)))),
  );
});
if (getElement("edit-modal") && location.hash) editContact(location.hash.slice(1));
