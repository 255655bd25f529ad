// The lifecycle of one adapter on one document: forwards its observations, and opens a popup for each trigger.

import { ApplyError, RateLimitError, UnexpectedMarkupError } from "../adapters/adapter.js";
import { setRequestPacer } from "../adapters/write.js";
import { logError } from "../shared/error-log.js";
import { sendContentScriptMessage } from "../shared/messaging.js";
import { detectMissedPopup, isNewerVersion, recordPhotoPopup } from "./adapter-warnings.js";
import { FriendEvidence } from "./friend-evidence.js";
import { PhotoImageSender } from "./photo-images.js";
import { PopupController } from "./popup-controller.js";
import { createRequestPacer } from "./request-pacer.js";
import { describeExchangeStructure, describePageStructure } from "./structure-report.js";
import { SubmittedFiles } from "./submitted-files.js";
import { createSyncPlan, executeSyncCall } from "./sync-step.js";
import { TriggerSelector } from "./trigger-selector.js";

/** @import { Adapter, FriendTrigger, HttpExchange, SuggestionTrigger, AdapterContext, PageObservation, GroupUpdate, AudienceUpdate } from "../adapters/adapter.js" */
/** @import { SavedTabState } from "../background/tab-state.js" */

/**
 * @typedef {object} PageState
 * @property {string} site The adapter's title.
 * @property {string} [user] The signed-in user.
 * @property {boolean} canUpdateGroups
 * @property {boolean} canUpdateAudiences
 * @property {boolean} canSync
 * @property {{site: string, tested: string}} [untestedVersion] Present if the site runs a newer release.
 * @property {number} batchSize The maximum number of people in one group update.
 * @property {{missing: string, shape: object}[]} changed Each adapter error, with the structure of its input.
 */

/**
 * Without `observations` the step failed. `reason` is the key of a localized message.
 * With `retryAt`, in epoch milliseconds, a rate limit ended it, and it can be repeated at that time.
 * @typedef {{observations?: PageObservation[], reason?: string, retryAt?: number}} StepResponse
 */

export class AdapterSession {
  /** @type {PopupController | undefined} */
  popup;
  #adapter;
  #savedState;
  /** @type {AdapterContext | undefined} */
  #context;
  /** @type {PhotoImageSender | undefined} */
  #imageSender;
  /** @type {SubmittedFiles | undefined} */
  #submittedFiles;
  /** @type {FriendEvidence | undefined} */
  #friendEvidence;
  /** @type {string | undefined} The first user who was signed in on this document. */
  #initialUser;
  /** The last scan's observations as JSON, so that unchanged ones are not sent again. */
  #lastScanJson = new Set();
  /**
   * The structure of the input on which the adapter threw, by a description of the error.
   * @type {Map<string, object>}
   */
  #adapterErrors = new Map();
  /**
   * The trigger from `openTrigger`. It lasts while the page's path is `path`.
   * @type {{trigger: FriendTrigger, path: string} | undefined}
   */
  #explicitTrigger;
  #triggerSelector = new TriggerSelector();
  /** A request that started before this time belongs to the previous account. */
  #accountSwitchTime = 0;
  #isUserAnnounced = false;
  /**
   * Steps run in sequence, also when the background script restarts during one.
   * @type {Promise<unknown>}
   */
  #lastStep = Promise.resolve();

  /**
   * @param {Adapter} adapter
   * @param {SavedTabState} savedState What the tab's previous document on this site saved.
   */
  constructor(adapter, savedState) {
    this.#adapter = adapter;
    this.#savedState = savedState;
    setRequestPacer(createRequestPacer(adapter));
  }

