// Mastodon's posts.

import { registerImageUrls } from "../photo-images.js";
import {
  createViewAccess,
  filterPresent,
  requireArray,
  requireId,
  requireValue,
  toOptionalText,
} from "../read.js";
import { toPlainText } from "./accounts.js";
import { getOwnAccount, toAddress } from "./initial-state.js";

/** @import { Access, PageObservation } from "../adapter.js" */
/** @import { MastodonContext } from "./state.js" */

/**
 * Returns the audience of a post, or undefined for an unknown `visibility`. Unlisted is public, and the
 * `mentioned` people can read a post at any visibility.
 * @param {string | undefined} visibility
 * @param {string[]} mentioned
 * @returns {Access | undefined}
 */
export function toAccess(visibility, mentioned) {
  if (visibility === "public" || visibility === "unlisted") return { view: createViewAccess(["public"]) };
  const mentionedSubjects = mentioned.map((id) => `person:${id}`);
  if (visibility === "private") return { view: createViewAccess(["friends", ...mentionedSubjects]) };
  return visibility === "direct" ? { view: createViewAccess(mentionedSubjects) } : undefined;
}

/**
 * Returns the non-blank `texts` as lines, or undefined if there are none.
 * @param {unknown[]} texts
 */
export const joinLines = (texts) => filterPresent(texts.map(toOptionalText)).join("\n") || undefined;

/**
 * Returns the first image of `status`, which represents the post, if it has one.
 * @param {any} status
 */
export const findFirstImage = (status) =>
  requireArray(status.media_attachments, "status's media").find(({ type }) => type === "image");

/**
 * Returns the user's own image posts in `statuses`, with the server's visibility, which may differ from the
 * one sent.
 * @param {any} statuses One or several.
 * @param {MastodonContext} context Receives the URLs of each post's first image.
 * @returns {PageObservation[]}
 */
export function parsePosts(statuses, context) {
  const photos = [statuses].flat().flatMap((status) => {
    if (
      status.scheduled_at ||
      status.reblog ||
      requireValue(status.account?.id, "status's account") !== getOwnAccount()?.id
    )
      return [];
    const image = findFirstImage(status);
    if (!image) return [];
    const id = requireId(status.id, "status's id");
    registerImageUrls(id, [image.preview_url, image.url], context);
    const people = requireArray(status.mentions, "status's mentions").map(({ acct }) => toAddress(acct));
    return {
      id,
      tags: filterPresent(requireArray(status.tags, "status's tags").map(({ name }) => toOptionalText(name))),
      text: joinLines([status.spoiler_text, toPlainText(status.content)]),
      alt: joinLines(status.media_attachments.map((/** @type {any} */ media) => media.description)),
      file_name: context.documentState.uploads?.get(image.id)?.fileName,
      people,
      posted_at: toOptionalText(status.created_at),
      access: toAccess(status.visibility, people),
      url: toOptionalText(status.url),
      gone: false,
    };
  });
  return photos.length ? [{ photos }] : [];
}
