// The help page: short answers, the keyboard shortcut, and where the manual is.

import { createElement, getMessage, setChildren } from "../../shared/dom.js";
import { createBox, createCard, createLink } from "../parts/layout.js";

/** @import { View } from "../pages.js" */

/** The page that each section links to, by the section's name. */
const SECTION_PAGES = { start: "welcome", suggestions: "profile", guard: "", fixes: "audit", data: "data" };

/**
 * Returns the card of the section `name`, whose texts are the messages `help_NAME` and `help_NAMEHint`.
 * @param {string} name
 * @param {{pageName?: string, values?: string[]}} [options] A page to link to, and the hint's substitutions.
 */
const createSection = (name, { pageName, values = [] } = {}) =>
  createCard(
    getMessage(`help_${name}`),
    createElement("p", {}, getMessage(`help_${name}Hint`, ...values)),
    pageName && createElement("p", {}, createLink(`#${pageName}`, getMessage(`page_${pageName}`))),
  );

/**
 * Renders the help. It needs no daemon.
 * @param {Pick<View, "root">} view
 */
export async function renderHelp({ root }) {
  const shortcut = (await chrome.commands.getAll()).find(({ name }) => name === "focus-popup")?.shortcut;
  const language = getMessage("language");
  setChildren(
    root,
    createBox(
      "split even",
      ...Object.entries(SECTION_PAGES).map(([name, pageName]) => createSection(name, { pageName })),
      createSection("keyboard", { values: [shortcut || getMessage("noShortcut")] }),
      createSection("problems"),
      createSection("manual"),
      language !== "en" && createSection("translation", { values: [`extension/_locales/${language}/`] }),
    ),
  );
}
