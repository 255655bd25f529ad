// Whether an account's photos are still being read or analysed. Until then, "nothing found" would be false.

import { callDaemon } from "../../shared/daemon.js";
import { logError } from "../../shared/error-log.js";
import { sendMessage } from "../../shared/messaging.js";
import { sleep } from "../../shared/timing.js";

/** How often the state is requested while the analysis is pending. Chosen by judgement. */
const POLL_INTERVAL_MS = 1500;

/**
 * Returns whether a sync of `account` is active, or images wait for the image model.
 * @param {string} account
 */
export async function isAnalysisPending(account) {
  const run = await sendMessage("getSyncRun", { account });
  if (run?.state === "running" || run?.state === "waiting") return true;
  const status = await callDaemon("/v1/status", {});
  return Boolean(status.has_image_model && status.pending_image_count);
}

/**
 * Returns a function like `isAnalysisPending`. After a result of true, it calls `onFinish` when the analysis ends.
 * @param {string} account
 * @param {AbortSignal} signal Stops the polling.
 * @param {() => unknown} onFinish
 */
export function createAnalysisWatcher(account, signal, onFinish) {
  let isPolling = false;
  const pollUntilFinished = async () => {
    isPolling = true;
    try {
      do await sleep(POLL_INTERVAL_MS);
      while (!signal.aborted && (await isAnalysisPending(account)));
    } finally {
      isPolling = false;
    }
    if (!signal.aborted) await onFinish();
  };
  return async () => {
    const isPending = await isAnalysisPending(account);
    if (isPending && !isPolling) pollUntilFinished().catch((error) => logError("watchAnalysis", error));
    return isPending;
  };
}
