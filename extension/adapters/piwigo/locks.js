// Reads which albums are locked. A locked album admits only administrators, whatever its permissions say.

import { findInScripts, queryElement, queryElements, requireValue } from "../read.js";
import { updateAlbums } from "./albums.js";
import { parseAlbumTree } from "./gallery.js";

/** @import { PageObservation } from "../adapter.js" */
/** @import { PiwigoContext } from "./state.js" */

/**
 * Returns the ids of all locked albums, if this page shows them. The dashboard only shows that there are none.
 * @returns {string[] | undefined}
 */
function parseLockedAlbumIds() {
  const parameters = new URLSearchParams(location.search);
  const page = parameters.get("page");
  if (page === "albums")
    return parseAlbumTree(requireValue(findInScripts(/^(var data = .*)$/m), "album tree"))
      .filter(({ isLocked }) => isLocked)
      .map(({ id }) => id);
  if (page === "cat_options" && parameters.get("section") === "visible")
    return queryElements('[name="cat_false[]"] option').map((option) => String(option.getAttribute("value")));
  const isDashboard = queryElement(".intro-page-container");
  return isDashboard && !queryElement('.warnings a[href$="section=visible"]') ? [] : undefined;
}

/**
 * Stores the locks that this page shows, and returns the photos whose audience that changes.
 * @param {PiwigoContext} context
 * @returns {PageObservation[]}
 */
export function parseLocksOnPage(context) {
  const lockedIds = parseLockedAlbumIds();
  if (lockedIds) return updateAlbums({}, () => false, context, { lockedIds });
  const id = findInScripts(/^const album_id = (\d+)$/m);
  const isVisible = findInScripts(/^var is_visible = '(\w+)'$/m);
  return id && isVisible ? storeLock(id, isVisible === "false", context) : [];
}

/**
 * Stores the lock of album `id`, and returns the photos whose audience that changes. Locking also locks its
 * descendants, and unlocking also unlocks its ancestors.
 * @param {string} id
 * @param {boolean} isLocked
 * @param {PiwigoContext} context
 * @returns {PageObservation[]}
 */
export function storeLock(id, isLocked, context) {
  const { lockedIds, unlockedIds = [] } = context.tabState.locks ?? {};
  const locks = isLocked
    ? { lockedIds: lockedIds && [...lockedIds, id], unlockedIds: [] }
    : { lockedIds: lockedIds?.filter((lockedId) => lockedId !== id), unlockedIds: [...unlockedIds, id] };
  return updateAlbums({}, () => false, context, locks);
}
