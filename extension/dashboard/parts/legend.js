// Legends, and the bar that divides an account's photos by their audience.

import { createElement, getMessage } from "../../shared/dom.js";
import { formatNumber } from "../../shared/format.js";
import { createBar, createLink } from "./layout.js";
import { REACHES } from "./records.js";

/** @import { AccountOverview } from "schema" */

/**
 * Returns a legend item: the colored `marker`, `name` and `count`.
 * @param {HTMLElement} marker
 * @param {string | HTMLElement} name
 * @param {number} count
 */
export const createLegendEntry = (marker, name, count) =>
  createElement(
    "li",
    {},
    marker,
    createElement("bdi", {}, name),
    createElement("b", {}, formatNumber(count)),
  );

/**
 * Returns the sum of the `counts` by reach.
 * @param {AccountOverview["photos"]} counts
 */
export const countPhotos = (counts) => REACHES.reduce((sum, reach) => sum + (counts[reach] ?? 0), 0);

/**
 * Returns a bar and a legend of the photo `counts`. Each entry links to its photos, through `createReachLink`.
 * @param {AccountOverview["photos"]} counts
 */
export const renderReachCounts = (counts, createReachLink = createLink) => [
  createBar(REACHES.map((reach) => [reach, counts[reach] ?? 0])),
  createElement(
    "ul",
    { className: "legend" },
    ...REACHES.filter((reach) => counts[reach]).map((reach) =>
      createLegendEntry(
        createElement("span", { className: `dot ${reach}` }),
        createReachLink(`#data/photos/${reach}`, getMessage(`reach_${reach}`), ""),
        counts[reach] ?? 0,
      ),
    ),
  ),
];