  /** Parses the document, sends the new observations, and opens, updates or closes the popup. */
  scanPage() {
    const context = this.#refreshContext();
    if (!context) return;
    const observations = this.#callAdapter(() => this.#adapter.parsePage?.(context)) ?? [];
    const jsonTexts = observations.map((observation) => JSON.stringify(observation));
    this.#sendObservations(
      context,
      observations.filter((_, index) => !this.#lastScanJson.has(jsonTexts[index])),
    );
    this.#lastScanJson = new Set(jsonTexts);
    const friendTrigger = this.#callAdapter(() => this.#adapter.findFriendTrigger?.(context));
    const photoTrigger = this.#callAdapter(() => this.#adapter.findPhotoTrigger?.(context));
    if (friendTrigger || this.#explicitTrigger?.path !== location.pathname) this.#explicitTrigger = undefined;
    if (photoTrigger?.isComposer) this.#submittedFiles?.updateDraft(photoTrigger);
    else this.#submittedFiles?.closeDraft();
    const trigger = this.#triggerSelector.selectTrigger(
      friendTrigger ?? this.#explicitTrigger?.trigger,
      photoTrigger,
      this.popup?.isClosed ? this.popup.trigger.key : undefined,
    );
    this.#updatePopup(context, trigger);
    if (this.popup?.trigger.kind === "photo") recordPhotoPopup(context);
    this.#imageSender?.addImages(this.#callAdapter(() => this.#adapter.findPhotoImages?.(context)) ?? []);
  }

