// Changes one photo's audience through its privacy level, the only setting that is the photo's own.
// Moving it to another album cannot be undone exactly: the API does not return its rank, and it can remain the
// former album's cover.

import { ApplyError } from "../adapter.js";
import { requireArray, requireId, requireValue } from "../read.js";
import { sendSiteRequest } from "../write.js";
import { storePlacement } from "./albums.js";
import { callApi, PAGE_SIZE } from "./api.js";
import { getUsername } from "./forms.js";
import {
  ALBUM_TREE_URL,
  computeViewRule,
  includesUser,
  parseAlbumTree,
  parseGalleryUser,
  parseGrants,
} from "./gallery.js";
import { getGuest } from "./users.js";

/** @import { Rule } from "schema" */
/** @import { AudienceUpdate, PageObservation } from "../adapter.js" */
/** @import { Gallery } from "./gallery.js" */
/** @import { PiwigoContext } from "./state.js" */

/**
 * Reads all users, albums and permissions from the server.
 * @param {PiwigoContext} context
 * @returns {Promise<Gallery>}
 */
async function fetchGallery(context) {
  const rows = [];
  for (let page = 0; rows.length === page * PAGE_SIZE; page++) {
    const { users } = await callApi("users.getList", { per_page: String(PAGE_SIZE), page: String(page) });
    rows.push(...requireArray(users, "users"));
  }
  const albums = parseAlbumTree(await (await sendSiteRequest(ALBUM_TREE_URL)).text());
  return {
    ownId: requireId(rows.find(({ username }) => username === getUsername())?.id, "own user's id"),
    guestId: getGuest(context).id,
    users: rows.map(parseGalleryUser),
    albums: new Map(albums.map((album) => [album.id, album])),
    grants: parseGrants((await callApi("permissions.getList")).categories),
  };
}

/**
 * Returns the albums and level of photo `id`, or undefined if it was deleted.
 * @param {string} id
 */
async function fetchPlacement(id) {
  const photo = await callApi("images.getAdminInfo", { image_id: id }, "notOffered").catch((error) => {
    if (error.message !== "notOffered") throw error;
  });
  return (
    photo && {
      albumIds: requireArray(photo.categories, "photo's albums").map((album) =>
        requireId(album.id, "album's id"),
      ),
      level: Number(requireValue(photo.level, "photo's level")),
    }
  );
}

/**
 * Returns the level that gives a photo in `albumIds` the audience `rule`, if there is one. Of equivalent levels
 * it returns 0, or else the highest, which later admits the fewest users. None hides the photo from its owner.
 * @param {Rule} rule
 * @param {string[]} albumIds
 * @param {Gallery} gallery
 * @returns {number | undefined}
 */
export function findLevel(rule, albumIds, gallery) {
  const { users, ownId } = gallery;
  const ownLevel = users.find(({ id }) => id === ownId)?.level ?? 0;
  const userLevels = [...new Set(users.map(({ level }) => level))].filter((level) => level <= ownLevel);
  /** @type {(rule: Rule) => string} */
  const serializeSubjects = ({ allow = [], deny = [] }) => String([allow.toSorted(), "deny", deny]);
  /** @type {(rule: Rule) => string} */
  const serializeViewers = ({ allow = [], deny = [] }) =>
    users
      .filter((user) => user.id !== ownId && includesUser(allow, user) && !includesUser(deny, user))
      .map(({ id }) => id)
      .join();
  const levels = [0, ...userLevels.toSorted((left, right) => right - left)];
  /** @param {(rule: Rule) => string} serialize */
  const findEqual = (serialize) =>
    levels.find((level) => serialize(computeViewRule(albumIds, level, gallery)) === serialize(rule));
  return findEqual(serializeSubjects) ?? findEqual(serializeViewers);
}

/**
 * Sets the level that gives `photo` the audience `access`, and returns the photo as the server then has it.
 * Throws `ApplyError` if no level does, or if its present audience would not lead back to its present level.
 * @param {AudienceUpdate} update
 * @param {PiwigoContext} context
 * @returns {Promise<PageObservation[]>}
 */
export async function updatePhotoAudience({ photo: { id }, access }, context) {
  const gallery = await fetchGallery(context);
  let placement = await fetchPlacement(id);
  if (placement && access) {
    const { albumIds, level } = placement;
    const newLevel = findLevel(requireValue(access.view, "view"), albumIds, gallery);
    if (newLevel === undefined) throw new ApplyError("piwigoNoLevel");
    if (newLevel !== level) {
      if (findLevel(computeViewRule(albumIds, level, gallery), albumIds, gallery) !== level)
        throw new ApplyError("piwigoNoUndo");
      await callApi("images.setPrivacyLevel", { image_id: id, level: String(newLevel) });
      placement = await fetchPlacement(id);
    }
  }
  if (!placement) return [{ photos: [{ id, gone: true }], known_only: true }];
  const { albumIds, level } = placement;
  storePlacement(id, { albums: albumIds, level: String(level) }, context);
  return [{ photos: [{ id, access: { view: computeViewRule(albumIds, level, gallery) } }] }];
}
