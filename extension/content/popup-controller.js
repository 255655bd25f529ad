// The content script's side of one popup: describes the page to it, and executes its commands.

import { ApplyError } from "../adapters/adapter.js";
import { logError } from "../shared/error-log.js";
import { PopupFrame } from "./popup-frame.js";
import { TriggerFiles } from "./trigger-files.js";

/** @import { Friend, Photo, Rule } from "schema" */
/** @import { Access, RecordReference, SuggestionTrigger } from "../adapters/adapter.js" */
/** @import { SubmittedFiles } from "./submitted-files.js" */

/**
 * `sequence` orders the contexts. `revision` changes whenever the site's control, the form or the files do.
 * @typedef {{user: string, canApply: boolean, note?: string, applyLabel?: string} & (
 *   | {kind: "friend", friend: Friend, current: string[]}
 *   | ({kind: "photo", photo: Photo, current: Rule | null, holdEnabled: boolean, hasPicker: boolean}
 *     & ReturnType<TriggerFiles["getSnapshot"]>))} PageSnapshot
 * @typedef {PageSnapshot & {sequence: number, revision: number}} PopupContext
 *
 * A command with a `revision` takes effect only if that is still the page's revision.
 * @typedef {{name: "close" | "heartbeat" | "failCheck" | "upload" | "cancel" | "removeLocation"}
 *   | {name: "setHoldEnabled", enabled: boolean}
 *   | {name: "resize", height: number}
 *   | {name: "passCheck", revision: number}
 *   | {name: "applyGroups", groups: RecordReference[]}
 *   | {name: "applyAudience", access: Access, revision: number}} Command
 *
 * `reason` is the key of a localized message. `revision` is the page's revision after an Apply.
 * @typedef {{result: "done" | "differs" | "failed" | "stale", reason?: string, revision?: number}} Outcome
 */

export class PopupController {
  #abortController = new AbortController();
  #frame;
  #user;
  #files;
  #upload;
  #isShown = false;
  #isApplying = false;
  #lastSnapshotJson = "";
  #sequence = 0;
  #revision = { number: 0, key: "" };
  /** True once the daemon has passed the handshake, and until a suggestion fails. */
  #holdEnabled = false;

