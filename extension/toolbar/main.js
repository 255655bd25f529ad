import { getElement, translatePage } from "../shared/dom.js";
import { accountSelect } from "./accounts.js";
import { showConnection } from "./connection.js";
import { showErrorLog } from "./error-log.js";
import { showGuardSettings, showLocationSetting } from "./guard.js";
import { acceptPhotos } from "./photo.js";
import { showPlans } from "./plans.js";
import { showSite } from "./site.js";
import { showSuggestionForm } from "./suggestions.js";

// The size of the window for checking a photo, in pixels. Chosen by judgement.
const PHOTO_WINDOW_SIZE = { width: 420, height: 600 };

translatePage();
acceptPhotos();
getElement("check-photo").addEventListener("click", async () => {
  if (accountSelect.value) await chrome.storage.session.set({ account: accountSelect.value });
  await chrome.windows.create({ url: "/toolbar/photo.html", type: "popup", ...PHOTO_WINDOW_SIZE });
});
const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
showConnection(getElement("daemon"), () => Promise.all([showSuggestionForm(tab), showLocationSetting()]));
showSite(tab);
showPlans(tab);
showErrorLog();
showLocationSetting();
// The site's section is rendered once at first, and again whenever the site is switched.
new MutationObserver(() => showGuardSettings(tab)).observe(getElement("site"), { childList: true });
showGuardSettings(tab);
showSuggestionForm(tab);
