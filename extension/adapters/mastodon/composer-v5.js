// The composer of Mastodon 5. Its class names are `_<source directory>__<name>`, without a hash.

import { ApplyError } from "../adapter.js";
import { getReactProp } from "../react-props.js";
import { queryElement, queryElements, requireElement, waitUntil } from "../read.js";

/** The toolbar's other menu, for quoting, also has a `public` option. */
const VISIBILITY_BUTTON = "[class*=__toolbar] > div:first-child > button";
/** Replaces the button in a private message. */
const PRIVATE_MESSAGE_HINT = "[class*=__toolbarMessage]";
/** @type {Record<string, string>} */
const MENU_ITEM_BY_VISIBILITY = {
  public: ":nth-child(1 of [role=menuitemradio])",
  private: ":nth-child(2 of [role=menuitemradio])",
  direct: "[role=menuitem]",
};

/** @type {import("./composer.js").Composer} */
export const composerV5 = {
  // On /publish, an upload opens the floating composer above the page's own. Both show the same draft.
  findForm: () => queryElements("#composer-text").at(-1)?.closest("form") ?? undefined,
  contentWarningSelector: "[class*=__sensitiveWrapper] input",
  isEditing: (form) => Boolean(queryElement(`${VISIBILITY_BUTTON}[aria-disabled=true]`, form)),

  // The images of a quoted post are inside links.
  getPreviewUrls: (form) =>
    queryElements("[data-color-scheme] > img", form).map((image) => image.getAttribute("src") ?? undefined),

  getVisibility: (form) =>
    queryElement(PRIVATE_MESSAGE_HINT, form)
      ? "direct"
      : getReactProp(requireElement(VISIBILITY_BUTTON, form), "privacy"),

  async setVisibility(form, visibility) {
    // The client cannot convert a private message back to a post.
    if (queryElement(PRIVATE_MESSAGE_HINT, form)) throw new ApplyError("mastodonPrivateMessage");
    const button = requireElement(VISIBILITY_BUTTON, form);
    const findMenu = () => document.getElementById(button.getAttribute("aria-controls") ?? "");
    if (!findMenu()) button.click();
    try {
      const menu = await waitUntil(findMenu);
      const item = requireElement(MENU_ITEM_BY_VISIBILITY[visibility], menu);
      item.click();
      // Choosing a private message removes the button and its menu. The other items leave the menu open.
      await waitUntil(() => !item.isConnected || item.ariaChecked === "true");
    } finally {
      if (findMenu()) button.click();
    }
  },
};
