// What plans and fixes share: a persisted run of steps, each of which is sent to a tab of the site.

import { sleep } from "../shared/timing.js";
import { findAccountTab, isTabOnSite } from "./account-tabs.js";
import { logBackgroundError } from "./error-log.js";
import { DaemonError } from "./http.js";
import { waitUntilTime, waitWithKeepAlive } from "./keep-alive.js";

/** @import { StepResponse } from "../content/adapter-session.js" */
/** @import { AccountTab } from "./account-tabs.js" */

/**
 * `reason` is the key of the message that explains the last failure.
 * @typedef {{account: string, isRunning: boolean, reason?: string}} SiteRun
 */

/** @typedef {(tab: AccountTab) => Promise<StepResponse | null | undefined>} StepSender */

// Bounds a step in a frozen tab. A step makes up to five requests, each with a timeout of 15 s.
const STEP_TIMEOUT_MS = 90_000;
// How long to wait for a reloading tab before a step's outcome is reported as unknown. Not tuned.
const RELOAD_TIMEOUT_MS = 8000;
const RELOAD_POLL_INTERVAL_MS = 100;
// How often one step is repeated after a rate limit. Chosen by judgement.
const MAX_RATE_LIMIT_RETRIES = 3;

/**
 * Executes one run at a time, and keeps it in `storage.session`, where `shared/site-run.js` watches it.
 * @template {SiteRun} Run
 */
export class RunExecutor {
  #storageKey;
  /** @type {{run: Run, controller: AbortController} | undefined} */
  #active;

  /** @param {string} storageKey */
  constructor(storageKey) {
    this.#storageKey = storageKey;
  }

  /** @param {Run} run */
  saveRun = (run) => chrome.storage.session.set({ [this.#storageKey]: run });

  /** @returns {Promise<Run | undefined>} The active run, or else the last one. */
  getRun = async () => {
    const items = await chrome.storage.session.get(this.#storageKey);
    const run = /** @type {Run | undefined} */ (items[this.#storageKey]);
    // A persisted run that is running but not active was cut off when the browser stopped this script.
    return (
      this.#active?.run ?? (run?.isRunning ? { ...run, isRunning: false, reason: "plansInterrupted" } : run)
    );
  };

  /** Discards the last run's result, unless a run is active. */
  clearFinishedRun = async () => {
    if (!this.#active) await chrome.storage.session.remove(this.#storageKey);
  };

  /** Aborts the signal of the active run. */
  cancelRun = () => this.#active?.controller.abort();

  /**
   * Starts `execute`, which updates `run` in place, unless a run is active. Does not wait for it.
   * @param {Run} run
   * @param {(signal: AbortSignal) => Promise<void>} execute
   * @returns {boolean} Whether it started.
   */
  startRun(run, execute) {
    if (this.#active) return false;
    const controller = new AbortController();
    this.#active = { run, controller };
    this.saveRun(run)
      .then(() => waitWithKeepAlive(execute(controller.signal)))
      .catch((error) => {
        logBackgroundError(this.#storageKey, error);
        run.reason = error instanceof DaemonError ? "plansDaemonFailed" : "plansInterrupted";
      })
      .then(async () => {
        run.isRunning = false;
        await this.saveRun(run);
      })
      .finally(() => {
        this.#active = undefined;
      });
    return true;
  }
}

/**
 * Sends one step to `tab`, once. Without `observations` in the response, its outcome is unknown.
 * @param {AccountTab} tab
 * @param {StepSender} send
 * @returns {Promise<StepResponse>}
 */
export async function sendStepOnce(tab, send) {
  if (!(await isTabOnSite(tab))) return { reason: "plansTabChanged" };
  const response = await Promise.race([
    send(tab),
    sleep(STEP_TIMEOUT_MS).then(() => ({ reason: "siteSilent" })),
  ]);
  return response ?? { reason: "plansTabChanged" };
}

/**
 * Like `sendStepOnce`, but waits out a rate limit and repeats the idempotent step, unless `signal` aborts.
 * @param {AccountTab} tab
 * @param {StepSender} send
 * @param {AbortSignal} [signal]
 */
export async function sendStep(tab, send, signal) {
  for (let retryCount = 0; ; retryCount++) {
    const response = await sendStepOnce(tab, send);
    if (!response.retryAt || retryCount === MAX_RATE_LIMIT_RETRIES) return response;
    await waitUntilTime(response.retryAt, signal);
    if (signal?.aborted) return response;
  }
}

/**
 * Sends a read-only step to any tab of `account`, and waits for one that is reloading.
 * @param {string} account
 * @param {StepSender} read
 * @param {AbortSignal} [signal] Ends the wait for a rate limit.
 * @returns {Promise<StepResponse>}
 */
export async function readInAnyTab(account, read, signal) {
  const deadline = performance.now() + RELOAD_TIMEOUT_MS;
  for (;;) {
    const tab = await findAccountTab(account);
    const response = tab ? await sendStep(tab, read, signal) : { reason: "plansTabChanged" };
    // An unloading page fails its requests as if the site did not answer.
    const isReloading = response.reason === "plansTabChanged" || response.reason === "siteSilent";
    if (!isReloading || performance.now() > deadline) return response;
    await sleep(RELOAD_POLL_INTERVAL_MS);
  }
}
