// The files that a suggestion or a hold is about.

import { getFileRecord, queueInspection } from "./file-inspection.js";

/** @import { Inspection } from "./file-inspection.js" */
/** @typedef {{id: string, file_name: string, hasCopy?: boolean} & Partial<Inspection>} PickedFile */

export class FileBatch {
  /** @type {File[]} In the order of picking. */
  files = [];
  #onInspected;
  #isHeld;

  /**
   * @param {() => void} onInspected Called after the inspection of each file.
   * @param {boolean} [isHeld] Whether the page has yet to get the files.
   */
  constructor(onInspected, isHeld = false) {
    this.#onInspected = onInspected;
    this.#isHeld = isHeld;
  }

  get isPending() {
    return this.files.some((file) => !getFileRecord(file).inspection);
  }

  /**
   * The inspections appear together, after the last, so that the page's revision changes only once.
   * @returns {{files: PickedFile[], inspection: "pending" | "done", inspectedCount: number}}
   */
  getSnapshot() {
    const { isPending } = this;
    const files = this.files.map((file) => {
      const { id, inspection, copy } = getFileRecord(file);
      return { id, file_name: file.name, ...(!isPending && { ...inspection, hasCopy: Boolean(copy) }) };
    });
    const inspectedCount = this.files.filter((file) => getFileRecord(file).inspection).length;
    return { files, inspection: isPending ? "pending" : "done", inspectedCount };
  }

  /** @param {File[]} files Replace the batch's. Each new one is inspected, unless it is removed first. */
  setFiles(files) {
    const previousFiles = new Set(this.files);
    this.files = files;
    for (const file of files) {
      if (previousFiles.has(file) || getFileRecord(file).inspection) continue;
      const isNeeded = () => this.files.includes(file);
      queueInspection(file, { isHeld: this.#isHeld, isNeeded }).then(() => isNeeded() && this.#onInspected());
    }
  }
}
