// Says that a page's results are partial, while a sync is reading the account or after one has stopped.

import { getMessage, setChildren } from "../../shared/dom.js";
import { sendMessage } from "../../shared/messaging.js";
import { watchRun } from "../../shared/site-run.js";
import { createLink } from "./layout.js";
import { refreshLists } from "./loading.js";

/**
 * Keeps `element` up to date with the sync of `account`, and loads the page's lists again when that starts or ends.
 * @param {HTMLElement} element Hidden unless the sync is unfinished.
 * @param {string} account
 * @param {AbortSignal} signal Ends the updates.
 */
export function showSyncNotice(element, account, signal) {
  let shownKey = "";
  /** @param {import("../../background/sync/runs.js").SyncRun | undefined} run */
  const renderNotice = (run) => {
    const isUnfinished = run && run.state !== "finished";
    const messageKey = !isUnfinished
      ? ""
      : run.state === "stopped"
        ? "syncNoticeStopped"
        : "syncNoticeActive";
    if (messageKey === shownKey) return;
    if ([shownKey, messageKey].includes("syncNoticeActive")) refreshLists();
    shownKey = messageKey;
    element.hidden = !messageKey;
    if (messageKey)
      setChildren(element, getMessage(messageKey), " ", createLink("#checkup", getMessage("goToCheckup")));
  };
  return watchRun("syncRun ", () => sendMessage("getSyncRun", { account }), renderNotice, signal);
}
