// Runs the tasks of one sync in the order of their stages. Each page is stored before the next is requested, so
// nothing is queued, and nothing passes through the outbox.

import { SYNC_STAGES } from "../../adapters/sync.js";
import { countRecords, sliceRecords } from "../split-observation.js";
import { computeTaskDigest } from "./checkpoint.js";
import {
  collectListedIds,
  createListing,
  KINDS_BY_LISTING,
  resolveDeletions,
  toPartialObservation,
} from "./listings.js";
import { callWithRetries } from "./retry.js";

/** @import { Observation, RecordSyncRequest } from "schema" */
/** @import { PageObservation } from "../../adapters/adapter.js" */
/** @import { Collections, SyncPage, SyncStage, SyncTask } from "../../adapters/sync.js" */
/** @import { SyncCall, SyncPlan, SyncResult } from "../../content/sync-step.js" */
/** @import { Checkpoint, TaskEntry } from "./checkpoint.js" */

/**
 * The engine's I/O. Each function may reject with `SyncStoppedError`.
 * @typedef {object} SyncPorts
 * @property {(call: SyncCall) => Promise<SyncResult>} callTab
 * @property {typeof import("../daemon.js").callDaemon} callDaemon
 * @property {(observation: Observation) => Promise<number>} storeValidRecords Resolves to the rejected count.
 * @property {(time: number, reason?: string) => Promise<void>} waitUntil
 * @property {(progress: {stage: SyncStage, doneCount: number, totalCount: number}) => void} reportProgress
 */

// The constants are chosen by judgement.
// Bounds how long one observation blocks the daemon.
const MAX_RECORDS_PER_OBSERVATION = 250;
// The limit of `/v1/images/missing`.
const MAX_THUMBNAILS_PER_REQUEST = 200;
// After this many tasks in a row were given up, the site is taken to be down, or its images to be unreadable.
const MAX_CONSECUTIVE_FAILURE_COUNT = 8;

/** The sync cannot continue. `message` is the key of the localized text that says why. */
export class SyncStoppedError extends Error {
  name = "SyncStoppedError";
}

export class SyncEngine {
  #account;
  #plan;
  #checkpoint;
  #ports;
  #consecutiveFailureCount = 0;

  /**
   * @param {string} account
   * @param {SyncPlan} plan
   * @param {Checkpoint} checkpoint
   * @param {SyncPorts} ports
   */
  constructor(account, plan, checkpoint, ports) {
    this.#account = account;
    this.#plan = plan;
    this.#checkpoint = checkpoint;
    this.#ports = ports;
  }

