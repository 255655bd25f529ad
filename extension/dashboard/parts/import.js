// The drop zone for imports, with the imports of this tab and the past ones.

import { createElement, getMessage, setChildren } from "../../shared/dom.js";
import { createIcon } from "./icons.js";
import { createImportHistory } from "./import-history.js";
import { enqueueImport, importEvents, importTasks } from "./import-queue.js";
import { renderImportTask } from "./import-status.js";
import { createBox, createFilePicker, createMutedText } from "./layout.js";

/** @import { ImportTask, NamedFile } from "./import-queue.js" */

/**
 * Returns the files under `entry`, recursively, named by their relative paths.
 * @param {FileSystemEntry} entry
 * @returns {Promise<NamedFile[]>}
 */
async function listFiles(entry) {
  if (entry.isFile) {
    /** @type {File} */
    const file = await new Promise((...callbacks) =>
      /** @type {FileSystemFileEntry} */ (entry).file(...callbacks),
    );
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((...callbacks) => reader.readEntries(...callbacks));
    if (!batch.length) return files.flat();
    files.push(...(await Promise.all(batch.map(listFiles))));
  }
}

/**
 * Pairs each of `files` with its relative path or name.
 * @param {File[]} files
 */
const toNamedFiles = (files) => files.map((file) => ({ name: file.webkitRelativePath || file.name, file }));

/**
 * Returns an element that shows the imports of this tab until `signal` is aborted.
 * @param {AbortSignal} signal
 * @param {() => unknown} onEnd Called when an import ends.
 */
function createTaskList(signal, onEnd) {
  const list = createElement("div", { className: "stack", role: "status" });
  /** @type {Map<ImportTask, HTMLElement>} */
  const elements = new Map();
  /** @param {ImportTask} task */
  const showTask = (task) => {
    const element = elements.get(task) ?? list.appendChild(createBox("stack tight"));
    elements.set(task, element);
    if (importTasks.has(task)) setChildren(element, ...renderImportTask(task));
    else element.remove();
  };
  importTasks.forEach(showTask);
  importEvents.addEventListener(
    "change",
    (event) => {
      const task = /** @type {CustomEvent<ImportTask>} */ (event).detail;
      event.preventDefault();
      showTask(task);
      if (task.error || task.progress?.report) onEnd();
    },
    { signal },
  );
  return list;
}

/**
 * Returns the drop zone, with the progress and result of each import.
 * @param {AbortSignal} signal Aborted when the user leaves the page. Imports go on.
 */
export function createImporter(signal) {
  const history = createImportHistory();
  // Without a daemon there is no history, and the page says so elsewhere.
  const loadHistory = () => history.refresh().catch(() => history.element.replaceChildren());
  loadHistory();
  const dropZone = createBox(
    "drop",
    createIcon("drop"),
    createElement("p", {}, getMessage("dropHere")),
    createBox(
      "line",
      createFilePicker(getMessage("chooseFiles"), { id: "import", multiple: true }, (files) =>
        enqueueImport(toNamedFiles(files)),
      ),
      createFilePicker(getMessage("chooseFolder"), { webkitdirectory: true }, (files) =>
        enqueueImport(toNamedFiles(files)),
      ),
    ),
    createMutedText(getMessage("importSites")),
  );
  dropZone.addEventListener("dragover", (event) => {
    event.preventDefault();
    dropZone.classList.add("over");
  });
  dropZone.addEventListener("dragleave", () => dropZone.classList.remove("over"));
  dropZone.addEventListener("drop", async (event) => {
    event.preventDefault();
    dropZone.classList.remove("over");
    const pendingFiles = Array.from(event.dataTransfer?.items ?? [], (item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry ? listFiles(entry) : toNamedFiles(file ? [file] : []);
    });
    const files = (await Promise.all(pendingFiles)).flat();
    if (files.length) enqueueImport(files);
  });
  return createBox("stack tight", dropZone, createTaskList(signal, loadHistory), history.element);
}
