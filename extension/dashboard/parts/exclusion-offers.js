// Offers to exclude a person in the other accounts to which they are linked.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage } from "../../shared/dom.js";
import { formatInlineName } from "../../shared/format.js";
import { getAccountLabel } from "../pages/links.js";
import { showToast } from "./feedback.js";
import { createButton, createList } from "./layout.js";

/**
 * Returns a list with a button for each of `offers`, or false if there is none.
 * @param {import("schema").ExclusionOffer[]} offers
 * @param {() => Promise<unknown>} onChange
 */
export const createExclusionOffers = (offers, onChange) =>
  offers.length > 0 &&
  createList(
    ...offers.map(({ account, id, name, excluded_in }) => {
      /** @type {(excluded: boolean | null) => Promise<unknown>} */
      const setExcluded = (excluded) =>
        callDaemon("/v1/exclusions/change", { account, friend: id, excluded }).then(onChange);
      const acceptOffer = async () => {
        await setExcluded(true);
        showToast(getMessage("exclusionAdded", formatInlineName(name)), { undo: () => setExcluded(null) });
      };
      const accountLabels = [excluded_in, account].map(getAccountLabel);
      return createElement(
        "li",
        {},
        createElement(
          "p",
          { className: "warning grow" },
          getMessage("exclusionOffer", formatInlineName(name), ...accountLabels),
        ),
        createButton(getMessage("excludeThereToo"), acceptOffer, "accept-offer"),
      );
    }),
  );
