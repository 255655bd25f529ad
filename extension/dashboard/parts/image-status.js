// The state of image analysis: a missing model, or the progress of the background work.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage, getPluralMessage, setChildren } from "../../shared/dom.js";
import { logError } from "../../shared/error-log.js";
import { sleep } from "../../shared/timing.js";
import { createButton, createMutedText, createWarning } from "./layout.js";

/** @import { View } from "../pages.js" */
/** @import { ThumbnailLoader } from "./thumbnails.js" */

/** How often the status is requested while images are pending. Chosen by judgement. */
const POLL_INTERVAL_MS = 1500;

/**
 * Returns a notice if the image model is missing, a progress bar if images are pending, and otherwise false.
 * @param {Pick<View, "status" | "signal" | "rerender">} view
 * @param {ThumbnailLoader} [thumbnails] Updated as the analysis progresses.
 * @param {() => unknown} [onFinish] Updates the page at the end. Without it, a button does.
 */
export function createImageStatus({ status, signal, rerender }, thumbnails, onFinish) {
  if (status.supports_image_model === false) return createWarning(getMessage("imageModelUnsupported"));
  if (!status.has_image_model) return createWarning(getMessage("imageModelMissing"));
  if (!status.pending_image_count) return false;
  const label = createElement("span");
  const progress = createElement("progress", { max: status.pending_image_count });
  // Only the completion is announced to screen readers, not every count.
  const completion = createElement("div", { className: "line", role: "status" });
  const field = createElement("label", { className: "field" }, label, progress);

  /** @param {number} pendingCount */
  async function trackProgress(pendingCount) {
    while (pendingCount) {
      label.textContent = getPluralMessage("imagesPending", pendingCount);
      progress.max = Math.max(progress.max, pendingCount);
      progress.value = progress.max - pendingCount;
      await sleep(POLL_INTERVAL_MS);
      if (signal.aborted) return;
      pendingCount = (await callDaemon("/v1/status", {})).pending_image_count ?? 0;
      thumbnails?.retryMissing();
    }
    field.remove();
    setChildren(
      completion,
      createMutedText(getMessage("imagesAnalysed")),
      !onFinish && createButton(getMessage("updatePage"), rerender),
    );
    await onFinish?.();
  }
  const element = createElement("section", { className: "card", id: "image-status" }, field, completion);
  trackProgress(status.pending_image_count).catch((error) => {
    logError("trackImageAnalysis", error);
    setChildren(element, createWarning(error.message));
  });
  return element;
}
