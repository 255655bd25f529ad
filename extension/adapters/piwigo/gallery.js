// The gallery's users and album permissions as the server has them, and a photo's exact audience under them.

import { createViewAccess, requireArray, requireId, requireValue, toOptionalText } from "../read.js";

/** @import { Rule } from "schema" */

/** @typedef {{id: string, level: number, groups: string[], isAdmin: boolean}} GalleryUser */
/** @typedef {{id: string, name?: string, isPublic: boolean, isLocked: boolean, photoCount: number}} GalleryAlbum */

/**
 * @typedef {object} Gallery
 * @property {string} ownId The signed-in administrator.
 * @property {string} guestId The user who stands for anonymous visitors.
 * @property {GalleryUser[]} users
 * @property {Map<string, GalleryAlbum>} albums By id.
 * @property {Record<string, string[]>} grants The subjects that were granted access, by album id.
 */

/** The page that has every album's status and lock. The web service omits the lock. */
export const ALBUM_TREE_URL = "admin.php?page=albums";

/**
 * Returns every album in the source `text` of the album tree page.
 * @param {string} text
 * @returns {GalleryAlbum[]}
 */
export function parseAlbumTree(text) {
  /** @type {(nodes: unknown) => GalleryAlbum[]} */
  const flattenNodes = (nodes) =>
    requireArray(nodes, "albums").flatMap(({ id, name, status, visible, nb_images, children = [] }) => [
      {
        id: requireId(id, "album's id"),
        name: toOptionalText(name),
        isPublic: requireValue(status, "album's status") === "public",
        isLocked: requireValue(visible, "album's visible") === "false",
        photoCount: Number(requireValue(nb_images, "album's nb_images")),
      },
      ...flattenNodes(children),
    ]);
  return flattenNodes(JSON.parse(requireValue(text.match(/^var data = (\[.*\]);$/m)?.[1], "album tree")));
}

/**
 * Returns the granted subjects by album id, from the `categories` of `pwg.permissions.getList`.
 * @param {unknown} categories
 * @returns {Gallery["grants"]}
 */
export const parseGrants = (categories) =>
  Object.fromEntries(
    requireArray(categories, "categories").map(({ id, groups, users }) => [
      id,
      [
        ...requireArray(groups, "album's groups").map((groupId) => `group:${groupId}`),
        ...requireArray(users, "album's users").map((userId) => `person:${userId}`),
      ],
    ]),
  );

/**
 * Converts a `row` of `pwg.users.getList`.
 * @param {any} row
 * @returns {GalleryUser}
 */
export const parseGalleryUser = ({ id, level, groups, status }) => ({
  id: requireId(id, "user's id"),
  level: Number(requireValue(level, "user's level")),
  groups: requireArray(groups, "user's groups").map(String),
  isAdmin: status === "admin" || status === "webmaster",
});

/**
 * Returns whether one of `subjects` includes `user`.
 * @param {string[]} subjects
 * @param {GalleryUser} user
 */
export const includesUser = (subjects, { id, groups }) =>
  ["public", `person:${id}`, ...groups.map((groupId) => `group:${groupId}`)].some((subject) =>
    subjects.includes(subject),
  );

/**
 * Returns who can open a photo in the albums `albumIds` with the privacy `level`. A lock admits only
 * administrators, and a level only users who have at least that level, so either makes it a list of people.
 * @param {string[]} albumIds
 * @param {number} level
 * @param {Gallery} gallery
 * @returns {Rule}
 */
export function computeViewRule(albumIds, level, { ownId, guestId, users, albums, grants }) {
  const subjects = albumIds.flatMap((albumId) => {
    const { isPublic, isLocked } = requireValue(albums.get(albumId), "photo's album");
    const granted = isPublic ? ["public"] : (grants[albumId] ?? []);
    if (!isLocked && !level) return granted;
    return users
      .filter((user) => user.level >= level && (user.isAdmin || !isLocked) && includesUser(granted, user))
      .map(({ id }) => `person:${id}`);
  });
  const guest = requireValue(
    users.find(({ id }) => id === guestId),
    "guest user",
  );
  return createViewAccess(
    includesUser(subjects, guest) ? ["public"] : subjects.filter((subject) => subject !== `person:${ownId}`),
  );
}
