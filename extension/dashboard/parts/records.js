// Rendering of photos, groups and profile fields that the pages share.

import { createElement, getMessage } from "../../shared/dom.js";
import { formatDateTime, formatList } from "../../shared/format.js";
import { createBidiText, createBox, createChips, createSiteLink } from "./layout.js";

/** @import { GroupSize, PhotoSummary } from "schema" */
/** @import { Child } from "../../shared/dom.js" */

/** From the widest audience to the narrowest. */
export const REACHES = /** @type {const} */ (["public", "friends", "some", "me", "unknown"]);

/**
 * Returns a function from group id to CSS color, the same on every page. Consecutive `groups` differ in hue
 * by the golden angle.
 * @param {GroupSize[]} groups
 * @returns {(id: string | null) => string}
 */
export function assignColors(groups) {
  const colors = new Map(
    groups.map(({ id }, index) => [
      id,
      `oklch(${[0.62, 0.68, 0.78][index % 3]} 0.16 ${195 + index * 137.5})`,
    ]),
  );
  return (id) => colors.get(id ?? "") ?? "oklch(0.7 0.01 200 / 0.6)";
}

/**
 * Returns a legend dot in the CSS `color`.
 * @param {string} color
 */
export function createColorDot(color) {
  const element = createElement("span", { className: "dot" });
  element.style.background = color;
  return element;
}

/**
 * Returns the display name of the profile field `name`, translated if it is a common one.
 * @param {string} name
 */
export const getFieldLabel = (name) => getMessage(`field_${name}`) || name.replaceAll("_", " ");

/**
 * Returns the title of a photo that has no words.
 * @param {string[]} [concepts] What its image looks like.
 */
export const describeUntitledPhoto = (concepts) =>
  concepts?.length ? getMessage("photoLooksLike", concepts[0]) : getMessage("untitledPhoto");

/**
 * Returns the title of `photo`, or else its first tags, or else what its image looks like.
 * @param {PhotoSummary} photo
 */
export const getPhotoTitle = ({ title, tags, shows }) =>
  title || formatList(tags.slice(0, 4)) || describeUntitledPhoto(shows);

/**
 * Returns a list row for `photo`, with its `thumbnail`, an optional `badge`, the text `reason` and `actions`.
 * @param {PhotoSummary} photo
 * @param {HTMLElement} thumbnail
 * @param {Child} badge
 * @param {string} reason
 * @param {Child[]} actions
 */
export function createPhotoRow(photo, thumbnail, badge, reason, ...actions) {
  return createElement(
    "li",
    { className: "photo" },
    thumbnail,
    createBox(
      "stack tight grow",
      createElement("h3", {}, createBidiText(getPhotoTitle(photo))),
      createBox(
        "line",
        createElement(
          "bdi",
          { className: `badge ${photo.reach}` },
          photo.audience || getMessage("reach_unknown"),
        ),
        badge,
        photo.posted_at && createElement("span", { className: "quiet" }, formatDateTime(photo.posted_at)),
        photo.title && photo.tags.length > 0 && createChips(photo.tags, 6),
      ),
      createElement("p", { className: "reason" }, reason),
    ),
    createBox("line", createSiteLink(photo.url), ...actions),
  );
}
