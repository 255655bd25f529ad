// Applies plans in a tab of the site, one run at a time. The tab learns of them only after the user's click.
// The run is persisted before and after each step, so that any extension page can show it after an interruption.

import { sendTabMessage } from "../shared/messaging.js";
import { isTabOnSite } from "./account-tabs.js";
import { callDaemon } from "./daemon.js";
import { deliverObservations } from "./outbox.js";
import { countAppliedChanges, countChanges, createSteps, refreshStep } from "./plan-steps.js";
import { RunExecutor, readInAnyTab, sendStep } from "./site-runs.js";

/** @import { PageObservation, GroupUpdate } from "../adapters/adapter.js" */
/** @import { AccountTab } from "./account-tabs.js" */

/**
 * @typedef {object} PlanRun
 * @property {string} account
 * @property {boolean} isRunning
 * @property {number} totalCount The membership changes that were pending at the click.
 * @property {number} appliedCount Those that the site has confirmed.
 * @property {number} unconfirmedCount Those that were sent, and whose outcome is unknown.
 * @property {string} [reason] The key of the message that explains the last failure.
 */

// These reasons concern one group or person. Any other would fail the remaining steps too, and ends the run.
const STEP_SPECIFIC_REASONS = ["notOffered", "notFollowedYet", "siteRefused", "hubzillaGroupsOff"];

/** @type {RunExecutor<PlanRun>} */
export const planRuns = new RunExecutor("planRun");

/**
 * Starts to apply the account's plans, unless a run is active. Does not wait for the run.
 * @param {AccountTab} planTab
 */
export function startPlanRun(planTab) {
  /** @type {PlanRun} */
  const run = {
    account: planTab.account,
    isRunning: true,
    totalCount: 0,
    appliedCount: 0,
    unconfirmedCount: 0,
  };
  planRuns.startRun(run, () => executeRun(run, planTab));
}

/**
 * @param {PlanRun} run Updated in place.
 * @param {AccountTab} planTab
 */
async function executeRun(run, planTab) {
  const { account } = run;
  const getPlans = async () => {
    await deliverObservations();
    return callDaemon("/v1/plans", { account });
  };
  const { count, groups } = await getPlans();
  run.totalCount = count;
  for (const originalStep of createSteps(groups, planTab.batchSize)) {
    const pendingPlans = await getPlans();
    const step = refreshStep(originalStep, pendingPlans.groups);
    // A change that was cancelled, or that a page has shown to be made, is no longer part of the run.
    run.totalCount -= countChanges(originalStep) - countChanges(step);
    if (countChanges(step) && !(await executeStep(run, planTab, step))) return;
  }
}

/**
 * @param {PlanRun} run Updated in place.
 * @param {AccountTab} planTab
 * @param {GroupUpdate} step
 * @returns {Promise<boolean>} Whether the run can continue.
 */
async function executeStep(run, planTab, step) {
  if (!(await isTabOnSite(planTab))) {
    run.reason = "plansTabChanged";
    return false;
  }
  run.unconfirmedCount = countChanges(step);
  await planRuns.saveRun(run);
  const response = await sendStep(planTab, createSender(step));
  // The site may have made a change whose request failed.
  const observations = response.observations ?? (await readMembership(planTab, step));
  const appliedCount = observations ? countAppliedChanges(step, observations) : 0;
  if (!response.observations) run.reason = response.reason ?? "plansInterrupted";
  else if (appliedCount < countChanges(step)) run.reason = "siteRefused";
  if (!observations) return false;

  run.appliedCount += appliedCount;
  run.unconfirmedCount = 0;
  await planRuns.saveRun(run);
  for (const { friends, groups } of observations)
    await deliverObservations({ account: run.account, friends, groups }, "/v1/plans/record");
  return Boolean(response.observations) || STEP_SPECIFIC_REASONS.includes(response.reason ?? "");
}

/**
 * @param {GroupUpdate} step
 * @returns {import("./site-runs.js").StepSender}
 */
const createSender =
  (step) =>
  ({ tabId, user }) =>
    sendTabMessage(tabId, "updateGroupMembers", { user, step });

/**
 * Reads the step's group without changing anything, in any tab that is signed in to the account.
 * @param {AccountTab} planTab
 * @param {GroupUpdate} step
 * @returns {Promise<PageObservation[] | undefined>} Empty if the site lacks the group; undefined if it cannot be read.
 */
async function readMembership({ account }, { group, join, leave }) {
  const readOnlyStep = { group: { ...group, draft: false }, join: [], leave: [], read: [...join, ...leave] };
  const { observations, reason } = await readInAnyTab(account, createSender(readOnlyStep));
  return reason === "notOffered" || reason === "hubzillaGroupsOff" ? [] : observations;
}
