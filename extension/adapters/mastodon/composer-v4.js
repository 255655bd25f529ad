// The composer of Mastodon 4.3 to 4.7.

import { queryElement, queryElements, requireElement, waitUntil } from "../read.js";

/** The control is read by its icon, since its label is translated. */
const ICON_BY_VISIBILITY = { public: "globe", unlisted: "unlock", private: "lock", direct: "at" };
const VISIBILITY_BUTTON = `.dropdown-button:has(${Object.values(ICON_BY_VISIBILITY).map((icon) => `.icon-${icon}`)})`;

/** @type {import("./composer.js").Composer} */
export const composerV4 = {
  findForm: () => queryElement(".compose-form"),
  contentWarningSelector: ".spoiler-input__input",
  isEditing: (form) => Boolean(queryElement(`${VISIBILITY_BUTTON}[disabled]`, form)),

  // An attachment that is marked as sensitive has no background image.
  getPreviewUrls: (form) =>
    queryElements(".compose-form__upload", form).map(
      (upload) =>
        queryElement(".compose-form__upload__thumbnail", upload)?.style.backgroundImage.match(/"(.+)"/)?.[1],
    ),

  getVisibility: (form) =>
    Object.entries(ICON_BY_VISIBILITY).find(([, icon]) =>
      queryElement(`${VISIBILITY_BUTTON} .icon-${icon}`, form),
    )?.[0],

  // Since 4.5 the menu is in a dialog, above a quoting menu that also has a `public` option.
  async setVisibility(form, visibility) {
    const option = `[role=option][data-index=${visibility}]`;
    requireElement(VISIBILITY_BUTTON, form).click();
    const menuButton = (
      await waitUntil(() => queryElement(`${option}, .visibility-modal .visibility-dropdown__button`))
    ).closest("button");
    menuButton?.click();
    (await waitUntil(() => queryElement(option))).click();
    await waitUntil(() => !queryElement(option));
    if (menuButton)
      requireElement(".visibility-modal .dialog-modal__content__actions button:last-child").click();
    await waitUntil(() => composerV4.getVisibility(form) === visibility);
  },
};
