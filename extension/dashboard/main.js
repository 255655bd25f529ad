// The dashboard's router and account selector. The URL never contains a name, since the browser's history
// keeps it.

import { callDaemon } from "../shared/daemon.js";
import { createElement, getElement, getMessage, setChildren, translatePage } from "../shared/dom.js";
import { logError } from "../shared/error-log.js";
import { showConnection } from "../toolbar/connection.js";
import { createInitialSteps } from "./pages/welcome.js";
import { PAGES } from "./pages.js";
import { showToast } from "./parts/feedback.js";
import { createIcon } from "./parts/icons.js";
import {
  createBox,
  createButton,
  createCard,
  createEmptyState,
  createLink,
  createWarning,
} from "./parts/layout.js";
import { refreshLists } from "./parts/loading.js";
import { discardRepeatedInput } from "./parts/repeated-input.js";
import { resolveSelectedAccount, selectAccount } from "./parts/selected-account.js";
import { showSyncNotice } from "./parts/sync-notice.js";

/** @import { View } from "./pages.js" */

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const accountSelect = /** @type {HTMLSelectElement} */ (getElement("account"));
let renderController = new AbortController();
let currentPageName = "";

/** Returns the page name, tab and filter in `location.hash`, with defaults for unknown values. */
function parseRoute() {
  const [requestedPage, requestedTab, filter = ""] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(PAGES, requestedPage) ? requestedPage : "overview";
  const { tabs } = PAGES[name];
  return { name, filter, tab: Object.hasOwn(tabs, requestedTab) ? requestedTab : Object.keys(tabs)[0] };
}

/**
 * Renders the title and tab links of page `name`, and marks the link of `tab` as current.
 * @param {string} name
 * @param {string} tab
 */
function renderNavigation(name, tab) {
  if (name !== currentPageName) {
    const tabs = Object.keys(PAGES[name].tabs).filter(Boolean);
    setChildren(
      getElement("tabs"),
      ...tabs.map((tabName) => createLink(`#${name}/${tabName}`, getMessage(`tab_${name}_${tabName}`))),
    );
    getElement("tabs").hidden = !tabs.length;
    getElement("title").textContent = getMessage(`page_${name}`);
    getElement("lead").textContent = getMessage(`lead_${name}`);
    document.title = `${getMessage(`page_${name}`)} · whosees`;
    if (currentPageName) getElement("title").focus();
    currentPageName = name;
  }
  for (const navigationLink of document.querySelectorAll("nav a")) {
    navigationLink.ariaCurrent = [`#${name}`, `#${name}/${tab}`].includes(
      navigationLink.getAttribute("href") ?? "",
    )
      ? "page"
      : null;
  }
}

/**
 * Fills the account selector. Returns the daemon's status and the selected account id.
 * @returns {Promise<Pick<View, "status" | "account">>}
 */
async function loadSelectedAccount() {
  const status = await callDaemon("/v1/status", {});
  const accountIds = status.accounts.map((accountStatus) => accountStatus.account);
  // The default is a site's account that has friends.
  const candidates = status.accounts.toSorted(
    (a, b) =>
      Number(a.site === "contacts") - Number(b.site === "contacts") ||
      Number(!a.friends) - Number(!b.friends),
  );
  const account = await resolveSelectedAccount(candidates.map((accountStatus) => accountStatus.account));
  setChildren(
    accountSelect,
    ...accountIds.map((id) => createElement("option", { value: id, selected: id === account }, id)),
  );
  return { status, account };
}

/**
 * Renders the tab of `route` into `root`, for the selected account.
 * @param {ReturnType<typeof parseRoute>} route
 * @param {HTMLElement} root
 * @param {AbortSignal} signal
 */
async function renderTab({ name, tab, filter }, root, signal) {
  const page = PAGES[name];
  const { status, account } = await loadSelectedAccount();
  signal.throwIfAborted();
  getElement("accounts").hidden = Boolean(page.allAccounts) || status.accounts.length < 2;
  // The checkup shows the sync itself.
  if (account && name !== "checkup" && name !== "welcome")
    showSyncNotice(getElement("sync-notice"), account, signal);
  if (account || page.allAccounts || page.withoutAccount?.includes(tab)) {
    await page.tabs[tab]({ root, status, account, filter, signal, rerender: renderPage });
  } else {
    setChildren(
      root,
      createEmptyState("nothingYet", createLink("#welcome", getMessage("getStarted"), "button primary")),
    );
  }
}

/** Aborts the previous render and renders the page of the current route. */
async function renderPage() {
  renderController.abort();
  renderController = new AbortController();
  const { signal } = renderController;
  const route = parseRoute();
  const { name, tab } = route;
  const page = PAGES[name];
  const root = createElement("div", { className: "stack" });
  main.ariaBusy = "true";
  renderNavigation(name, tab);
  setChildren(getElement("page"), root);
  getElement("sync-notice").hidden = true;
  if (page.renderWithoutDaemon) getElement("accounts").hidden = true;
  try {
    await (page.renderWithoutDaemon?.({ root }) ?? renderTab(route, root, signal));
  } catch (error) {
    if (signal.aborted) return;
    logError("renderDashboardPage", error);
    await renderError(root, /** @type {Error} */ (error), name === "welcome");
  }
  if (!signal.aborted) main.ariaBusy = null;
}

/**
 * Renders into `root` why a page failed, within the setup steps if `isFirstRun`.
 * @param {HTMLElement} root
 * @param {Error} error
 * @param {boolean} isFirstRun
 */
async function renderError(root, error, isFirstRun) {
  const connection = createElement("div", { className: "stack tight", id: "connection" });
  setChildren(
    root,
    isFirstRun
      ? createBox("stack steps", ...createInitialSteps(connection))
      : createCard(getMessage("cannotShow"), connection),
  );
  // `showConnection` explains a connection failure. If the daemon is reachable, `error` is shown instead.
  if (await showConnection(connection, renderPage))
    setChildren(connection, createWarning(error.message), createButton(getMessage("tryAgain"), renderPage));
}

translatePage();
getElement("translation-notice").hidden = getMessage("language") === "en";
getElement("pages").ariaLabel = getMessage("pagesLabel");
getElement("tabs").ariaLabel = getMessage("tabsLabel");
setChildren(
  getElement("pages"),
  ...Object.keys(PAGES).map((name) =>
    createElement("a", { href: `#${name}` }, createIcon(name), getMessage(`page_${name}`)),
  ),
);
accountSelect.addEventListener("change", () => selectAccount(accountSelect.value).then(renderPage));
discardRepeatedInput();
// The user may have changed something on the site, in another tab or window.
document.addEventListener("visibilitychange", () => document.hidden || refreshLists());
window.addEventListener("focus", refreshLists);
window.addEventListener("hashchange", renderPage);
window.addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason?.name === "AbortError") return;
  logError("handleDashboardAction", event.reason);
  showToast(event.reason?.message ?? getMessage("failed"), { isError: true });
});

// On install the tab opens in the background. It is activated unless the browser is under automation.
if (location.search === "?installed" && !navigator.webdriver) {
  chrome.tabs.getCurrent().then((tab) => chrome.tabs.update(tab?.id, { active: true }));
}
if (location.search !== "?installed" || !navigator.webdriver) renderPage();
