// Lists past imports, each with a button that undoes it.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage } from "../../shared/dom.js";
import { formatDateTime, formatList, joinSentences } from "../../shared/format.js";
import { confirmAction, showToast } from "./feedback.js";
import { importTasks, removeImport } from "./import-queue.js";
import { describeRecords } from "./import-status.js";
import { createBox, createButton, createList } from "./layout.js";
import { createPagedList } from "./loading.js";

/** Returns the list, which loads when its `refresh` is called. */
export function createImportHistory() {
  /** @param {import("schema").PastImport} pastImport */
  const createImportRow = ({ id, at, accounts, added }) => {
    const description = describeRecords("pastImport", formatList(accounts), added);
    const undoImport = async () => {
      if (
        !(await confirmAction(
          getMessage("undoImportAsk"),
          joinSentences(description, getMessage("undoImportHint")),
          getMessage("undoImport"),
        ))
      )
        return;
      await callDaemon("/v1/import/undo", { id });
      for (const task of importTasks) if (task.progress?.report?.import_id === id) removeImport(task);
      showToast(getMessage("importUndone"));
      await history.refresh();
    };
    return createElement(
      "li",
      {},
      createBox("stack tight grow", description, createElement("small", {}, formatDateTime(at))),
      createButton(getMessage("undoImport"), undoImport, "undo-import"),
    );
  };
  /** @type {import("./loading.js").PagedList} */
  const history = createPagedList(
    async (limit) => ({ limit, ...(await callDaemon("/v1/import/history", {})) }),
    ({ imports, limit }, createMoreButton) =>
      imports.length
        ? [
            createElement("h3", {}, getMessage("pastImports")),
            createList(...imports.slice(0, limit).map(createImportRow)),
            createMoreButton(imports.length),
          ]
        : [],
  );
  return history;
}
