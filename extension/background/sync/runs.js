// Starts, resumes and stops syncs, one for each site, and connects the engine to a tab and to the daemon.
// The user's click is remembered as the run's id in `persistentStorage`. Only that run resumes without a click.

import { sendTabMessage } from "../../shared/messaging.js";
import { getAccountId, getAccountPrefix } from "../../shared/origins.js";
import { findAccountTab, listAccountTabs, openAccountTab } from "../account-tabs.js";
import { callDaemon } from "../daemon.js";
import { logBackgroundError } from "../error-log.js";
import { DaemonError } from "../http.js";
import { waitUntilTime } from "../keep-alive.js";
import { deliverObservations, sendValidRecords } from "../outbox.js";
import { persistentStorage } from "../persistent-storage.js";
import { findSite } from "../sites.js";
import { Checkpoint } from "./checkpoint.js";
import { SyncEngine, SyncStoppedError } from "./engine.js";

/** @import { SyncStage } from "../../adapters/sync.js" */
/** @import { AccountTab } from "../account-tabs.js" */
/** @import { Site } from "../sites.js" */

/**
 * @typedef {object} SyncRun
 * @property {string} account
 * @property {"running" | "waiting" | "stopped" | "finished"} state A waiting run continues by itself.
 *   Only a finished one has read the whole account.
 * @property {SyncStage} stage
 * @property {number} doneCount Requests.
 * @property {number} totalCount The requests that are known so far.
 * @property {number} [failedCount] The requests and records that were given up, without thumbnails.
 * @property {number} [failedImageCount]
 * @property {string} [reason] The key of the message that says why it waits or has stopped.
 * @property {number} [retryAt] When it continues, in epoch milliseconds.
 */

/** @typedef {{isFull?: boolean, confirmsDeletions?: boolean}} SyncOptions */
/** @typedef {{run: SyncRun, controller: AbortController, tab?: AccountTab, ended?: Promise<void>}} ActiveSync */

export const SYNC_ALARM = "sync";
// shared/sync-control.js listens for changes to the keys of `storage.session` with this prefix.
const RUN_KEY_PREFIX = "syncRun ";
// The remaining constants are chosen by judgement.
// An older run starts again, and only on a click.
const MAX_RUN_AGE_MS = 24 * 3_600_000;
// Bounds a call to a frozen tab. A call makes one request, with a timeout of 15 s.
const CALL_TIMEOUT_MS = 25_000;
// How long a run looks for a tab before it waits for one to announce itself.
const TAB_SEARCH_TIMEOUT_MS = 10_000;
const TAB_POLL_INTERVAL_MS = 200;
const DAEMON_RETRY_DELAY_MS = 5000;
const MAX_DAEMON_ATTEMPT_COUNT = 24;
// A shorter wait is not shown.
const MIN_SHOWN_WAIT_MS = 3000;

/** @type {Record<string, string>} By the daemon's error code. */
const DAEMON_STOP_REASONS = { paused: "pausedNow", no_such_sync: "syncDiscarded" };

/** @type {Map<string, ActiveSync>} By account prefix. */
const activeSyncs = new Map();

/** @param {string} account Or its prefix. */
const toPrefix = (account) => account.slice(0, account.indexOf("/") + 1);
/** @param {string} account Or its prefix. */
const getClickKey = (account) => `sync ${toPrefix(account)}`;
/** @param {SyncRun} run */
const saveRun = (run) => chrome.storage.session.set({ [RUN_KEY_PREFIX + toPrefix(run.account)]: run });

/**
 * @param {string} account Or its prefix.
 * @returns {Promise<SyncRun | undefined>} The site's last saved run, of any of its accounts.
 */
async function loadRun(account) {
  const key = RUN_KEY_PREFIX + toPrefix(account);
  return /** @type {SyncRun | undefined} */ ((await chrome.storage.session.get(key))[key]);
}

/**
 * @param {{account: string}} message
 * @returns {Promise<SyncRun | undefined>} The account's active run, or else its last since the browser started.
 */
export async function getSyncRun({ account }) {
  const activeRun = activeSyncs.get(toPrefix(account))?.run;
  const run = activeRun ?? (await loadRun(account));
  if (run?.account !== account) return undefined;
  // The browser stopped this script during the run. The alarm resumes it.
  return !activeRun && run.state === "running" ? { ...run, state: "waiting", reason: "syncNoTab" } : run;
}

/**
 * Starts or continues the sync of `account` on the user's click. Resolves without waiting for it.
 * @param {{account: string} & SyncOptions} message With an option, an unfinished run is not continued.
 */
export async function startSync({ account, isFull, confirmsDeletions }) {
  await launchSync(account, { isFull, confirmsDeletions });
}

/**
 * Stops the sync on the site of `account`. Its checkpoint is kept for the next click.
 * @param {{account: string}} message
 */
export const cancelSync = ({ account }) => stopSync(account, "syncCancelled");

/**
 * @param {string} account Or its prefix.
 * @param {string} reason A message key.
 */
