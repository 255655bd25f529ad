// Changes the audiences of posted photos in a tab of the site: for each photo it reads, lets the daemon decide,
// writes, and reads back. The tab learns of a rule only after the user's click.

import { sendTabMessage } from "../shared/messaging.js";
import { openAccountTab } from "./account-tabs.js";
import { callDaemon } from "./daemon.js";
import { waitUntilTime } from "./keep-alive.js";
import { deliverObservations } from "./outbox.js";
import { RunExecutor, readInAnyTab, sendStep, sendStepOnce } from "./site-runs.js";

/** @import { FixStepRequest, RecordedFix } from "schema" */
/** @import { AudienceUpdate, PageObservation } from "../adapters/adapter.js" */
/** @import { StepResponse } from "../content/adapter-session.js" */
/** @import { AccountTab } from "./account-tabs.js" */

/** @typedef {FixStepRequest["task"]} FixTask */

/**
 * The outcome "failed" has a `reason`, which is a message key, and changed nothing. After "unconfirmed" the site
 * may have either audience.
 * @typedef {{photo: string, outcome: RecordedFix["outcome"] | "failed" | "unconfirmed", reason?: string}} FixResult
 */

/**
 * Each of `tasks` is for another photo. The tasks without an entry in `results` were not attempted.
 * @typedef {import("./site-runs.js").SiteRun & {tasks: FixTask[], results: FixResult[]}} FixRun
 */

// These reasons would fail the remaining photos too, and end the run.
const FATAL_REASONS = [
  "plansTabChanged",
  "plansInterrupted",
  "siteSilent",
  "siteRateLimited",
  "siteSessionEnded",
];
// How often one photo is started again after a rate limit. Chosen by judgement.
const MAX_RATE_LIMIT_RETRIES = 3;

/** @type {RunExecutor<FixRun>} */
export const fixRuns = new RunExecutor("fixRun");

/**
 * Starts to execute `tasks` on the site of `account`, and opens a tab of it if none is open.
 * @param {{account: string, tasks: FixTask[], results?: FixResult[]}} request `results` are those of an
 *   earlier run of `tasks`. Its failed and unconfirmed tasks are repeated, and the other results are kept.
 * @returns {boolean} False if another run is active.
 */
export function startFixRun({ account, tasks, results = [] }) {
  const finalResults = results.filter(({ outcome }) => outcome !== "failed" && outcome !== "unconfirmed");
  const unconfirmedIds = new Set(
    results.flatMap(({ photo, outcome }) => (outcome === "unconfirmed" ? [photo] : [])),
  );
  const finishedIds = new Set(finalResults.map(({ photo }) => photo));
  const remainingTasks = tasks.filter(({ photo }) => !finishedIds.has(photo));
  /** @type {FixRun} */
  const run = { account, isRunning: true, tasks, results: finalResults };
  return fixRuns.startRun(run, async (signal) => {
    run.reason = await new FixRunner(run, signal).executeTasks(remainingTasks);
    // The earlier run may have changed these photos, so neither "already" nor "failed" (unchanged) is true of them.
    for (const result of run.results.filter(({ photo }) => unconfirmedIds.has(photo))) {
      if (result.outcome === "already") result.outcome = "done";
      if (result.outcome === "failed") result.outcome = "unconfirmed";
    }
  });
}

/**
 * @param {AudienceUpdate} update
 * @returns {import("./site-runs.js").StepSender}
 */
const createSender =
  (update) =>
  ({ tabId, user }) =>
    sendTabMessage(tabId, "updatePhotoAudience", { user, update });

class FixRunner {
  #run;
  #signal;
  /** @type {Set<string>} The ids of the groups whose members were read in this run. */
  #readGroupIds = new Set();

  /**
   * @param {FixRun} run Updated in place.
   * @param {AbortSignal} signal Ends the run after the current photo.
   */
  constructor(run, signal) {
    this.#run = run;
    this.#signal = signal;
  }