  /**
   * Parses one of the page's own requests, and sends its observations.
   * @param {HttpExchange} exchange
   * @returns {boolean} Whether a popup may have to open or change now.
   */
  handleExchange(exchange) {
    const context = this.#refreshContext(exchange);
    if (!context || exchange.startTime < this.#accountSwitchTime) return false;
    const previousTrigger = this.#explicitTrigger;
    const observations = this.#callAdapter(() => this.#adapter.parseResponse(exchange, context), exchange);
    this.#sendObservations(context, observations ?? [], exchange.method !== "GET");
    return exchange.method !== "GET" || previousTrigger !== this.#explicitTrigger;
  }

  /**
   * Whether a file that is given to `target` will reach one of the adapter's triggers.
   * @param {Element} target
   */
  isKnownPick(target) {
    const context = this.#refreshContext();
    return Boolean(context && this.#callAdapter(() => this.#adapter.isKnownPick?.(target, context)));
  }

  /** @param {File[]} files The files of one pick, which the page is about to get. */
  receiveFiles(files) {
    this.#submittedFiles?.addPick(files);
  }

  /** @returns {PageState} */
  getPageState() {
    const changed = Array.from(this.#adapterErrors, ([missing, shape]) => ({ missing, shape }));
    return {
      site: this.#adapter.title,
      user: this.#refreshContext()?.user,
      canUpdateGroups: Boolean(this.#adapter.updateGroupMembers),
      canUpdateAudiences: Boolean(this.#adapter.updatePhotoAudience),
      canSync: Boolean(this.#adapter.sync),
      untestedVersion: this.#findUntestedVersion(),
      batchSize: this.#adapter.arrangeBatchSize ?? 1,
      changed,
    };
  }

  /**
   * Applies `step` on the site after any earlier step, if `user` is signed in. Never rejects.
   * @param {string} user
   * @param {GroupUpdate} step
   * @returns {Promise<StepResponse>}
   */
  updateGroupMembers(user, step) {
    return this.#queueStep(user, "updateGroupMembers", (context) =>
      this.#adapter.updateGroupMembers?.(step, context),
    );
  }

  /**
   * Applies `update` on the site after any earlier step, if `user` is signed in. Never rejects.
   * @param {string} user
   * @param {AudienceUpdate} update
   * @returns {Promise<StepResponse>}
   */
  updatePhotoAudience(user, update) {
    return this.#queueStep(user, "updatePhotoAudience", (context) =>
      this.#adapter.updatePhotoAudience?.(update, context),
    );
  }

  /**
   * @param {string} user
   * @param {string} operation Names the step in the error log.
   * @param {(context: AdapterContext) => Promise<PageObservation[]> | undefined} callback
   * @returns {Promise<StepResponse>}
   */
  #queueStep(user, operation, callback) {
    const response = this.#lastStep.then(async () => {
      const context = this.#refreshContext();
      if (context?.user !== user) return {};
      try {
        const observations = await callback(context);
        return this.#refreshContext() === context ? { observations } : {};
      } catch (error) {
        logError(operation, error);
        return {
          reason: error instanceof ApplyError ? error.message : undefined,
          retryAt: error instanceof RateLimitError ? error.retryAt : undefined,
        };
      }
    });
    this.#lastStep = response;
    return response;
  }

  /**
   * @param {string} user
   * @returns {ReturnType<typeof createSyncPlan>} Undefined unless `user` is signed in.
   */
  getSyncPlan(user) {
    return this.#refreshContext()?.user === user ? createSyncPlan(this.#adapter) : undefined;
  }

  /**
   * Executes one request of a sync. Never rejects.
   * @param {string} user
   * @param {import("./sync-step.js").SyncCall} call
   * @returns {Promise<import("./sync-step.js").SyncResult | undefined>} Undefined unless `user` is signed in
   *   before and after it.
   */
  async runSyncCall(user, call) {
    const context = this.#refreshContext();
    if (context?.user !== user || !this.#adapter.sync) return undefined;
    const result = await executeSyncCall(this.#adapter.sync, call, context, true);
    return this.#refreshContext() === context ? result : undefined;
  }

  /** Closes the popup, and stops sending images. */
  close() {
    this.closePopup();
    this.#imageSender?.close();
    this.#friendEvidence?.close();
  }

  closePopup() {
    this.popup?.close();
    this.popup = undefined;
  }

  /**
   * Resets all state when the signed-in user changes, so that no data crosses between accounts.
   * @param {HttpExchange} [exchange]
   * @returns {AdapterContext | undefined} Undefined if no user is signed in.
   */
  #refreshContext(exchange) {
    const user = this.#callAdapter(() => this.#adapter.getUserId(exchange, this.#context?.user));
    if (this.#adapter.sync && (!this.#isUserAnnounced || user !== this.#context?.user)) {
      this.#isUserAnnounced = true;
      const message = { user, hasSignedOut: Boolean(this.#context) };
      sendContentScriptMessage("reportUser", message).catch((error) => logError("reportUser", error));
    }
    if (user === this.#context?.user) return this.#context;
    if (this.#context) this.#accountSwitchTime = performance.now();
    this.closePopup();
    this.#explicitTrigger = undefined;
    this.#lastScanJson.clear();
    this.#context = user ? this.#createContext(user) : undefined;
    this.#imageSender?.close();
    this.#imageSender = user ? new PhotoImageSender(user, this.#adapter.name) : undefined;
    this.#submittedFiles = this.#context && new SubmittedFiles(this.#context);
    const { sync } = this.#adapter;
    this.#friendEvidence?.close();
    this.#friendEvidence =
      sync && this.#context && new FriendEvidence(sync, this.#context, () => this.scanPage());
    if (user) this.#reportHealth();
    return this.#context;
  }

  /**
   * @param {string} user
   * @returns {AdapterContext}
   */
  #createContext(user) {
    if (this.#savedState.user !== user) this.#savedState = { user };
    this.#initialUser ??= user;
    /** @type {AdapterContext} */
    const context = {
      user,
      initialUser: this.#initialUser,
      documentState: {},
      tabState: this.#savedState.tabState ?? {},
      updateTabState(changes) {
        Object.assign(this.tabState, changes);
        sendContentScriptMessage("saveTabState", { state: { user, tabState: this.tabState } }).catch(
          (error) => logError("saveTabState", error),
        );
      },
      reportObservations: (observations) => this.#sendObservations(context, observations),
      openTrigger: (trigger) => {
        this.#explicitTrigger = { trigger, path: location.pathname };
      },
    };
    return context;
  }

  /**
   * @param {AdapterContext} context
   * @param {PageObservation[]} observations
   * @param {boolean} [isWriteResponse] Whether they come from a request that is not a GET.
   */
  #sendObservations(context, observations, isWriteResponse = false) {
    const { user } = context;
    const submittedFiles = context === this.#context ? this.#submittedFiles : undefined;
    const { name: site, capabilities: expresses } = this.#adapter;
    for (const observation of observations) {
      this.#checkPostedPhotos(context, observation.photos ?? [], isWriteResponse);
      const uploads = submittedFiles?.matchPhotos(observation.photos ?? [], isWriteResponse);
      const message = { user, observation: { site, expresses, ...observation }, uploads };
      sendContentScriptMessage("collect", message).catch((error) => logError("sendObservation", error));
    }
    if (observations.length) this.popup?.notifyChange();
  }

  /**
   * @param {AdapterContext} context
   * @param {SuggestionTrigger | undefined} trigger
   */
  #updatePopup(context, trigger) {
    if (trigger?.kind === "friend" && this.#friendEvidence)
      trigger = { ...trigger, friend: this.#friendEvidence.completeFriend(trigger.friend) };
    if (this.popup && trigger?.key === this.popup.trigger.key) {
      this.#callAdapter(() => this.popup?.updateTrigger(trigger));
    } else if (!this.popup?.shouldStayOpen()) {
      this.closePopup();
      if (!trigger || !this.#submittedFiles) return;
      // The daemon needs the site's capabilities before its first suggestion.
      this.#sendObservations(context, [{}]);
      this.popup = new PopupController(context.user, trigger, this.#submittedFiles);
    }
  }

  /**
   * Reports whether a photo that was just posted had a popup.
   * @param {AdapterContext} context
   * @param {import("schema").Photo[]} photos
   * @param {boolean} isWriteResponse
   */
  #checkPostedPhotos(context, photos, isWriteResponse) {
    if (!this.#adapter.findPhotoTrigger) return;
    if (this.popup?.trigger.kind === "photo") recordPhotoPopup(context);
    const isMissed = detectMissedPopup(context, photos, isWriteResponse);
    if (isMissed === undefined) return;
    sendContentScriptMessage("recordPostedPhoto", { isMissed }).catch((error) =>
      logError("recordPostedPhoto", error),
    );
  }

  /** @returns {PageState["untestedVersion"]} */
  #findUntestedVersion() {
    const context = this.#refreshContext();
    const site = context && this.#callAdapter(() => this.#adapter.getSiteVersion?.(context));
    const tested = this.#adapter.testedVersion;
    return site && tested && isNewerVersion(site, tested) ? { site, tested } : undefined;
  }

  #reportHealth() {
    const health = { site: this.#adapter.title, changed: this.#adapterErrors.size > 0 };
    sendContentScriptMessage("recordHealth", health).catch((error) => logError("recordHealth", error));
  }

  /**
   * An adapter throws on input with an unknown structure. Each distinct error is recorded once.
   * @template T
   * @param {() => T} callback
   * @param {HttpExchange} [exchange] The input of `callback`, if that is not the document.
   * @returns {T | undefined} Undefined if `callback` throws.
   */
  #callAdapter(callback, exchange) {
    try {
      return callback();
    } catch (error) {
      // The message of any other error may quote a value from the page.
      const description =
        error instanceof UnexpectedMarkupError ? error.message : /** @type {Error} */ (error).name;
      if (!this.#adapterErrors.has(description)) {
        const structure = exchange
          ? describeExchangeStructure(exchange, this.#adapter)
          : describePageStructure(this.#context?.user);
        this.#adapterErrors.set(description, structure);
        this.#reportHealth();
        logError(exchange ? "parseResponse" : "parsePage", error);
      }
      return undefined;
    }
  }
}