export async function stopSync(account, reason) {
  const sync = activeSyncs.get(toPrefix(account));
  sync?.controller.abort(new SyncStoppedError(reason));
  await sync?.ended;
  await persistentStorage.set(getClickKey(account), undefined);
  const run = await loadRun(account);
  if (run?.state === "running" || run?.state === "waiting")
    await saveRun({ ...run, state: "stopped", reason });
}

/** @returns {Promise<[string, SyncRun][]>} The saved runs, with their storage keys. */
async function listSavedRuns() {
  const items = /** @type {Record<string, SyncRun>} */ (await chrome.storage.session.get(null));
  return Object.entries(items).filter(([key]) => key.startsWith(RUN_KEY_PREFIX));
}

/** Stops every sync and discards its result, since the daemon is about to erase what it has read. */
export async function discardSyncRuns() {
  const runs = await listSavedRuns();
  await Promise.all(runs.map(([, { account }]) => stopSync(account, "syncDiscarded")));
  await chrome.storage.session.remove(runs.map(([key]) => key));
}

/**
 * Stops the site's sync after a sign-out or an account switch, and resumes one that waits for a tab.
 * @param {{user?: string, hasSignedOut: boolean}} message `user` is signed in to the sender's document.
 * @param {Site} site
 */
export async function reportUser({ user, hasSignedOut }, { origin, tabId }) {
  const prefix = getAccountPrefix(origin);
  const sync = activeSyncs.get(prefix);
  const account = user && getAccountId(origin, user);
  if (account && !sync) await resumeSync(account);
  else if (account && account !== sync?.run.account) await stopSync(prefix, "syncAccountChanged");
  // Another tab may show a page that names no user.
  else if (!account && (hasSignedOut || sync?.tab?.tabId === tabId))
    await stopSync(prefix, "siteSessionEnded");
}

/**
 * Resumes the runs that the browser cut off, or whose tab it had frozen. Clears the alarm once no waiting run's
 * site has a tab, since `reportUser` resumes the run when a page loads.
 */
export async function resumeSyncs() {
  for (const { account } of await listAccountTabs()) await resumeSync(account);
  const sites = await Promise.all((await chrome.tabs.query({})).map((tab) => findSite(tab.url, tab)));
  const openPrefixes = new Set(sites.map((site) => site && getAccountPrefix(site.origin)));
  const isAnyWaiting = (await listSavedRuns()).some(
    ([, { state, account }]) => state === "waiting" && openPrefixes.has(toPrefix(account)),
  );
  if (!activeSyncs.size && !isAnyWaiting) await chrome.alarms.clear(SYNC_ALARM);
}

/** @param {string} account Signed in to a tab. */
async function resumeSync(account) {
  // A stopped run that still has its click resumes only after a restart, which clears the saved runs.
  if ((await persistentStorage.get(getClickKey(account))) && (await loadRun(account))?.state !== "stopped")
    await launchSync(account);
}

/**
 * @param {string} account
 * @param {SyncOptions} [clickOptions] Absent when no click starts it.
 */
async function launchSync(account, clickOptions) {
  const prefix = toPrefix(account);
  if (activeSyncs.has(prefix)) return;
  /** @type {SyncRun} */
  const run = { account, state: "running", stage: "friends", doneCount: 0, totalCount: 0 };
  /** @type {ActiveSync} */
  const sync = { run, controller: new AbortController() };
  activeSyncs.set(prefix, sync);
  const saved = saveRun(run);
  // Extension APIs reject while the browser shuts down, so an unexpected error must not discard the click.
  let isErrorUnexpected = false;
  sync.ended = executeSync(sync, clickOptions)
    .catch((error) => {
      isErrorUnexpected = !(error instanceof SyncStoppedError || error instanceof DaemonError);
      return describeError(error, clickOptions);
    })
    .then(async (outcome) => {
      if (outcome.state !== "waiting" && !isErrorUnexpected)
        await persistentStorage.set(getClickKey(account), undefined);
      await saveRun({ ...run, reason: undefined, retryAt: undefined, ...outcome });
    })
    .finally(() => activeSyncs.delete(prefix));
  await Promise.all([saved, chrome.alarms.create(SYNC_ALARM, { periodInMinutes: 1 })]);
}

/**
 * @param {unknown} error
 * @param {SyncOptions} [clickOptions]
 * @returns {Pick<SyncRun, "state" | "reason">}
 */
function describeError(error, clickOptions) {
  if (error instanceof SyncStoppedError)
    return { state: error.message === "syncNoTab" ? "waiting" : "stopped", reason: error.message };
  logBackgroundError(clickOptions ? "startSync" : "resumeSync", error);
  const isDaemonError = error instanceof DaemonError;
  const reason = isDaemonError ? (DAEMON_STOP_REASONS[error.code] ?? "syncDaemonFailed") : "syncInterrupted";
  return { state: "stopped", reason };
}