  /**
   * @param {string} user
   * @param {SuggestionTrigger} trigger
   * @param {SubmittedFiles} submittedFiles Is told which picked files the site receives.
   */
  constructor(user, trigger, submittedFiles) {
    this.#user = user;
    this.trigger = trigger;
    this.#frame = PopupFrame.acquire(trigger.anchor, this.#abortController.signal);
    this.id = this.#frame.id;
    this.#files = new TriggerFiles(
      {
        getTrigger: () => (this.trigger.kind === "photo" ? this.trigger : undefined),
        submittedFiles,
        mayHold: () => this.#holdEnabled && this.#isAlive(),
        onChange: () => this.notifyChange(),
      },
      this.#abortController.signal,
    );
    this.#upload = this.#files.upload;
  }

  get isClosed() {
    return this.#abortController.signal.aborted;
  }

  /** @param {SuggestionTrigger} trigger The trigger with the same key, from the latest scan. */
  updateTrigger(trigger) {
    this.trigger = trigger;
    if (this.isClosed) return;
    this.#files.updateAttachments();
    this.#frame.attach(trigger.anchor);
    if (!this.#isApplying && JSON.stringify(this.#getSnapshot()) !== this.#lastSnapshotJson)
      this.notifyChange();
  }

  /** Makes the popup request a new context and suggestion. */
  notifyChange() {
    this.#frame.notifyChange();
  }

  /** Whether the popup must outlive its trigger: the site may hide its control during an Apply or a hold. */
  shouldStayOpen() {
    return this.#isAlive() && (this.#isApplying || this.#upload.isHolding);
  }

  focus() {
    if (this.#isShown) this.#frame.focus();
  }

  close() {
    this.#abortController.abort();
  }

  /** @returns {PopupContext} The current state of the page. */
  getContext() {
    const snapshot = this.#getSnapshot();
    this.#lastSnapshotJson = JSON.stringify(snapshot);
    return { ...snapshot, sequence: ++this.#sequence, revision: this.#getRevision() };
  }

  /**
   * Executes `command`. Commands come only from the background script, which accepts them only from the popup.
   * @param {Command} command
   * @returns {Promise<Outcome>}
   */
  async handleCommand(command) {
    switch (command.name) {
      case "applyGroups":
      case "applyAudience":
        return this.#applyChoice(command);
      case "resize":
        this.#isShown = command.height > 0;
        this.#frame.resize(command.height);
        break;
      case "setHoldEnabled":
        this.#holdEnabled = command.enabled;
        break;
      case "heartbeat":
        if (this.#frame.isVisible) this.#upload.recordHeartbeat();
        break;
      case "passCheck":
        if (command.revision === this.#getRevision()) this.#upload.dispatch({ type: "checkPassed" });
        else this.notifyChange();
        break;
      case "failCheck":
        this.#upload.dispatch({ type: "checkFailed" });
        this.focus();
        break;
      case "upload":
        this.#upload.dispatch({ type: "uploadClicked" });
        break;
      case "cancel":
        this.#upload.dispatch({ type: "cancelClicked" });
        break;
      case "removeLocation":
        this.#upload.dispatch({ type: "checkFailed" });
        if (!(await this.#upload.removeLocation())) return { result: "failed" };
        return { result: "done", revision: this.#getRevision() };
      case "close":
        this.close();
    }
    return { result: "done" };
  }

  /** `runtime.id` is gone once the extension has been reloaded or removed. */
  #isAlive() {
    return this.#frame.isAttached && Boolean(chrome.runtime?.id);
  }

  /** @returns {PageSnapshot} */
  #getSnapshot() {
    const { trigger } = this;
    const { note, applyLabel } = trigger;
    const commonFields = { user: this.#user, canApply: Boolean(trigger.apply), note, applyLabel };
    if (trigger.kind === "friend")
      return { ...commonFields, kind: "friend", friend: trigger.friend, current: trigger.current() };
    const access = trigger.current();
    return {
      ...commonFields,
      ...this.#files.getSnapshot(),
      kind: "photo",
      photo: trigger.photo,
      current: access?.view ?? access?.comment ?? null,
      holdEnabled: this.#holdEnabled,
      hasPicker: Boolean(trigger.picker),
    };
  }

  /** Reads the page, and returns a number that increases whenever the input of a suggestion has changed. */
  #getRevision() {
    const { trigger } = this;
    const { files, inspection } = this.#files.getSnapshot();
    const key = JSON.stringify([
      trigger.current(),
      trigger.kind === "photo" && trigger.photo,
      files,
      inspection,
    ]);
    if (key !== this.#revision.key) this.#revision = { number: this.#revision.number + 1, key };
    return this.#revision.number;
  }

  /**
   * @param {Extract<Command, {name: "applyGroups" | "applyAudience"}>} command
   * @returns {Promise<Outcome>}
   */
  async #applyChoice(command) {
    if (command.name === "applyAudience" && command.revision !== this.#getRevision())
      return { result: "stale" };
    this.#isApplying = true;
    this.#upload.dispatch({ type: "applyStarted" });
    try {
      const isApplied = await (command.name === "applyGroups"
        ? this.#applyGroups(command.groups)
        : this.#applyAudience(command.access));
      this.#upload.dispatch({ type: isApplied ? "applySucceeded" : "applyFailed" });
      return { result: isApplied ? "done" : "differs", revision: this.#getRevision() };
    } catch (error) {
      this.#upload.dispatch({ type: "applyFailed" });
      logError("applySuggestion", error);
      return { result: "failed", reason: error instanceof ApplyError ? error.message : undefined };
    } finally {
      this.#isApplying = false;
    }
  }

  /**
   * @param {RecordReference[]} groups
   * @returns {Promise<boolean>} Whether the site then shows the friend in all of `groups`.
   */
  async #applyGroups(groups) {
    if (this.trigger.kind !== "friend") return false;
    await this.trigger.apply?.(groups);
    const current = this.trigger.current();
    return groups.every((group) => [group.id, ...group.aliases].some((name) => current.includes(name)));
  }

  /**
   * @param {Access} access
   * @returns {Promise<boolean>} Whether the site's control then equals `access`.
   */
  async #applyAudience(access) {
    if (this.trigger.kind !== "photo") return false;
    await this.trigger.apply?.(access);
    const current = this.trigger.current();
    return Object.entries(access).every(([operation, rule]) => isSameRule(rule, current?.[operation]));
  }
}

/**
 * @param {Rule} expected
 * @param {Rule | undefined} actual
 */
function isSameRule(expected, actual) {
  /** @param {Rule} rule */
  const serializeRule = ({ allow = [], deny = [] }) =>
    JSON.stringify([allow.toSorted(), allow.length ? deny.toSorted() : []]);
  return actual !== undefined && serializeRule(expected) === serializeRule(actual);
}
