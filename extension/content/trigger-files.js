// The files of an adapter's photo trigger: those that are held, those in its picker, or its draft's attachments.

import { FileBatch } from "./file-batch.js";
import { addPickListener, excludeKnownFiles } from "./picked-files.js";
import { Upload } from "./upload.js";

/** @import { FilePicker, PhotoTrigger } from "../adapters/adapter.js" */
/** @import { Pick } from "./pick.js" */
/** @import { SubmittedFiles } from "./submitted-files.js" */

// A check that takes longer after the last file was inspected no longer starts the upload: by then the user
// is reading the choices. Chosen by judgement.
const CHECK_TIMEOUT_MS = 5000;

export class TriggerFiles {
  upload = new Upload(() => this.#handleHoldChange());
  #batch = new FileBatch(() => this.#hooks.onChange());
  /** @type {FilePicker | undefined} The picker of the held files, which the site may have hidden since. */
  #heldPicker;
  #checkTimer = 0;
  #listener = new AbortController();
  #hooks;
  #popupSignal;

  /**
   * @param {object} hooks
   * @param {() => PhotoTrigger | undefined} hooks.getTrigger
   * @param {SubmittedFiles} hooks.submittedFiles
   * @param {() => boolean} hooks.mayHold
   * @param {() => void} hooks.onChange
   * @param {AbortSignal} signal Aborts when the popup closes. A hold outlasts it.
   */
  constructor(hooks, signal) {
    this.#hooks = hooks;
    this.#popupSignal = signal;
    addPickListener(
      {
        holdPick: (pick) => this.#holdPick(pick),
        isKnownPick: (pick) => this.#isKnownPick(pick),
        receivePick: (pick) => this.#receivePick(pick),
      },
      this.#listener.signal,
    );
    signal.addEventListener("abort", () => {
      this.upload.dispatch({ type: "checkFailed" });
      if (this.upload.isHolding) this.upload.showNotice();
      else this.#listener.abort();
    });
    this.updateAttachments();
  }

  /** The phase of the hold, and what is known of each file. */
  getSnapshot() {
    const holdSnapshot = this.upload.getSnapshot();
    return this.upload.isHolding ? holdSnapshot : { ...holdSnapshot, ...this.#batch.getSnapshot() };
  }

  /** Reads the attachments of the trigger, if it is a composer. */
  updateAttachments() {
    const trigger = this.#hooks.getTrigger();
    if (trigger?.isComposer) this.#batch.setFiles(this.#hooks.submittedFiles.updateDraft(trigger));
  }

  #handleHoldChange() {
    const { phase, inspection } = this.upload.getSnapshot();
    clearTimeout(this.#checkTimer);
    if (phase === "checking" && inspection === "done")
      this.#checkTimer = setTimeout(() => this.upload.dispatch({ type: "checkFailed" }), CHECK_TIMEOUT_MS);
    if (this.#popupSignal.aborted && !this.upload.isHolding) this.#listener.abort();
    this.#hooks.onChange();
  }

  /** @param {Pick} pick */
  #holdPick(pick) {
    const { isHolding } = this.upload;
    const picker = isHolding ? this.#heldPicker : this.#hooks.getTrigger()?.picker;
    if (!picker?.sendsAtOnce || !isForPicker(pick, picker) || !(isHolding || this.#hooks.mayHold()))
      return false;
    this.#heldPicker = picker;
    this.upload.addPick(pick);
    return true;
  }

  /** @param {Pick} pick */
  #isKnownPick(pick) {
    const { apply, picker, isComposer, anchor } = this.#hooks.getTrigger() ?? {};
    if (!apply) return false;
    if (picker) return !picker.sendsAtOnce && isForPicker(pick, picker);
    return Boolean(isComposer && (!pick.target.isConnected || anchor?.contains(pick.target)));
  }

  /** @param {Pick} pick */
  #receivePick(pick) {
    const { picker, isComposer } = this.#hooks.getTrigger() ?? {};
    if (isComposer) {
      this.updateAttachments();
    } else if (picker && !picker.sendsAtOnce && isForPicker(pick, picker)) {
      // A picker for several files adds them to the site's queue.
      const keptFiles = picker.input?.multiple === false ? [] : this.#batch.files;
      this.#batch.setFiles([...keptFiles, ...excludeKnownFiles(pick.files, keptFiles)]);
    }
    this.#hooks.onChange();
  }
}

/**
 * @param {Pick} pick
 * @param {FilePicker} picker
 */
const isForPicker = ({ kind, target }, { input, dropZone }) =>
  target === input || ((kind !== "input" || !input) && Boolean(dropZone?.contains(target)));
