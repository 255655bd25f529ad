// The plans of the account that this tab is signed in to.

import { callDaemon } from "../shared/daemon.js";
import { createElement, getElement, getMessage, getPluralMessage, setChildren } from "../shared/dom.js";
import { logError } from "../shared/error-log.js";
import { sendMessage } from "../shared/messaging.js";
import {
  createGroupNote,
  createRestoredGroupWarning,
  renderPlanRun,
  watchPlanRun,
} from "../shared/plan-run.js";

/**
 * Shows the pending plans with an Apply button, or the progress of a run.
 * @param {chrome.tabs.Tab | undefined} tab The active tab.
 */
export async function showPlans(tab) {
  const planTabs = await sendMessage("listAccountTabs");
  const planTab = planTabs.find(({ tabId }) => tabId === tab?.id);
  if (!planTab?.canUpdateGroups) return;
  const section = getElement("plans");
  /** @param {MouseEvent} event */
  const handleApplyClick = async (event) => {
    if (!event.isTrusted) return;
    getElement("dashboard").focus();
    await sendMessage("startPlanRun", planTab);
  };
  let renderCount = 0;
  await watchPlanRun(async (run) => {
    const renderNumber = ++renderCount;
    const status = (run?.isRunning || run?.account === planTab.account) && renderPlanRun(run);
    setChildren(section, status).hidden = !status;
    if (run?.isRunning) return;
    const [plans, daemonStatus] =
      (await Promise.all([
        callDaemon("/v1/plans", { account: planTab.account }),
        callDaemon("/v1/status", {}),
      ]).catch((error) => logError("getPlans", error))) ?? [];
    if (!plans?.count || renderNumber !== renderCount) return;
    const site = daemonStatus?.accounts.find(({ account }) => account === planTab.account)?.site;
    section.append(
      createElement("p", {}, getPluralMessage("plansPending", plans.count)),
      createRestoredGroupWarning(site, plans.groups) || "",
      createGroupNote(site) || "",
      createElement(
        "button",
        { id: "apply", className: "primary", onclick: handleApplyClick },
        getMessage("applyOnSite"),
      ),
    );
    section.hidden = false;
  });
}