  /**
   * Replaces the checkpoint's run by a new one.
   * @param {{isFull?: boolean, confirmsDeletions?: boolean}} options
   */
  async startRun({ isFull = false, confirmsDeletions = false }) {
    const counts = { stageIndex: 0, pageCount: 0, failedCount: 0, failedImageCount: 0 };
    this.#checkpoint.discardRun();
    this.#checkpoint.updateRun({
      id: crypto.randomUUID(),
      startedAt: Date.now(),
      isFull,
      confirmsDeletions,
      ...counts,
    });
    await this.#addTasks(this.#plan.initialTasks);
    const { site, expresses } = this.#plan;
    await this.#record({ starts_run: true, observations: [{ account: this.#account, site, expresses }] });
  }

  /**
   * Runs the remaining tasks, and removes the run from the checkpoint.
   * @returns {Promise<import("./checkpoint.js").RunEntry>} The finished run.
   */
  async finishRun() {
    const checkpoint = this.#checkpoint;
    while (checkpoint.run.stageIndex < SYNC_STAGES.length) {
      const stage = SYNC_STAGES[checkpoint.run.stageIndex];
      this.#ports.reportProgress({ stage, ...checkpoint.counts });
      const entry = checkpoint.findNextTask(stage);
      if (entry) await this.#runTask(entry);
      else if (await this.#closeStage(stage)) {
        checkpoint.updateRun({ stageIndex: checkpoint.run.stageIndex + 1 });
        this.#consecutiveFailureCount = 0;
      }
    }
    const { run } = checkpoint;
    checkpoint.discardRun();
    await this.#record({ completes_account: !run.incompleteReason });
    return run;
  }

  /** @param {TaskEntry} entry */
  async #runTask(entry) {
    const task = /** @type {SyncTask} */ (entry.task);
    const isThumbnail = entry.stage === "thumbnails";
    if (isThumbnail && this.#consecutiveFailureCount >= MAX_CONSECUTIVE_FAILURE_COUNT)
      return this.#handleFailure(entry, {});
    const names = isThumbnail ? [] : this.#plan.steps[task.step].collections;
    const collections = Object.fromEntries(names.map((name) => [name, this.#checkpoint.getCollection(name)]));
    const call = isThumbnail
      ? { thumbnail: { photoId: task.photoId, url: task.url } }
      : { task, collections };
    const result = await callWithRetries(entry, () => this.#ports.callTab(call), this.#ports.waitUntil);
    if (!result.page) return this.#handleFailure(entry, result);
    this.#consecutiveFailureCount = 0;
    await this.#acceptPage(entry, task, result.page);
  }

  /**
   * @param {TaskEntry} entry
   * @param {SyncResult} result Its last, failed result.
   */
  async #handleFailure(entry, { reason = "siteSilent" }) {
    const checkpoint = this.#checkpoint;
    const { stage } = entry;
    if (reason === "siteSessionEnded" || reason === "siteRateLimited") throw new SyncStoppedError(reason);
    // The record is hidden or deleted.
    const isUnavailable = reason === "siteRefused";
    if (stage in KINDS_BY_LISTING) {
      // A deleted group or an expired cursor would fail on each resume.
      if (reason !== "siteSilent" && reason !== "siteFailed") {
        checkpoint.discardRun();
        await this.#record({});
      }
      throw new SyncStoppedError(isUnavailable ? "syncRefused" : reason);
    }
    checkpoint.markDone(entry);
    if (stage === "thumbnails")
      checkpoint.updateRun({ failedImageCount: checkpoint.run.failedImageCount + 1 });
    else if (isUnavailable && stage !== "audiences") checkpoint.markRead(entry.firstDigest);
    else this.#countFailures(1, stage);
    if (isUnavailable || ++this.#consecutiveFailureCount < MAX_CONSECUTIVE_FAILURE_COUNT) return;
    if (stage === "thumbnails") return;
    await this.#record({});
    throw new SyncStoppedError(reason);
  }

  /**
   * @param {number} count
   * @param {SyncStage} stage Where the requests or records were lost.
   */
  #countFailures(count, stage) {
    this.#checkpoint.updateRun({ failedCount: this.#checkpoint.run.failedCount + count });
    if (stage in KINDS_BY_LISTING || stage === "audiences")
      this.#checkpoint.updateRun({ incompleteReason: "syncIncomplete" });
  }

  /**
   * Stores the page's records, and only then adds its consequences to the checkpoint.
   * @param {TaskEntry} entry
   * @param {SyncTask} task
   * @param {SyncPage} page
   */
  async #acceptPage(
    entry,
    task,
    { observations, next, itemCount = 0, tasks = [], staleTasks = [], thumbnails = [], ...page },
  ) {
    const checkpoint = this.#checkpoint;
    const { stage, firstDigest } = entry;
    const partials = observations.map((observation) => toPartialObservation(stage, observation));
    const forgottenIds = await this.#storeObservations(partials, stage);
    /** @type {Set<string>} */
    const missingIds = new Set();
    for (let start = 0; start < thumbnails.length; start += MAX_THUMBNAILS_PER_REQUEST) {
      const photos = thumbnails
        .slice(start, start + MAX_THUMBNAILS_PER_REQUEST)
        .map(({ photoId }) => photoId);
      const response = await this.#ports.callDaemon("/v1/images/missing", { account: this.#account, photos });
      for (const id of response.photos) missingIds.add(id);
    }

    if (next) {
      const nextTask = { ...task, ...next };
      const digest = await computeTaskDigest(nextTask);
      if (checkpoint.getTask(digest)?.firstDigest === firstDigest)
        return this.#handleFailure(entry, { reason: "syncUnreadable" });
      const receivedCount = entry.receivedCount + itemCount;
      checkpoint.addTask({ ...entry, task: nextTask, digest, isRoot: false, receivedCount });
    }
    for (const staleTask of staleTasks) checkpoint.markUnread(await computeTaskDigest(staleTask));
    await this.#addTasks(
      tasks.filter(({ friendId = "" }) => !forgottenIds.has(friendId)),
      stage,
    );
    const missingThumbnails = thumbnails.filter(({ photoId }) => missingIds.delete(photoId));
    await this.#addTasks(missingThumbnails.map((thumbnail) => ({ step: "", ...thumbnail })));
    const collections = { ...page.collections, ...collectListedIds(stage, observations) };
    if (Object.keys(collections).length) checkpoint.addCollections(removeIds(collections, forgottenIds));
    // A later sync needs the tasks and collections of a page, so it must read that page again.
    else if (!next && !tasks.length && !entry.isLast && stage !== "thumbnails")
      checkpoint.markRead(firstDigest);
    checkpoint.markDone(entry);
  }

  /**
   * @param {SyncTask[]} tasks One with an empty `step` fetches a thumbnail.
   * @param {SyncStage} [parentStage] That of the page that adds them.
   */
  async #addTasks(tasks, parentStage) {
    const checkpoint = this.#checkpoint;
    for (const task of tasks) {
      const { stage, hasRequest } = task.step
        ? this.#plan.steps[task.step]
        : { stage: /** @type {SyncStage} */ ("thumbnails"), hasRequest: true };
      const digest = await computeTaskDigest(task);
      if (checkpoint.hasBeenRead(digest) && !checkpoint.run.isFull) continue;
      checkpoint.addTask({
        task,
        digest,
        firstDigest: digest,
        // A task of an earlier stage would never run.
        stage: SYNC_STAGES[Math.max(SYNC_STAGES.indexOf(stage), checkpoint.run.stageIndex)],
        isRoot: stage in KINDS_BY_LISTING && stage !== parentStage,
        isLast: !hasRequest,
        isDone: false,
        receivedCount: 0,
      });
    }
  }

  /**
   * Stores the deletions that a listing implies.
   * @param {SyncStage} stage Its tasks are done.
   * @returns {Promise<boolean>} False if the stage needs a second pass.
   */
  async #closeStage(stage) {
    const { steps, unlistedIds } = this.#plan;
    if (!(stage in KINDS_BY_LISTING && Object.values(steps).some((step) => step.stage === stage)))
      return true;
    const listing = { account: this.#account, ...createListing(this.#checkpoint, stage) };
    const comparison = await this.#ports.callDaemon("/v1/sync/compare", listing);
    const pattern = unlistedIds ? new RegExp(unlistedIds) : undefined;
    const deletions = resolveDeletions(this.#checkpoint, stage, comparison, pattern);
    if (!deletions) return false;
    await this.#storeObservations([deletions.observation], stage);
    if (!deletions.isConfirmed) this.#checkpoint.updateRun({ incompleteReason: "syncManyMissing" });
    return true;
  }

  /**
   * @param {PageObservation[]} pageObservations
   * @param {SyncStage} stage
   * @returns {Promise<Set<string>>} The ids of the forgotten friends among them.
   */
  async #storeObservations(pageObservations, stage) {
    const observations = pageObservations.flatMap((pageObservation) => {
      const observation = { ...pageObservation, account: this.#account, site: this.#plan.site };
      const length = Math.ceil(countRecords(observation) / MAX_RECORDS_PER_OBSERVATION) || 1;
      return Array.from({ length }, (_, index) =>
        sliceRecords(
          observation,
          index * MAX_RECORDS_PER_OBSERVATION,
          (index + 1) * MAX_RECORDS_PER_OBSERVATION,
        ),
      );
    });
    try {
      return new Set((await this.#record({ observations })).forgotten_ids);
    } catch (error) {
      if (!["invalid", "too_large"].includes(/** @type {{code: string}} */ (error).code)) throw error;
      await this.#record({});
      for (const observation of observations) {
        const rejectedCount = await this.#ports.storeValidRecords(observation);
        if (rejectedCount) this.#countFailures(rejectedCount, stage);
      }
      return new Set();
    }
  }

  /** @param {Omit<RecordSyncRequest, "account" | "entries">} request Sent with the checkpoint's changes. */
  #record(request) {
    return this.#checkpoint.saveChanges((entries) =>
      this.#ports.callDaemon("/v1/sync/record", { ...request, account: this.#account, entries }),
    );
  }
}

/**
 * @param {Collections} collections
 * @param {Set<string>} ids
 * @returns {Collections} A copy in which none of `ids` is a key or a value.
 */
function removeIds(collections, ids) {
  /** @param {Record<string, string[]>} collection */
  const filterCollection = (collection) =>
    Object.entries(collection)
      .filter(([key]) => !ids.has(key))
      .map(([key, values]) => [key, values.filter((value) => !ids.has(value))]);
  return Object.fromEntries(
    Object.entries(collections).map(([name, collection]) => [
      name,
      Object.fromEntries(filterCollection(collection)),
    ]),
  );
}
