// Reads and sets an album's permissions form.

import { ApplyError } from "../adapter.js";
import {
  createViewAccess,
  findInScripts,
  getText,
  queryElement,
  queryElements,
  requireElement,
  requireValue,
  waitUntil,
} from "../read.js";
import { updateAlbums } from "./albums.js";
import {
  getSelectedValues,
  getUsername,
  hasSavedMessage,
  parseFormId,
  parseSavedValues,
  queryInControl,
} from "./forms.js";
import { getGuest } from "./users.js";

/** @import { Access, PhotoTrigger } from "../adapter.js" */
/** @import { PiwigoContext } from "./state.js" */

export const PERMISSIONS_FORM = "#categoryPermissions";

/** Returns the ids of the current album's ancestors, and its own. */
function parseAlbumPath() {
  const links = requireValue(findInScripts(/const cat_nav = '(.*)';/), "cat_nav");
  return Array.from(links.matchAll(/page=album-(\d+)/g), ([, id]) => id);
}

/** Returns the user's numeric id. It appears only in the control's options, which load late. */
const findOwnUserId = () =>
  queryInControl("users", "[data-value]").find((row) => getText(row.firstChild) === getUsername())?.dataset
    .value;

/** Returns whether the permissions form has a list of groups. */
const hasGroupControl = () => Boolean(queryElement(`${PERMISSIONS_FORM} [name="groups[]"]`));

/**
 * Returns the subjects that the permissions form allows, or undefined until it has loaded. `readIds` gives
 * the ids in one of its lists. A public album's lists have no effect, and allowing the guest allows everyone.
 * @param {":checked" | "[checked]"} stateSelector The form as it is now, or as the server sent it.
 * @param {(name: string) => string[]} readIds
 * @param {PiwigoContext} context
 */
function parseAlbumViewers(stateSelector, readIds, context) {
  if (requireElement(`${PERMISSIONS_FORM} [name=status]${stateSelector}`).getAttribute("value") === "public")
    return ["public"];
  const [ownId, guest] = [findOwnUserId(), getGuest(context)];
  if (!ownId) return undefined;
  const [groups, users] = [
    hasGroupControl() ? readIds("groups") : [],
    readIds("users").filter((id) => id !== ownId),
  ];
  if (users.includes(guest.id) || groups.some((id) => guest.groups.includes(id))) return ["public"];
  return [...groups.map((id) => `group:${id}`), ...users.map((id) => `person:${id}`)];
}

/**
 * Stores the album's saved permissions. Returns the affected photos, or undefined until the form has loaded.
 * @param {PiwigoContext} context
 */
export function parseAlbumPage(context) {
  const allow = parseAlbumViewers("[checked]", (name) => parseSavedValues(name).map(String), context);
  if (!allow) return undefined;
  const [id, path, isSaved] = [parseFormId(PERMISSIONS_FORM), parseAlbumPath(), hasSavedMessage()];
  // Saving may have changed the permissions of the album's ancestors and descendants.
  return updateAlbums(
    { [id]: { allow, path } },
    (otherId, album) => isSaved && (path.includes(otherId) || album.path.includes(id)),
    context,
  );
}

/**
 * Focuses and blurs each control, which re-renders its options. A blur is ignored until the control's own
 * timer has run.
 */
async function refreshControls() {
  for (const input of queryElements(`${PERMISSIONS_FORM} .selectize-input input`)) {
    input.dispatchEvent(new Event("focus"));
    await new Promise((resolve) => setTimeout(resolve));
    input.dispatchEvent(new Event("blur"));
  }
}

/**
 * Sets the permissions form to `access`. The user stays allowed, since Piwigo denies even the owner a private
 * album.
 * @param {Access} access
 */
async function setViewers(access) {
  const { allow = [], deny = [] } = requireValue(access.view, "view");
  if (deny.length && allow.length) throw new ApplyError("notOffered");
  if (allow.includes("public")) return requireElement(`${PERMISSIONS_FORM} [value=public]`).click();
  const ownId = await waitUntil(
    () => (!hasGroupControl() || queryInControl("groups", "[data-value]").length > 0) && findOwnUserId(),
  );
  const requestedSubjects = [...allow, `person:${ownId}`];
  /** @param {string} selector */
  const queryRows = (selector) =>
    Object.entries({ groups: "group", users: "person" }).flatMap(([name, kind]) =>
      queryInControl(name, selector).map((row) => ({ row, subject: `${kind}:${row.dataset.value}` })),
    );
  await refreshControls();
  const availableSubjects = new Set(queryRows("[data-value]").map(({ subject }) => subject));
  if (!requestedSubjects.every((subject) => availableSubjects.has(subject)))
    throw new ApplyError("notOffered");

  requireElement(`${PERMISSIONS_FORM} [value=private]`).click();
  for (const { row, subject } of queryRows(".item"))
    if (!requestedSubjects.includes(subject)) requireElement(".remove", row).click();
  for (const requested of requestedSubjects)
    queryRows(".option")
      .find(({ subject }) => subject === requested)
      ?.row.dispatchEvent(new MouseEvent("mousedown", { bubbles: true }));
  await refreshControls();
}

/**
 * Returns the trigger for an album's permissions form.
 * @param {PiwigoContext} context
 * @returns {PhotoTrigger}
 */
export function createAlbumTrigger(context) {
  const affectsOtherAlbums = parseAlbumPath().length > 1 || queryElement("#apply_on_sub:checked");
  return {
    kind: "photo",
    key: "album",
    photo: { id: "new", album: getText(requireElement("h1 strong")) },
    note: affectsOtherAlbums ? "albumAndOthers" : "wholeAlbum",
    applyLabel: "applyToAlbum",
    anchor: requireElement(`${PERMISSIONS_FORM} #selectStatus`),
    current() {
      const allow = parseAlbumViewers(":checked", getSelectedValues, context);
      return allow && { view: createViewAccess(allow) };
    },
    apply: setViewers,
  };
}
