// Misskey. Each call of its API is a POST whose JSON body holds the token, so only named fields are copied.

import { reportDeletedPhotos } from "../deletions.js";
import { findRegisteredImages, registerImageUrls } from "../photo-images.js";
import { isSuccessStatus, queryElement, requireId } from "../read.js";
import { findPhotoTrigger } from "./audience.js";
import { findForms } from "./composer.js";
import { PUSH_LIMIT, parseListResponse, updateGroupMembers } from "./lists.js";
import { parseNotes } from "./notes.js";
import { parsePeopleResponse } from "./people.js";
import { getOwnAccount } from "./session.js";
import { sync } from "./sync.js";

/** @type {import("./state.js").MisskeyAdapter} */
export const misskey = {
  name: "misskey",
  title: "Misskey",
  testedVersion: "2026.12.2",
  get capabilities() {
    return /** @type {import("schema").SiteCapabilities} */ ({
      operations: ["view"],
      allow: ["public", "friends", "group", "person"],
      deny: [],
      expands_groups: true,
      later_members_see: false,
      friends_name: "Followers",
      friends_open: !getOwnAccount()?.isLocked,
    });
  },
  get rateLimits() {
    const factor = Math.max(getOwnAccount()?.policies?.rateLimitFactor ?? 1, 1);
    return [{ ...PUSH_LIMIT, requestCount: Math.floor(PUSH_LIMIT.requestCount / factor) }];
  },
  requests:
    /\/api\/(users\/(show|following|followers|notes|lists\/[\w-]+)|notes\/(create|show|delete)|following\/(create|invalidate|requests\/(list|accept)))$/,

  matchesPage: () => Boolean(queryElement("meta[name=application-name][content=Misskey]")),

  getUserId: () => getOwnAccount()?.username.toLowerCase(),

  getSiteVersion: () => localStorage.getItem("lastVersion") ?? undefined,

  parseResponse({ url, status, body, responseBody }, context) {
    const [origin, endpoint] = url.split("/api/");
    if (origin !== location.origin) return [];
    const parameters = JSON.parse(body);
    // The post form can send as another of the user's accounts.
    if (parameters.i !== getOwnAccount()?.token) return [];
    const isNoteDeleted = isSuccessStatus(status)
      ? endpoint === "notes/delete"
      : endpoint === "notes/show" && responseBody.includes('"NO_SUCH_NOTE"');
    if (isNoteDeleted) return reportDeletedPhotos([requireId(parameters.noteId, "noteId")]);
    if (!isSuccessStatus(status)) return [];
    if (endpoint === "users/notes" && parameters.userId !== getOwnAccount()?.id) return [];

    const result = JSON.parse(responseBody || "null");
    if (endpoint.startsWith("users/lists/"))
      return parseListResponse(endpoint.slice("users/lists/".length), parameters, result, context);
    if (!endpoint.includes("notes")) return parsePeopleResponse(endpoint, parameters, result, context);
    const notes = parseNotes(endpoint === "users/notes" ? result : [result.createdNote ?? result]);
    for (const { photo, thumbnailUrl, imageUrl } of notes)
      registerImageUrls(photo.id, [thumbnailUrl, imageUrl], context);
    return notes.length ? [{ photos: notes.map(({ photo }) => photo) }] : [];
  },

  // The form's file input is never attached to the document.
  isKnownPick: (target) =>
    findForms().some((form) => form.contains(target.isConnected ? target : document.activeElement)),

  findPhotoImages: findRegisteredImages,
  findPhotoTrigger,
  updateGroupMembers,
  sync,
};
