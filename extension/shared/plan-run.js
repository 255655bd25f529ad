// Shows the progress and the result of applying plans, in the dashboard and in the toolbar.

import { ADAPTERS } from "../adapters/registry.js";
import { createElement, getMessage, getPluralMessage } from "./dom.js";
import { formatInlineName, getLocale, joinSentences } from "./format.js";
import { sendMessage } from "./messaging.js";
import { watchRun } from "./site-run.js";

/** @import { PlannedGroup } from "schema" */
/** @import { PlanRun } from "../background/plans.js" */

// On these sites, creating a group with a deleted group's name restores that group, and its access to old posts.
const GROUP_RESTORING_SITES = ["hubzilla", "friendica"];

/**
 * Calls `listener` with the active or last run, now and after each change to it.
 * @param {(run: PlanRun | undefined) => unknown} listener
 * @param {AbortSignal} [signal] Removes the listener.
 */
export const watchPlanRun = (listener, signal) =>
  watchRun("planRun", () => sendMessage("getPlanRun"), listener, signal);

/**
 * @param {PlanRun} run
 * @returns {HTMLElement} A progress bar while `run` is active, and afterwards what the site has confirmed.
 */
export function renderPlanRun({ isRunning, totalCount, appliedCount, unconfirmedCount, reason }) {
  if (isRunning && !totalCount) return createElement("p", { className: "quiet" }, getMessage("applying"));
  if (isRunning) {
    const progressBar = createElement("progress", { max: totalCount, value: appliedCount });
    return createElement(
      "label",
      { className: "field" },
      getMessage("plansProgress", appliedCount, totalCount),
      progressBar,
    );
  }
  if (appliedCount === totalCount && (totalCount || !reason))
    return createElement("p", {}, getPluralMessage("plansApplied", appliedCount));
  const sentences = [
    totalCount > 0 && getPluralMessage("plansPartlyApplied", totalCount, appliedCount),
    unconfirmedCount > 0 && getPluralMessage("plansUnconfirmed", unconfirmedCount),
    reason && getMessage(reason),
  ];
  return createElement("p", { className: "warning" }, joinSentences(...sentences));
}

/**
 * Returns a warning if applying `groups` may restore a deleted group, and otherwise false. It names every new
 * group, because the site does not list its deleted ones.
 * @param {string | null | undefined} site The adapter's name.
 * @param {PlannedGroup[]} groups
 */
export function createRestoredGroupWarning(site, groups) {
  const names = groups
    .filter((group) => group.draft)
    .map((group) => getMessage("quotedName", formatInlineName(group.name)));
  if (!names.length || !GROUP_RESTORING_SITES.includes(site ?? "")) return false;
  const nameList = new Intl.ListFormat(getLocale(), { type: "disjunction" }).format(names);
  return createElement("p", { className: "warning" }, getMessage("newGroupMayRestore", nameList));
}

/**
 * Returns the adapter's `groupNote` as a warning, or false if it has none.
 * @param {string | null | undefined} site The adapter's name.
 */
export function createGroupNote(site) {
  const note = ADAPTERS.find(({ name }) => name === site)?.groupNote;
  return note !== undefined && createElement("p", { className: "warning" }, getMessage(note));
}