  /**
   * @param {FixTask[]} tasks
   * @returns {Promise<string | undefined>} The key of the message that says why the run ended early.
   */
  async executeTasks(tasks) {
    const run = this.#run;
    const { account } = run;
    /** @type {AccountTab | undefined} */
    let tab;
    for (const task of tasks) {
      if (this.#signal.aborted) return "fixesCancelled";
      const [summary] = (await callDaemon("/v1/photos", { account, photos: [task.photo] })).photos;
      if (!summary) {
        run.results.push({ photo: task.photo, outcome: "gone" });
        continue;
      }
      if (!tab) {
        const opened = await openAccountTab(account, summary.url);
        if (!opened.tab?.canUpdateAudiences) return opened.reason ?? "audienceFixedOnSite";
        tab = opened.tab;
      }
      const photo = { id: summary.id, aliases: summary.aliases ?? [], url: summary.url ?? undefined };
      /** @type {FixResult} */
      const result = { photo: task.photo, outcome: "failed", reason: "plansInterrupted" };
      run.results.push(result);
      await this.#executeTask(tab, task, photo, result);
      await fixRuns.saveRun(run);
      if (result.reason && FATAL_REASONS.includes(result.reason)) return result.reason;
    }
    return undefined;
  }

  /**
   * @param {AccountTab} tab
   * @param {FixTask} task
   * @param {AudienceUpdate["photo"]} photo
   * @param {FixResult} result Updated in place, so that it is true after an interruption at any point.
   */
  async #executeTask(tab, task, photo, result) {
    const { account } = this.#run;
    /** @param {Omit<FixResult, "photo">} fields */
    const setResult = (fields) => void Object.assign(result, { reason: undefined }, fields);
    /** @param {StepResponse} response */
    const getReason = ({ reason }) => reason ?? "applyFailed";
    for (let retryCount = 0; ; retryCount++) {
      const before = await this.#readPhoto(tab, photo, task);
      if (!before.observations) return setResult({ outcome: "failed", reason: getReason(before) });
      const { access, outcome } = await callDaemon(
        "/v1/fixes/prepare",
        await this.#createRequest(task, before.observations),
      );
      if (!access) return setResult({ outcome: outcome ?? "unknown" });

      setResult({ outcome: "unconfirmed" });
      await fixRuns.saveRun(this.#run);
      const written = await sendStepOnce(tab, createSender({ photo, access }));
      // The site may have made a change whose request failed.
      const after = written.observations
        ? written
        : await readInAnyTab(account, createSender({ photo }), this.#signal);
      if (!after.observations) return setResult({ outcome: "unconfirmed", reason: getReason(written) });
      // A request that timed out may still be processed, so its fix stays stored for undo.
      const isPending = written.reason === "siteSilent" || written.reason === "plansTabChanged";
      const recorded = await callDaemon("/v1/fixes/record", {
        ...(await this.#createRequest(task, after.observations)),
        is_pending: isPending,
      });
      if (recorded.outcome === "unknown")
        return setResult({ outcome: "unconfirmed", reason: written.reason });
      if (recorded.outcome !== "refused" || written.observations) return setResult(recorded);
      setResult({ outcome: "failed", reason: getReason(written) });
      if (!written.retryAt || retryCount === MAX_RATE_LIMIT_RETRIES) return;
      // The photo is read again after the wait, since the user may change it meanwhile.
      await waitUntilTime(written.retryAt, this.#signal);
      if (this.#signal.aborted) return;
    }
  }

  /**
   * Reads `photo`, and the members of the groups that decide whether `task` narrows it.
   * @param {AccountTab} tab
   * @param {AudienceUpdate["photo"]} photo
   * @param {FixTask} task
   * @returns {Promise<StepResponse>}
   */
  async #readPhoto(tab, photo, task) {
    const response = await sendStep(tab, createSender({ photo }), this.#signal);
    if (!response.observations || task.type === "undo" || !tab.canUpdateGroups) return response;
    const rules = response.observations
      .flatMap(({ photos = [] }) => photos)
      .flatMap(({ access }) => Object.values(access ?? {}))
      .filter(({ allow = [], deny = [] }) => deny.length || !allow.includes("public"));
    if (rules.length && task.type === "narrow") rules.push(task.rule);
    for (const subject of rules.flatMap(({ allow = [], deny = [] }) => [...allow, ...deny])) {
      const id = subject.match(/^group:(.*)$/s)?.[1];
      if (!id || this.#readGroupIds.has(id)) continue;
      const step = { group: { id, aliases: [] }, join: [], leave: [] };
      const { observations = [], reason } = await sendStep(
        tab,
        ({ tabId, user }) => sendTabMessage(tabId, "updateGroupMembers", { user, step }),
        this.#signal,
      );
      // "notOffered": the site does not list the group, because it is deleted or empty.
      if (reason && reason !== "notOffered" && reason !== "hubzillaGroupsOff") return { reason };
      this.#readGroupIds.add(id);
      response.observations.push(...observations);
    }
    return response;
  }

  /**
   * Stores the friends and groups in `observations`, to which the photos' rules refer.
   * @param {FixTask} task
   * @param {PageObservation[]} observations
   * @returns {Promise<FixStepRequest>}
   */
  async #createRequest(task, observations) {
    const { account } = this.#run;
    await deliverObservations();
    for (const { friends, groups } of observations)
      if (friends?.length || groups?.length)
        await deliverObservations({ account, friends, groups }, "/v1/plans/record");
    return { account, task, photos: observations.flatMap(({ photos = [] }) => photos) };
  }
}
