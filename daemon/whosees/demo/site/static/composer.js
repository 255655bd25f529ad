// The post composer. An attachment is uploaded at once, and its code is appended to the draft.

import { delegateEvent, getElement, sendRequest } from "./page.js";

/** @param {FileList} files */
async function attachFiles(files) {
  for (const file of Array.from(files)) {
    const body = new FormData();
    body.append("files", file);
    const { message } = await sendRequest("POST", location.pathname.replace("channel", "wall_attach"), body);
    getElement("profile-jot-text").value += `\n${message}`;
    getElement("jot-preview-content").append(`${file.name} `);
  }
}

delegateEvent("#wall-file-upload", "click", () => getElement("invisible-wall-file-upload").click());
delegateEvent("#invisible-wall-file-upload", "change", (input) => attachFiles(input.files));
delegateEvent("#profile-jot-text", "dragover", (_, event) => event.preventDefault());
delegateEvent("#profile-jot-text", "drop", (_, event) => {
  event.preventDefault();
  attachFiles(event.dataTransfer.files);
});
