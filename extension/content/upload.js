// The upload hold, for adapters and the general guard alike: keeps picks from the page as upload-hold.js decides.

import { FileBatch } from "./file-batch.js";
import { getFileRecord, isImageFile, removeMetadata } from "./file-inspection.js";
import { HoldNotice } from "./hold-notice.js";
import { excludeKnownFiles, releasePick } from "./picked-files.js";
import { IDLE_STATE, reduceHold } from "./upload-hold.js";

/** @import { Pick } from "./pick.js" */
/** @import { HoldEvent, HoldState } from "./upload-hold.js" */

// The notice appears if the popup, whose heartbeat interval is 1 s, sends none for this long during a hold.
// Chosen by judgement.
const HEARTBEAT_TIMEOUT_MS = 2500;

export class Upload {
  /** @type {HoldState<Pick>} */
  #hold = IDLE_STATE;
  #batch = new FileBatch(() => this.#onChange(), true);
  #noticeTimer = 0;
  /** @type {SubmitEvent | undefined} The submission of a form whose files were being checked. */
  #deferredSubmit;
  #onChange;
  #notice = new HoldNotice({
    onUpload: () => this.dispatch({ type: "uploadClicked" }),
    onCancel: () => this.dispatch({ type: "cancelClicked" }),
  });

  /** @param {() => void} onChange Called when the snapshot changes, and before the page gets any file. */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  get isHolding() {
    return this.#hold.phase !== "idle";
  }

  /** Whether the user has submitted a form whose files are held. It is sent only if they pass the check. */
  get isSubmitBlocked() {
    return this.#deferredSubmit !== undefined;
  }

  /** The phase of the hold, and what is known of each held file. */
  getSnapshot() {
    return { phase: this.#hold.phase, ...this.#batch.getSnapshot() };
  }

  /** @param {Pick} pick To hold, together with any that is held already. */
  addPick(pick) {
    const input = pick.kind === "input" ? /** @type {HTMLInputElement} */ (pick.target) : undefined;
    const replacedFiles = this.#hold.files.flatMap(({ target, files }) =>
      target === input && !input.multiple ? files : [],
    );
    const keptFiles = this.#batch.files.filter((file) => !replacedFiles.includes(file));
    const files = excludeKnownFiles(pick.files, keptFiles);
    if (!files.length) return;
    this.#batch.setFiles([...keptFiles, ...files]);
    this.dispatch({ type: "filesPicked", files: [{ ...pick, files }] });
  }

  /**
   * Replaces the held images with copies that have no metadata.
   * @param {string[]} [excludedIds] The ids of files to skip.
   * @returns {Promise<boolean>} Whether each of the other files is now known to have no position.
   */
  async removeLocation(excludedIds = []) {
    const isIncluded = (/** @type {File} */ file) =>
      isImageFile(file) && !excludedIds.includes(getFileRecord(file).id);
    // A failure matters only for a file that may have a position, which the result reports.
    for (const file of this.#batch.files.filter(isIncluded)) await Promise.allSettled([removeMetadata(file)]);
    this.#onChange();
    return this.#batch.files
      .filter(isIncluded)
      .map(getFileRecord)
      .every(({ copy, inspection }) => copy || inspection?.has_gps === false);
  }

  /** The popup is visible and offers the user's decisions, so the notice is not needed yet. */
  recordHeartbeat() {
    clearTimeout(this.#noticeTimer);
    this.#notice.hide();
    if (this.isHolding) this.#noticeTimer = setTimeout(() => this.showNotice(), HEARTBEAT_TIMEOUT_MS);
  }

  /** Offers the user's decisions without the popup. */
  showNotice() {
    const fileNames = this.#batch.files.map((file) => file.name);
    this.#notice.show(fileNames, this.#hold.phase === "checking");
  }

  /**
   * Advances the hold, and performs the resulting effect.
   * @param {HoldEvent<Pick>} event
   * @param {string[]} [excludedIds] The ids of files to discard if the effect is an upload.
   */
  dispatch(event, excludedIds = []) {
    const previous = this.#hold;
    const { state, effect } = reduceHold(previous, event);
    if (state === previous) return;
    this.#hold = state;
    if (previous.phase === "idle") this.#beginHold();
    if (!effect) {
      if (this.#notice.isShown) this.showNotice();
      return this.#onChange();
    }
    const chosenFiles = this.#batch.files.filter(
      (file) => effect === "upload" && !excludedIds.includes(getFileRecord(file).id),
    );
    const submitEvent = event.type === "checkPassed" ? this.#deferredSubmit : undefined;
    this.#endHold();
    this.#onChange();
    releasePicks(previous.files, new Set(chosenFiles));
    /** @type {HTMLFormElement | undefined} */ (submitEvent?.target)?.requestSubmit(submitEvent?.submitter);
  }

  #beginHold() {
    this.recordHeartbeat();
    window.addEventListener("beforeunload", this.#confirmUnload);
    window.addEventListener("submit", this.#deferSubmit, true);
  }

  #endHold() {
    clearTimeout(this.#noticeTimer);
    this.#notice.hide();
    window.removeEventListener("beforeunload", this.#confirmUnload);
    window.removeEventListener("submit", this.#deferSubmit, true);
    this.#deferredSubmit = undefined;
    this.#batch.setFiles([]);
  }

  /**
   * A site may reload by itself when an earlier upload ends, which would discard the held files.
   * @param {Event} event
   */
  #confirmUnload = (event) => event.preventDefault();

  /**
   * A form would be sent without its held files. It is submitted again if they pass the check.
   * @param {SubmitEvent} event
   */
  #deferSubmit = (event) => {
    const inputs = this.#hold.files.map(({ target }) => /** @type {HTMLInputElement} */ (target));
    if (!inputs.some((input) => input.form === event.target)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    this.#deferredSubmit = event;
    if (this.#hold.phase === "held") this.#onChange();
  };
}

/**
 * @param {Pick[]} picks
 * @param {Set<File>} chosenFiles Those of their files that the page gets.
 */
function releasePicks(picks, chosenFiles) {
  // An input has one list of files, so its picks are released as one.
  for (const group of Map.groupBy(picks, (pick) => (pick.kind === "input" ? pick.target : pick)).values()) {
    const files = group.flatMap((pick) => pick.files).filter((file) => chosenFiles.has(file));
    releasePick(
      group[0],
      files.map((file) => getFileRecord(file).copy ?? file),
    );
  }
}
