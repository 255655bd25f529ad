// The setup page. Every step is optional, and nothing is read until the user enables a site or imports a
// file.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage, setChildren } from "../../shared/dom.js";
import { sendMessage } from "../../shared/messaging.js";
import { switchSite } from "../../shared/sites.js";
import { sleep } from "../../shared/timing.js";
import { showConnection } from "../../toolbar/connection.js";
import { showToast } from "../parts/feedback.js";
import { createImporter } from "../parts/import.js";
import {
  createBox,
  createButton,
  createCard,
  createField,
  createForm,
  createInput,
  createLink,
  createList,
  createMutedText,
  createSubmitButton,
} from "../parts/layout.js";
import { createPagedList } from "../parts/loading.js";
import { selectAccount } from "../parts/selected-account.js";
import { createRestoreCard, createStoreLocationText } from "./manage.js";
import { createSensitivitySlider, sortTopics } from "./topics.js";

/** @import { View } from "../pages.js" */
/** @import { PagedList } from "../parts/loading.js" */

/** How often the status is requested until a sync has stored its first records. Chosen by judgement. */
const POLL_INTERVAL_MS = 200;

/**
 * Returns the setup cards that can be shown without the daemon. `connection` holds the connection status.
 * @param {HTMLElement} connection
 * @param {View["status"]} [status]
 */
export const createInitialSteps = (connection, status) => [
  createCard(
    getMessage("stepStored"),
    createElement("p", {}, getMessage("whatIsStored")),
    status && createStoreLocationText(status),
  ),
  createCard(getMessage("stepConnection"), connection),
];

/**
 * Renders the setup steps: storage, connection, sites and import, topics.
 * @param {View} view
 */
export async function renderWelcome({ root, status, signal, rerender }) {
  const connection = createElement("div", { className: "stack tight", id: "connection" });
  const [profile, sites] = await Promise.all([
    callDaemon("/v1/profile", {}),
    createSiteSwitches(),
    showConnection(connection),
  ]);
  const restoreOffer = createElement(
    "details",
    { id: "restore-offer" },
    createElement("summary", {}, getMessage("restoreOffer")),
    createRestoreCard(rerender),
  );
  const sliders = sortTopics(profile.topics).map(createSensitivitySlider);
  setChildren(
    root,
    createBox(
      "stack steps",
      ...createInitialSteps(connection, status),
      createCard(getMessage("stepLearn"), createBox("split", sites, createImporter(signal)), restoreOffer),
      createCard(
        getMessage("stepTopics"),
        createMutedText(getMessage("topicsFirst")),
        createBox("sliders", ...sliders),
      ),
    ),
    createElement("p", {}, createLink("#checkup", getMessage("goToCheckup"), "button primary")),
  );
}

/**
 * Starts a sync of the account that is signed in at `origin`, if the user made the click `event`, and opens its checkup.
 * @param {MouseEvent} event
 * @param {string} origin
 */
async function readAccount(event, origin) {
  if (!event.isTrusted) return;
  const { tab, reason } = await sendMessage("openSiteTab", { origin });
  if (!tab?.canSync) return showToast(getMessage(reason ?? "cannotSync"), { isError: Boolean(reason) });
  const { account } = tab;
  await sendMessage("startSync", { account });
  const isStored = async () =>
    (await callDaemon("/v1/status", {})).accounts.some((entry) => entry.account === account);
  while (!(await isStored())) {
    const run = await sendMessage("getSyncRun", { account });
    if (run?.state !== "running") return showToast(getMessage(run?.reason ?? "failed"), { isError: true });
    await sleep(POLL_INTERVAL_MS);
  }
  await selectAccount(account);
  location.hash = "#checkup";
}

/** Returns the form that enables a site, and the list of enabled sites. */
async function createSiteSwitches() {
  const addressInput = createInput({
    id: "site",
    required: true,
    placeholder: "mastodon.social",
    inputMode: "url",
  });
  const enableSite = async () => {
    const text = addressInput.value.trim().replace(/^@?[^@/]+@/, "");
    const url = URL.parse(text.includes("://") ? text : `https://${text}`);
    if (!url || !/^https?:$/.test(url.protocol) || /[\s%*]/.test(url.host))
      return showToast(getMessage("notAnAddress"), { isError: true });
    if (await switchSite(url.origin, true)) addressInput.value = "";
    await enabledSites.refresh();
  };
  /** @param {string} origin */
  const createSiteRow = (origin) =>
    createElement(
      "li",
      {},
      createElement(
        "a",
        { href: origin, target: "_blank", rel: "noreferrer", className: "grow" },
        new URL(origin).host,
      ),
      createButton(getMessage("readAccount"), (event) => readAccount(event, origin), "primary read-account"),
      createButton(getMessage("switchItOff"), () => switchSite(origin, false).then(enabledSites.refresh)),
    );
  /** @type {PagedList} */
  const enabledSites = createPagedList(
    () => sendMessage("sitesOn"),
    (/** @type {string[]} */ origins) => [
      createList(...origins.map(createSiteRow)),
      origins.length > 0 && createMutedText(getMessage("nowVisit")),
    ],
  );
  await enabledSites.refresh();
  return createBox(
    "stack tight",
    createMutedText(getMessage("switchHow")),
    createForm(
      enableSite,
      createField(getMessage("siteAddress"), addressInput),
      createSubmitButton(getMessage("switchItOn"), "primary"),
    ),
    enabledSites.element,
  );
}
