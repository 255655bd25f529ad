// Misskey's posts, which it calls notes.

import {
  createViewAccess,
  filterPresent,
  requireArray,
  requireId,
  requireValue,
  toOptionalText,
} from "../read.js";
import { getOwnAccount } from "./session.js";
import { extractMentions, isLocalAddress, toAlias } from "./users.js";

/** @import { Photo } from "schema" */
/** @import { Access } from "../adapter.js" */

/**
 * Returns the audience of a note, or undefined for an unknown `visibility`.
 * @param {string | undefined} visibility `home` is only left out of timelines, so it is public.
 * @param {string[]} people The ids of those who can read it at any visibility.
 * @returns {Access | undefined}
 */
export function toAccess(visibility, people) {
  const subjects = people.map((id) => `person:${id}`);
  if (visibility === "public" || visibility === "home") return { view: createViewAccess(["public"]) };
  if (visibility === "followers") return { view: createViewAccess(["friends", ...subjects]) };
  return visibility === "specified" ? { view: createViewAccess(subjects) } : undefined;
}

/**
 * Returns the ids of the people, other than its author, whom `note` admits by name.
 * @param {any} note
 * @param {string[]} mentionedAddresses Those in its text.
 */
function getNamedViewers({ userId, visibility, visibleUserIds, mentions = [] }, mentionedAddresses) {
  /** @param {unknown} userIds */
  const toAliases = (userIds) =>
    requireArray(userIds, "note's users")
      .filter((id) => id !== userId)
      .map(toAlias);
  if (visibility !== "specified") return toAliases(mentions);
  const recipients = toAliases(visibleUserIds);
  // The note is hidden from a mentioned local user who is no recipient, but is delivered to a remote one.
  const hasOtherMentions = toAliases(mentions).some((alias) => !recipients.includes(alias));
  return [...recipients, ...mentionedAddresses.filter((id) => hasOtherMentions && !isLocalAddress(id))];
}

/**
 * Returns each of `notes` that is the user's own and has an image, with the URLs of its first image.
 * @param {unknown} notes
 * @returns {{photo: Photo, thumbnailUrl?: string, imageUrl?: string}[]}
 */
export function parseNotes(notes) {
  const ownId = getOwnAccount()?.id;
  return requireArray(notes, "notes").flatMap((note) => {
    if (requireValue(note?.userId, "note's userId") !== ownId) return [];
    const images = requireArray(note.files, "note's files").filter(({ type }) => type.startsWith("image/"));
    if (!images.length) return [];
    const id = requireId(note.id, "note's id");
    const text = joinTexts([note.cw, note.text]);
    const people = extractMentions(text ?? "");
    const photo = {
      id,
      tags: filterPresent(requireArray(note.tags ?? [], "note's tags").map(toOptionalText)),
      text,
      alt: joinTexts(images.map(({ comment }) => comment)),
      file_name: toOptionalText(images[0].name),
      people,
      posted_at: toOptionalText(note.createdAt),
      access: toAccess(note.visibility, getNamedViewers(note, people)),
      url: `${location.origin}/notes/${id}`,
      gone: false,
    };
    const { thumbnailUrl, url } = images[0];
    return { photo, thumbnailUrl: toOptionalText(thumbnailUrl), imageUrl: toOptionalText(url) };
  });
}

/**
 * Returns the strings among `values`, one a line, or undefined if all are blank.
 * @param {unknown[]} values
 */
export const joinTexts = (values) => filterPresent(values.map(toOptionalText)).join("\n") || undefined;
