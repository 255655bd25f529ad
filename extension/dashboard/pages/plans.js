// The pending plans, and the controls that apply them on the site or export them to a file.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage, getPluralMessage, setChildren } from "../../shared/dom.js";
import { formatInlineName } from "../../shared/format.js";
import { sendMessage } from "../../shared/messaging.js";
import {
  createGroupNote,
  createRestoredGroupWarning,
  renderPlanRun,
  watchPlanRun,
} from "../../shared/plan-run.js";
import { confirmAction, showToast } from "../parts/feedback.js";
import { downloadFile } from "../parts/files.js";
import {
  createBidiText,
  createBox,
  createButton,
  createCard,
  createEmptyState,
  createLink,
  createMutedText,
} from "../parts/layout.js";
import { createPagedList } from "../parts/loading.js";
import { findAdapter } from "../parts/sites.js";

/** @import { FriendReference, EndPlansRequest, PlannedGroup } from "schema" */
/** @import { View } from "../pages.js" */

/**
 * Renders the pending plans of `view.account` by group, and the progress of a running plan.
 * @param {View} view
 */
export async function renderPlans({ root, account, status, signal }) {
  const site = status.accounts.find((entry) => entry.account === account)?.site;
  const adapter = findAdapter(status, account);
  const supportsListImport = site === "mastodon";
  /** @param {Omit<EndPlansRequest, "account">} selection */
  const endPlans = (selection) => callDaemon("/v1/plans/end", { account, ...selection }).then(refresh);

  const saveFile = async () => {
    const { name, text, left_out } = await callDaemon("/v1/plans/file", { account });
    downloadFile(name, text);
    if (left_out) showToast(getPluralMessage("leftOutOfFile", left_out), { isError: true });
  };
  /** @param {"done" | "cancelled"} outcome */
  const createEndAllButton = (outcome) =>
    createButton(
      getMessage(`endAll_${outcome}`),
      async () => {
        if (
          await confirmAction(
            getMessage(`endAll_${outcome}Ask`),
            getMessage(`endAll_${outcome}Hint`),
            getMessage(`endAll_${outcome}`),
          )
        )
          await endPlans({ outcome });
      },
      outcome,
    );

  /** @param {MouseEvent} event */
  const startPlanRun = async (event) => {
    if (!event.isTrusted) return;
    const { tab, reason } = await sendMessage("openAccountTab", { account });
    if (tab) await sendMessage("startPlanRun", tab);
    else showToast(getMessage(reason), { isError: true });
  };

  /** Rendered again whenever this tab becomes visible, since a tab of the site may have opened or closed. */
  const actions = createBox("stack tight");
  let isRunning = false;
  const renderActions = async () => {
    const tab = (await sendMessage("listAccountTabs")).find((candidate) => candidate.account === account);
    const canApply = tab?.canUpdateGroups ?? Boolean(adapter?.updateGroupMembers);
    const hintKey = !canApply ? "applyByHand" : tab ? "applyHere" : "applyOpensTab";
    setChildren(
      actions,
      createMutedText(getMessage(hintKey, formatInlineName(account))),
      supportsListImport && createMutedText(getMessage("applyByFile")),
      createBox(
        "line",
        canApply && createButton(getMessage("applyOnSite"), startPlanRun, "primary apply"),
        createButton(getMessage(supportsListImport ? "saveLists" : "saveCsv"), saveFile, "save"),
        createEndAllButton("done"),
        createEndAllButton("cancelled"),
      ),
    );
  };
  /** The list is hidden from the start of a run until it is loaded again, since it is stale meanwhile. */
  const showPendingPlans = async () => {
    if (!isRunning) await Promise.all([renderActions(), refresh()]);
    listElement.hidden = isRunning;
  };
  document.addEventListener("visibilitychange", () => document.hidden || showPendingPlans(), { signal });

  /**
   * @param {PlannedGroup} group
   * @param {number} limit
   */
  const createGroupCard = (group, limit) => {
    /**
     * @param {"join" | "leave"} change
     * @param {FriendReference[]} friends
     */
    const createFriendChips = (change, friends) =>
      friends.length > 0 &&
      createBox(
        "stack tight",
        createMutedText(getPluralMessage(`to_${change}`, friends.length)),
        createElement(
          "ul",
          { className: "chips rows" },
          ...friends.slice(0, limit).map(({ id, name }) => {
            const cancelButton = createButton("×", () =>
              endPlans({ outcome: "cancelled", group: group.id, friend: id }),
            );
            cancelButton.ariaLabel = cancelButton.title = getMessage("cancelPlanFor", name);
            return createElement("li", {}, createElement("bdi", {}, name), cancelButton);
          }),
          friends.length > limit &&
            createElement("li", { className: "more" }, getPluralMessage("andMore", friends.length - limit)),
        ),
      );
    return createCard(
      createElement(
        "span",
        { className: "line" },
        createBidiText(group.name),
        group.draft && createElement("span", { className: "badge" }, getMessage("mark_draft")),
      ),
      createFriendChips("join", group.join),
      createFriendChips("leave", group.leave),
    );
  };

  const { element: listElement, refresh } = createPagedList(
    async (limit) => ({ limit, ...(await callDaemon("/v1/plans", { account })) }),
    ({ count, groups, limit }, createMoreButton) =>
      count
        ? [
            createCard(
              getPluralMessage("plansPending", count),
              createRestoredGroupWarning(site, groups),
              createGroupNote(site),
              actions,
            ),
            ...groups.map((group) => createGroupCard(group, limit)),
            createMoreButton(Math.max(...groups.flatMap(({ join, leave }) => [join.length, leave.length]))),
          ]
        : [createEmptyState("plansDone", createLink("#sort/cards", getMessage("page_sort"), "button"))],
  );
  const runStatus = createElement("section", {
    id: "plan-run",
    className: "card",
    role: "status",
    hidden: true,
  });
  setChildren(root, runStatus, listElement);
  await watchPlanRun(async (run) => {
    const status = (run?.isRunning || run?.account === account) && renderPlanRun(run);
    setChildren(runStatus, status).hidden = !status;
    isRunning = Boolean(run?.isRunning);
    await showPendingPlans();
  }, signal);
}
