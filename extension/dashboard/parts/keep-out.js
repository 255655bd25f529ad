// "Keep this person out": excludes a friend, and takes them out of every photo that they can open.

import { callDaemon } from "../../shared/daemon.js";
import { getMessage, getPluralMessage } from "../../shared/dom.js";
import { formatInlineName, joinSentences } from "../../shared/format.js";
import { confirmAction, showToast } from "./feedback.js";
import { startFixes } from "./fix-run.js";
import { createButton } from "./layout.js";
import { findAdapter } from "./sites.js";

/** @import { View } from "../pages.js" */

/**
 * Returns the button that keeps the friend with the id `friend` out of `view.account`, after a confirmation.
 * @param {View} view
 * @param {string} friend
 * @param {string} friendName
 * @param {() => unknown} onExcluded
 */
export function createKeepOutButton({ account, status }, friend, friendName, onExcluded) {
  const adapter = findAdapter(status, account);
  const canFix =
    adapter?.updatePhotoAudience && (adapter.capabilities.operations ?? ["view"]).includes("view");
  const name = formatInlineName(friendName);
  /** @param {MouseEvent} event */
  const keepOut = async (event) => {
    const { photos, public_count, unknown_count } = await callDaemon("/v1/fixes/exposed", {
      account,
      friend,
    });
    const sentences = [
      getMessage("keepOutExcludes"),
      !photos.length && getMessage("keepOutNoPhotos"),
      photos.length > 0 && getPluralMessage(canFix ? "keepOutPhotos" : "keepOutByHand", photos.length),
      canFix && public_count > 0 && getPluralMessage("keepOutPublic", public_count),
      canFix && unknown_count > 0 && getPluralMessage("keepOutUnknown", unknown_count),
    ];
    const detail = joinSentences(...sentences);
    if (!(await confirmAction(getMessage("keepOutAsk", name), detail, getMessage("keepOut")))) return;
    await callDaemon("/v1/exclusions/change", { account, friend, excluded: true });
    showToast(getMessage("exclusionAdded", name));
    if (canFix)
      await startFixes(
        event,
        account,
        photos.map((photo) => ({ type: "exclude", photo, friend })),
      );
    await onExcluded();
  };
  return createButton(getMessage("keepOut"), keepOut, "keep-out");
}
