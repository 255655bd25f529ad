// The photo trigger of Mastodon's composer, for posts and replies.

import { ApplyError } from "../adapter.js";
import { createViewAccess, extractHashtags, queryElement, requireElement, requireValue } from "../read.js";
import { composerV4 } from "./composer-v4.js";
import { composerV5 } from "./composer-v5.js";
import { toAddress } from "./initial-state.js";
import { joinLines, toAccess } from "./posts.js";
import { listDraftUploads } from "./uploads.js";

/** @import { Access, PhotoTrigger } from "../adapter.js" */
/** @import { MastodonContext } from "./state.js" */

/**
 * The markup of one major version's composer. A visibility is a value of the API.
 * @typedef {object} Composer
 * @property {() => HTMLElement | undefined} findForm
 * @property {string} contentWarningSelector
 * @property {(form: HTMLElement) => boolean} isEditing Whether it edits a post, whose visibility is fixed.
 * @property {(form: HTMLElement) => (string | undefined)[]} getPreviewUrls One for each attachment, undefined
 *   if its preview is hidden.
 * @property {(form: HTMLElement) => string | undefined} getVisibility
 * @property {(form: HTMLElement, visibility: string) => Promise<void>} setVisibility
 */

const MENTION_PATTERN = /(?<![\w/=])@(\w+(?:@[\w.-]*\w)?)/g;

/** Returns the composer of a new post and its form, if the page shows one. */
function findComposer() {
  for (const composer of [composerV5, composerV4]) {
    const form = composer.findForm();
    if (form && !composer.isEditing(form)) return { composer, form };
  }
  return undefined;
}

/**
 * Returns whether a file that is given to `target` is attached to a new post. The client accepts a drop
 * anywhere on the page.
 * @param {Element} target
 */
export function isKnownPick(target) {
  const form = findComposer()?.form;
  return Boolean(form && (form.contains(target) || !(target instanceof HTMLInputElement)));
}

/**
 * Returns a trigger while the composer has an attachment.
 * @param {MastodonContext} context
 * @returns {PhotoTrigger | undefined}
 */
export function findPhotoTrigger(context) {
  const { composer, form } = findComposer() ?? {};
  const previewUrls = form && composer?.getPreviewUrls(form);
  if (!composer || !form || !previewUrls?.length) return undefined;
  const uploads = listDraftUploads(previewUrls, context);
  const { value } = /** @type {HTMLTextAreaElement} */ (requireElement("textarea", form));
  /** @type {HTMLInputElement | undefined} */
  const contentWarning = queryElement(composer.contentWarningSelector, form);
  const people = Array.from(value.matchAll(MENTION_PATTERN), (match) => toAddress(match[1]));
  const getVisibility = () => composer.getVisibility(form);
  // Read during the scan, so that changed markup is reported.
  const isReadable = getVisibility() !== undefined;

  /** @param {Access} access */
  const apply = async (access) => {
    const { allow = [] } = requireValue(access.view, "view");
    if (allow.some((subject) => subject.startsWith("group:"))) throw new ApplyError("notOffered");
    const visibility = allow.includes("public") ? "public" : allow.includes("friends") ? "private" : "direct";
    if (getVisibility() !== visibility && !(visibility === "public" && getVisibility() === "unlisted"))
      await composer.setVisibility(form, visibility);
    const mentionedSubjects = createViewAccess(people.map((id) => `person:${id}`)).allow;
    if (visibility === "direct" && String(mentionedSubjects.toSorted()) !== String(allow.toSorted()))
      throw new ApplyError("mentionThem");
  };
  return {
    kind: "photo",
    key: "compose",
    isComposer: true,
    attachments: uploads.map(({ key, fileName }) => ({ key, fileName })),
    anchor: form,
    photo: {
      id: "new",
      tags: extractHashtags(value),
      text: joinLines([contentWarning?.value, value]),
      alt: joinLines(uploads.map(({ description }) => description)),
      people,
    },
    current: () => toAccess(getVisibility(), people),
    apply: isReadable ? apply : undefined,
  };
}
