// Tracks the albums of each photo and the viewers of each album, from which a photo's audience is computed.

import { createViewAccess, requireArray, requireValue } from "../read.js";

/** @import { Access, PageObservation } from "../adapter.js" */
/** @import { Album, Locks, PiwigoContext, Placement } from "./state.js" */

/** How many photos' placements the tab state keeps. Chosen by judgement. */
const MAX_PLACEMENTS = 2000;

/**
 * Returns whether the tab's pages have shown that album `id` is not locked.
 * @param {string} id
 * @param {Album} album
 * @param {PiwigoContext} context
 */
function isKnownUnlocked(id, { path }, { tabState: { locks } }) {
  if (locks?.unlockedIds?.includes(id)) return true;
  return Boolean(locks?.lockedIds?.every((lockedId) => !path.includes(lockedId)));
}

/**
 * Returns the union of the audiences of a photo's albums, or undefined if it is unknown. It is unknown with a
 * privacy level or a possible lock, which exclude users whom no page identifies.
 * @param {Placement} placement
 * @param {PiwigoContext} context
 * @returns {Access | undefined}
 */
export function computeAccess({ albums, level }, context) {
  /** @type {(Album | undefined)[]} */
  const knownAlbums = albums.map((id) => {
    const album = context.tabState.albums?.[id];
    return album && (!album.allow.length || isKnownUnlocked(id, album, context)) ? album : undefined;
  });
  const allow = knownAlbums.flatMap((album) => album?.allow ?? []);
  if (level !== "0" && allow.length) return undefined;
  if (allow.includes("public")) return { view: createViewAccess(["public"]) };
  return knownAlbums.length && knownAlbums.every(Boolean) ? { view: createViewAccess(allow) } : undefined;
}

/**
 * Drops the stored albums for which `isStale` holds, and adds `newAlbums`. Returns the photos whose audience
 * changed; an empty `access` resets it to unknown.
 * @param {Record<string, Album>} newAlbums
 * @param {(id: string, album: Album) => boolean} isStale
 * @param {PiwigoContext} context
 * @param {Locks} [locks] Replaces the stored locks.
 * @returns {PageObservation[]}
 */
export function updateAlbums(newAlbums, isStale, context, locks = context.tabState.locks) {
  const placements = Object.entries(context.tabState.placements ?? {});
  const previousAccess = placements.map(([, placement]) => JSON.stringify(computeAccess(placement, context)));
  const validAlbums = Object.entries(context.tabState.albums ?? {}).filter(
    ([id, album]) => !isStale(id, album),
  );
  context.updateTabState({ albums: { ...Object.fromEntries(validAlbums), ...newAlbums }, locks });
  const photos = placements.flatMap(([id, placement], index) => {
    const access = computeAccess(placement, context);
    return JSON.stringify(access) === previousAccess[index] ? [] : [{ id, access: access ?? {} }];
  });
  return [{ photos }];
}

/**
 * Updates which albums are public. The list does not give the viewers of private ones.
 * @param {unknown} albums
 * @param {PiwigoContext} context
 */
export function parseAlbumList(albums, context) {
  const albumRows = requireArray(albums, "categories");
  const publicAlbums = albumRows
    .filter(({ status }) => requireValue(status, "album's status") === "public")
    .map(({ id, uppercats }) => [
      id,
      { allow: ["public"], path: requireValue(uppercats, "uppercats").split(",") },
    ]);
  const listedIds = new Set(albumRows.map(({ id }) => String(id)));
  return updateAlbums(
    Object.fromEntries(publicAlbums),
    (id, { allow }) => listedIds.has(id) && allow.includes("public"),
    context,
  );
}

/**
 * Returns the URL of the edit page of photo `id`.
 * @param {string} id
 */
export const getPhotoUrl = (id) => new URL(`admin.php?page=photo-${id}`, location.href).href;

/**
 * Stores the `placement` of photo `id` in the tab state. Returns the photo with its audience and URL.
 * @param {string} id
 * @param {Placement} placement
 * @param {PiwigoContext} context
 */
export function storePlacement(id, placement, context) {
  const placements = Object.entries({ ...context.tabState.placements, [id]: placement });
  context.updateTabState({ placements: Object.fromEntries(placements.slice(-MAX_PLACEMENTS)) });
  return { id, access: computeAccess(placement, context), url: getPhotoUrl(id) };
}

/**
 * Deleting an album deletes the albums below it, and by `photo_deletion_mode` all, some or none of their photos.
 * @param {URLSearchParams} parameters
 * @param {PiwigoContext} context
 * @returns {PageObservation[]} The deleted photos, and the new audience of those that remain.
 */
export function parseAlbumDeletion(parameters, context) {
  const albumId = requireValue(parameters.get("category_id"), "category_id");
  const mode = parameters.get("photo_deletion_mode") ?? "delete_orphans";
  /** @param {string} id */
  const isDeleted = (id) => id === albumId || context.tabState.albums?.[id]?.path.includes(albumId);
  const photos = Object.entries(context.tabState.placements ?? {})
    .filter(([, placement]) => placement.albums.some(isDeleted))
    .map(([id, placement]) => {
      const albums = placement.albums.filter((album) => !isDeleted(album));
      if (mode === "force_delete" || (mode === "delete_orphans" && !albums.length)) return { id, gone: true };
      return { id, access: storePlacement(id, { ...placement, albums }, context).access ?? {} };
    });
  return [{ photos, known_only: true }];
}
