// Piwigo's administration pages. Its users are the friends, and a photo's audience is that of its albums.

import { reportDeletedPhotos } from "../deletions.js";
import { findSingleImage } from "../photo-images.js";
import { openGroupSuggestion } from "../profile-cache.js";
import { isSuccessStatus, queryElement, requireId, requireValue } from "../read.js";
import { parseAlbumDeletion, parseAlbumList, updateAlbums } from "./albums.js";
import { getUsername } from "./forms.js";
import { updatePhotoAudience } from "./levels.js";
import { parseLocksOnPage, storeLock } from "./locks.js";
import { PERMISSIONS_FORM, parseAlbumPage } from "./permissions.js";
import { findPhotoTrigger, parsePhotoPage, parseUpload } from "./photos.js";
import { sync } from "./sync.js";
import { parseGroups, parseGroupsOnPage, parseUsers, updateGroupMembers } from "./users.js";

/** @import { HttpExchange, PageObservation } from "../adapter.js" */
/** @import { PiwigoContext } from "./state.js" */

/** Matches the pages that change the permissions of any number of albums. */
const BULK_PAGE_PATTERN = /[?&]page=(cat_options|group_perm|user_perm)\b/;

/**
 * Returns the observations in one call of the web service.
 * @param {HttpExchange} exchange
 * @param {PiwigoContext} context
 * @returns {PageObservation[]}
 */
function parseResponse({ url, body, status, responseBody }, context) {
  const parameters = new URLSearchParams(`${new URL(url).search}&${body}`);
  // Of the methods that are named only in the body, only pwg.images.delete is parsed.
  if (
    !isSuccessStatus(status) ||
    (!url.includes("method=") && parameters.get("method") !== "pwg.images.delete")
  )
    return [];
  const { stat, result } = JSON.parse(responseBody);
  if (requireValue(stat, "stat") !== "ok" || parameters.get("display") === "only_id") return [];
  const ids = [...parameters.getAll("user_id"), ...parameters.getAll("user_id[]")];
  switch (parameters.get("method")) {
    case "pwg.images.upload":
      return parseUpload(result, parameters, context);
    case "pwg.categories.getAdminList":
      return parseAlbumList(result.categories, context);
    case "pwg.images.delete":
      return reportDeletedPhotos(requireValue(parameters.get("image_id"), "image_id").split(","));
    case "pwg.categories.delete":
      return parseAlbumDeletion(parameters, context);
    case "pwg.categories.setInfo":
      return parameters.has("visible")
        ? storeLock(
            requireValue(parameters.get("category_id"), "category_id"),
            parameters.get("visible") === "false",
            context,
          )
        : [];
    case "pwg.categories.move":
      return updateAlbums({}, () => true, context);
    case "pwg.groups.getList":
      return [{ groups: parseGroups(result.groups) }];
    case "pwg.groups.addUser":
      return [{ groups: [{ id: requireValue(parameters.get("group_id"), "group_id"), members: ids }] }];
    case "pwg.groups.deleteUser":
      return [{ groups: [{ id: requireValue(parameters.get("group_id"), "group_id"), removed: ids }] }];
    case "pwg.users.delete":
      return [{ friends: ids.map((id) => ({ id, gone: true })), known_only: true }];
    case "pwg.users.add":
      context.documentState.addedUserId = requireId(result.users?.[0]?.id, "new user's id");
      return [];
    default: {
      const observation = parseUsers(result.users, context);
      // The dialog sets the new user's groups in a second request, which would undo an earlier Apply.
      const addedUser =
        parameters.get("method") === "pwg.users.setInfo" &&
        observation.friends.find(({ id }) => id === context.documentState.addedUserId);
      if (addedUser) {
        context.documentState.addedUserId = undefined;
        const current = observation.groups
          .filter(({ members }) => members.includes(addedUser.id))
          .map(({ id }) => id);
        openGroupSuggestion(context, addedUser, { current, updateGroupMembers });
      }
      return [observation];
    }
  }
}

/**
 * Returns the observations in the page's form, as the server sent it.
 * @param {PiwigoContext} context
 * @returns {PageObservation[] | undefined} Undefined until the form has loaded.
 */
function parseSavedForm(context) {
  if (queryElement(PERMISSIONS_FORM)) return parseAlbumPage(context);
  if (queryElement("#pictureModify")) return parsePhotoPage(context);
  const staleObservations = BULK_PAGE_PATTERN.test(location.search)
    ? updateAlbums({}, () => true, context)
    : [];
  return [...staleObservations, ...parseLocksOnPage(context)];
}

/** @type {import("./state.js").PiwigoAdapter} */
export const piwigo = {
  name: "piwigo",
  title: "Piwigo",
  capabilities: { operations: ["view"], allow: ["public", "group", "person"], deny: [] },
  requests:
    /\/ws\.php\?format=json$|\/ws\.php\?.*method=pwg\.(users\.(getList|add|setInfo|delete)|groups\.(getList|addUser|deleteUser)|categories\.(getAdminList|setInfo|move|delete)|images\.upload)\b/,

  matchesPage: () =>
    Boolean(queryElement("#pwgHead .admin-head-username, meta[name=generator][content^=Piwigo]")),

  // Galleries under different paths of one host have separate user and photo ids.
  getUserId: () => getUsername() && location.pathname.slice(1).replace(/admin\.php.*/, "") + getUsername(),

  parsePage(context) {
    const groups = parseGroupsOnPage();
    if (groups) return [{ groups, all_groups: true }];
    // The form shows the saved values only until the user edits it, so it is parsed once.
    context.documentState.savedObservations ??= parseSavedForm(context);
    return context.documentState.savedObservations ?? [];
  },

  // Only the edit page says who added a photo, and `savedObservations` has the photo only if the user did.
  findPhotoImages({ documentState }) {
    const photo = queryElement("#pictureModify") && documentState.savedObservations?.[0]?.photos?.[0];
    return photo ? findSingleImage(photo.id, "#picture-preview img") : [];
  },

  parseResponse,
  findPhotoTrigger,
  updateGroupMembers,
  arrangeBatchSize: 100,
  updatePhotoAudience,
  sync,
  testedVersion: "17.1.0",
  getSiteVersion: () => queryElement('script[src*="/jquery.min.js?v"]')?.getAttribute("src")?.split("?v")[1],
};
