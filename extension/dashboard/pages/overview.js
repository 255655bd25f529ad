// The overview page: each account's statistics, and links to pending work.

import { callDaemon, pollUntilReady } from "../../shared/daemon.js";
import { createElement, getMessage, getPluralMessage, setChildren } from "../../shared/dom.js";
import { describeDeliveryFailures } from "../../shared/health.js";
import { sendMessage } from "../../shared/messaging.js";
import { FriendGraph } from "../parts/graph.js";
import { createImageStatus } from "../parts/image-status.js";
import {
  createBar,
  createBidiText,
  createBox,
  createEmptyState,
  createLink,
  createMutedText,
  createStat,
  createWarning,
} from "../parts/layout.js";
import { countPhotos, createLegendEntry, renderReachCounts } from "../parts/legend.js";
import { isAnalysisPending } from "../parts/pending-analysis.js";
import { assignColors, createColorDot } from "../parts/records.js";
import { selectAccount } from "../parts/selected-account.js";

/** @import { AccountOverview } from "schema" */
/** @import { Health } from "../../background/health.js" */
/** @import { View } from "../pages.js" */

/** How many groups the graph's legend lists. Chosen by judgement. */
const MAX_LEGEND_GROUPS = 12;

/**
 * Renders a card for each account.
 * @param {View} view
 */
export async function renderOverview(view) {
  const { root, signal } = view;
  const [{ accounts, paused }, health] = await Promise.all([
    callDaemon("/v1/overview", {}),
    sendMessage("health"),
  ]);
  setChildren(
    root,
    paused &&
      createElement(
        "p",
        { className: "warning" },
        `${getMessage("pausedNow")} `,
        createLink("#data/manage", getMessage("changeThat")),
      ),
    accounts.length > 0 && createImageStatus(view),
    ...accounts.map((account) =>
      createAccountCard({ ...account, paused: paused || account.paused }, health, signal),
    ),
    !accounts.length &&
      createEmptyState("nothingYet", createLink("#welcome", getMessage("getStarted"), "button primary")),
  );
}

/**
 * Returns the card of one account. `signal` cancels the loading of its graph and audit.
 * @param {AccountOverview} overview
 * @param {Record<string, Health>} health Keyed by host and a trailing slash.
 * @param {AbortSignal} signal
 */
function createAccountCard(overview, health, signal) {
  const { account, friends, unsorted, groups, photos, plans } = overview;
  /**
   * @param {string} hash
   * @param {import("../../shared/dom.js").Child} label
   */
  const createAccountLink = (hash, label, className = "button") => {
    const element = createLink(hash, label, className);
    element.addEventListener("click", async (event) => {
      event.preventDefault();
      await selectAccount(account);
      location.hash = hash;
    });
    return element;
  };

  const graph = new FriendGraph(account, signal);
  const auditLine = createBox("line");
  const photoCount = countPhotos(photos);
  // Deferred so that the counts render first: the graph and the audit are slower.
  setTimeout(async () => {
    if (friends) await graph.update(groups);
    const isPending = await isAnalysisPending(account);
    const { found: findingCount, checked: checkedCount } = await pollUntilReady(
      "/v1/audit",
      { account, limit: 0 },
      signal,
    );
    setChildren(
      auditLine,
      findingCount
        ? createAccountLink("#audit", getPluralMessage("photosToCheck", findingCount))
        : checkedCount > 0 && createMutedText(getMessage(isPending ? "auditPartial" : "auditDone")),
    );
  });

  const getColor = assignColors(groups);
  const groupsBySize = groups.toSorted((a, b) => b.size - a.size);
  return createElement(
    "section",
    { className: "card account" },
    createBox(
      "line between",
      createElement("h2", {}, createBidiText(account)),
      createHealthIndicator(overview, health[`${account.split("/")[0]}/`]),
    ),
    createBox(
      friends ? "split" : "",
      createBox(
        "stack",
        createBox(
          "stack tight",
          createStat(friends, getPluralMessage("friendsStat", friends)),
          createBar([
            ["some", friends - unsorted],
            ["unknown", unsorted],
          ]),
          friends > 0 && createMutedText(getPluralMessage("sortedOf", friends - unsorted, unsorted)),
          createBox(
            "line",
            unsorted > 0 && createAccountLink("#sort", getPluralMessage("friendsToSort", unsorted)),
            plans > 0 && createAccountLink("#sort/plans", getPluralMessage("plansPending", plans)),
          ),
        ),
        createBox(
          "stack tight",
          createStat(photoCount, getPluralMessage("photosStat", photoCount)),
          ...renderReachCounts(photos, createAccountLink),
          auditLine,
        ),
        createBox(
          "stack tight",
          createElement("h3", {}, getMessage("suggestionsTaken")),
          ...renderAcceptanceCounts(overview),
        ),
      ),
      friends > 0 &&
        createBox(
          "stack tight",
          graph.element,
          createElement(
            "ul",
            { className: "legend" },
            ...groupsBySize
              .slice(0, MAX_LEGEND_GROUPS)
              .map(({ id, name, size }) => createLegendEntry(createColorDot(getColor(id)), name, size)),
            groupsBySize.length > MAX_LEGEND_GROUPS &&
              createElement("li", {}, getPluralMessage("andMore", groupsBySize.length - MAX_LEGEND_GROUPS)),
          ),
        ),
    ),
  );
}

/**
 * Returns, for each trigger kind, a line that counts accepted, changed and dismissed suggestions.
 * @param {AccountOverview} about
 */
function renderAcceptanceCounts({ tallies }) {
  const lines = Object.entries(tallies).map(([triggerKind, { taken = 0, changed = 0, dismissed = 0 }]) =>
    createMutedText(
      getMessage(`taken_${triggerKind}`, taken, taken + changed + dismissed, changed, dismissed),
    ),
  );
  return lines.length ? lines : [createMutedText(getMessage("noneTakenYet"))];
}

/**
 * Returns a badge or warning that says whether the account's site is being read.
 * @param {AccountOverview} about
 * @param {Health | undefined} health
 */
function createHealthIndicator({ paused }, health) {
  if (paused) return createWarning(getMessage("pausedNow"));
  if (!health) return createElement("p", { className: "badge" }, getMessage("healthOff"));
  const failures = describeDeliveryFailures(health);
  if (failures) return createWarning(failures);
  if (!health.site) return createElement("p", { className: "badge" }, getMessage("healthUnseen"));
  if (health.changed) return createWarning(getMessage("siteChanged", health.site));
  return createElement("p", { className: "badge some" }, getMessage("healthGood", health.site));
}
