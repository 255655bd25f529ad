// Builds the elements of the daemon's check of photos, for the guard's popup and the toolbar.

import { createElement, getMessage } from "../shared/dom.js";
import { ANALYSIS_FAILURE_KEYS, createThumbnail, createWarning } from "./views.js";

/** @import { CheckPhotosResponse } from "schema" */
/** @import { PickedFile } from "../content/file-batch.js" */
/** @import { Child } from "../shared/dom.js" */

/**
 * @param {Pick<PickedFile, "file_name" | "analysis">} file
 * @param {{reasons?: string[], thumbnail?: string | null, checkbox?: HTMLInputElement}} details
 * @returns {HTMLLIElement} The file's name, and why it is sensitive.
 */
export function createCheckedFileItem({ file_name, analysis }, { reasons = [], thumbnail, checkbox }) {
  const failureKey = analysis && !reasons.length && ANALYSIS_FAILURE_KEYS[analysis];
  return createElement(
    "li",
    {},
    createElement(
      "label",
      {},
      checkbox,
      thumbnail ? createThumbnail(thumbnail) : createElement("span", { className: "thumbnail" }),
      createElement(
        "span",
        {},
        createElement("bdi", {}, file_name),
        ...reasons.map((reason) => createElement("span", { className: "cause" }, reason)),
        failureKey && createElement("div", { className: "quiet" }, getMessage(failureKey)),
      ),
    ),
  );
}

/**
 * @param {CheckPhotosResponse} response
 * @returns {Child[]} The suggested audience, and whom the user would show the photos to elsewhere.
 */
export function createAdvice({ suggestion: { choices, warnings }, usual_audiences }) {
  return [
    createElement("p", {}, getMessage("guardSuggestedAudience")),
    createElement("p", { className: "suggested", dir: "auto" }, choices[0].label),
    ...usual_audiences.map((sentence) => createElement("p", { className: "quiet" }, sentence)),
    ...warnings.map(createWarning),
  ];
}