/**
 * @param {ActiveSync} sync
 * @param {SyncOptions} [clickOptions]
 * @returns {Promise<Partial<SyncRun>>} The fields that describe its end.
 */
async function executeSync(sync, clickOptions) {
  const { account } = sync.run;
  const ports = createPorts(sync);
  // An older observation must not overwrite what the sync reads.
  await deliverObservations();
  // A click is answered at once if the daemon is down. After a restart, the daemon may start later.
  const { entries } = await (clickOptions ? callDaemon : ports.callDaemon)("/v1/sync/checkpoint", {
    account,
  });
  const checkpoint = new Checkpoint(entries);
  const isResumable = checkpoint.hasRun && Date.now() - checkpoint.run.startedAt < MAX_RUN_AGE_MS;
  if (clickOptions) {
    // A busy tab may miss the first search, and then a second tab would be opened.
    const openTab = (await findAccountTab(account)) ?? (await findAccountTab(account));
    const { tab, reason } = openTab ? { tab: openTab } : await openAccountTab(account);
    if (!tab) throw new SyncStoppedError(reason);
    if (!tab.canSync) throw new SyncStoppedError("syncUnsupported");
    sync.tab = tab;
  } else if (!isResumable || checkpoint.run.id !== (await persistentStorage.get(getClickKey(account)))) {
    throw new SyncStoppedError("syncInterrupted");
  }
  const plan = await callAccountTab(sync, ({ tabId, user }) =>
    sendTabMessage(tabId, "getSyncPlan", { user }),
  );
  const engine = new SyncEngine(account, plan, checkpoint, ports);
  if (!isResumable || clickOptions?.isFull || clickOptions?.confirmsDeletions)
    await engine.startRun(clickOptions ?? {});
  await persistentStorage.set(getClickKey(account), checkpoint.run.id);
  const { incompleteReason: reason, failedCount, failedImageCount } = await engine.finishRun();
  return { state: reason ? "stopped" : "finished", reason, failedCount, failedImageCount };
}

/**
 * @param {ActiveSync} sync
 * @returns {import("./engine.js").SyncPorts}
 */
function createPorts(sync) {
  const { signal } = sync.controller;
  /** @type {import("./engine.js").SyncPorts["waitUntil"]} */
  const waitUntil = async (retryAt, reason) => {
    if (retryAt - Date.now() > MIN_SHOWN_WAIT_MS)
      Object.assign(sync.run, { state: "waiting", reason, retryAt });
    await waitUntilTime(retryAt, signal);
    Object.assign(sync.run, { state: "running", reason: undefined, retryAt: undefined });
    signal.throwIfAborted();
  };
  return {
    waitUntil,
    callTab: (call) =>
      callAccountTab(sync, ({ tabId, user }) => sendTabMessage(tabId, "runSyncCall", { user, call })),
    async callDaemon(path, request) {
      for (let attemptCount = 1; ; attemptCount++) {
        try {
          return await callDaemon(path, request);
        } catch (error) {
          if (!(error instanceof DaemonError && error.temporary)) throw error;
          const isBacklogFull = error.code === "too_many_images";
          if (!isBacklogFull && attemptCount >= MAX_DAEMON_ATTEMPT_COUNT) throw error;
          await waitUntil(Date.now() + DAEMON_RETRY_DELAY_MS, "syncWaitingForDaemon");
        }
      }
    },
    storeValidRecords: (observation) => sendValidRecords("/v1/collect", observation),
    reportProgress: (progress) => void Object.assign(sync.run, progress),
  };
}

/**
 * Calls `send` with a tab of the account, and with another or the reloaded one while there is no response.
 * @template T
 * @param {ActiveSync} sync
 * @param {(tab: AccountTab) => Promise<T | null | undefined>} send
 * @returns {Promise<T>}
 */
async function callAccountTab(sync, send) {
  const { signal } = sync.controller;
  const deadline = Date.now() + TAB_SEARCH_TIMEOUT_MS;
  do {
    signal.throwIfAborted();
    const response = sync.tab && (await runWithTimeout(send(sync.tab), signal));
    signal.throwIfAborted();
    if (response) return response;
    await waitUntilTime(Date.now() + TAB_POLL_INTERVAL_MS, signal);
    sync.tab = (await findAccountTab(sync.run.account)) ?? sync.tab;
  } while (Date.now() < deadline);
  signal.throwIfAborted();
  throw new SyncStoppedError("syncNoTab");
}

/**
 * @template T
 * @param {Promise<T>} response
 * @param {AbortSignal} signal
 * @returns {Promise<T | undefined>} Undefined after `CALL_TIMEOUT_MS`, or once `signal` aborts.
 */
function runWithTimeout(response, signal) {
  const { promise, resolve } = Promise.withResolvers();
  const giveUp = () => resolve(undefined);
  const timer = setTimeout(giveUp, CALL_TIMEOUT_MS);
  signal.addEventListener("abort", giveUp);
  return Promise.race([response, promise]).finally(() => {
    clearTimeout(timer);
    signal.removeEventListener("abort", giveUp);
  });
}
