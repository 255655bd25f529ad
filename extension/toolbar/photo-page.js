// The window for checking a photo. The toolbar closes when a file dialog or a file manager takes the focus.

import { getElement, translatePage } from "../shared/dom.js";
import { showAccountSelect } from "./accounts.js";
import { acceptPhotos, showPhotoAdvice } from "./photo.js";

const input = /** @type {HTMLInputElement} */ (getElement("photo-input"));

translatePage();
acceptPhotos();
getElement("choose-photos").addEventListener("click", () => input.click());
input.addEventListener("change", () => {
  showPhotoAdvice(input.files);
  input.value = "";
});
showAccountSelect((await chrome.storage.session.get("account")).account);
