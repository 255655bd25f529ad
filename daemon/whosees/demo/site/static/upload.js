// Choosing or dropping a file uploads it at once.

import { writeFields } from "./audience.js";
import { delegateEvent, getElement, sendRequest } from "./page.js";

/** @param {FileList} files */
async function uploadFiles(files) {
  for (const file of Array.from(files)) {
    writeFields();
    const form = getElement("photos-upload-form") ?? getElement("ajax-upload-files");
    const body = new FormData(form);
    body.append("files", file);
    await sendRequest("POST", form.action, body);
  }
  location.reload();
}

const FORM_SELECTOR = "#photos-upload-form, #ajax-upload-files";
const INPUT_SELECTOR = "#invisible-photos-file-upload, #invisible-cloud-file-upload";

delegateEvent("#dbtn-submit", "click", () =>
  /** @type {HTMLElement} */ (document.querySelector(INPUT_SELECTOR)).click(),
);
delegateEvent(INPUT_SELECTOR, "change", (input) => uploadFiles(input.files));
delegateEvent(FORM_SELECTOR, "dragover", (_, event) => event.preventDefault());
delegateEvent(FORM_SELECTOR, "drop", (_, event) => {
  event.preventDefault();
  uploadFiles(event.dataTransfer.files);
});
