// Watches a run of plans or fixes, or a sync, from an extension page.

// Storage does not change when the browser stops the background script, so an active run is also polled.
// The interval is chosen by judgement.
const POLL_INTERVAL_MS = 1000;

/**
 * Calls `listener` with the active or last run, now and after each change to it.
 * @template {{account: string, isRunning?: boolean}} Run
 * @param {string} keyPrefix The start of the run's key in `storage.session`.
 * @param {() => Promise<Run | undefined>} getRun
 * @param {(run: Run | undefined) => unknown} listener
 * @param {AbortSignal} [signal] Removes the listener.
 */
export async function watchRun(keyPrefix, getRun, listener, signal) {
  let requestCount = 0;
  let previousJson = "";
  const notifyListener = async () => {
    const requestNumber = ++requestCount;
    const run = await getRun();
    if (requestNumber !== requestCount || signal?.aborted) return;
    if (run?.isRunning)
      setTimeout(() => requestNumber === requestCount && notifyListener(), POLL_INTERVAL_MS);
    const isUnchanged = run?.isRunning && JSON.stringify(run) === previousJson;
    previousJson = JSON.stringify(run);
    if (!isUnchanged) await listener(run);
  };
  /** @param {object} changes */
  const handleChange = (changes) =>
    void (Object.keys(changes).some((key) => key.startsWith(keyPrefix)) && notifyListener());
  chrome.storage.session.onChanged.addListener(handleChange);
  signal?.addEventListener("abort", () => chrome.storage.session.onChanged.removeListener(handleChange));
  await notifyListener();
}
