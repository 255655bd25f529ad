// The photos whose audience whosees changed on the site, with undo.

import { callDaemon } from "../../shared/daemon.js";
import { getMessage, getPluralMessage, setChildren } from "../../shared/dom.js";
import { formatDateTime, formatInlineName } from "../../shared/format.js";
import { createFixRunStatus, createUndoTasks, startFixes } from "../parts/fix-run.js";
import {
  createButton,
  createCard,
  createEmptyState,
  createLink,
  createList,
  createMutedText,
} from "../parts/layout.js";
import { createPagedList } from "../parts/loading.js";
import { createPhotoRow, getPhotoTitle } from "../parts/records.js";
import { Selection } from "../parts/selection.js";
import { ThumbnailLoader } from "../parts/thumbnails.js";

/** @import { FixedPhoto } from "schema" */
/** @import { View } from "../pages.js" */

/**
 * Renders the fixes of `view.account` that can be undone, newest first.
 * @param {View} view
 */
export async function renderFixedPhotos(view) {
  const { root, account, signal } = view;
  const thumbnails = new ThumbnailLoader(account, signal);
  /**
   * @param {MouseEvent} event
   * @param {string[]} photoIds
   */
  const undoFixes = (event, photoIds) => startFixes(event, account, createUndoTasks(photoIds));
  const selection = new Selection("undoTicked", undoFixes);
  /** @param {FixedPhoto} fix */
  const createFixRow = ({ photo, before, at, is_confirmed }) => {
    const row = createPhotoRow(
      photo,
      thumbnails.createThumbnail(photo.id),
      false,
      getMessage(
        is_confirmed ? "fixedFrom" : "fixedUnconfirmed",
        formatDateTime(at),
        formatInlineName(before),
      ),
      createButton(getMessage("undo"), (event) => undoFixes(event, [photo.id]), "undo-fix"),
    );
    row.prepend(selection.createCheckbox(photo.id, photo.id, getPhotoTitle(photo), false));
    return row;
  };
  const list = createPagedList(
    (limit) => callDaemon("/v1/fixes", { account, limit }),
    ({ fixes, total }, createMoreButton) => {
      if (!total)
        return [createEmptyState("noFixes", createLink("#audit", getMessage("page_audit"), "button"))];
      selection.clearRows();
      const rows = fixes.map(createFixRow);
      return [
        createCard(
          getPluralMessage("fixedCount", total),
          createMutedText(getMessage("fixedHow")),
          selection.createControls(),
          createList(...rows),
          createMoreButton(total),
        ),
      ];
    },
  );
  setChildren(root, createFixRunStatus(view, list.refresh), list.element);
  await list.refresh();
}
