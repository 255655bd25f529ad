// Hubzilla. A person's id is their channel hash, and a group's is its UUID.

import { confirmSubmittedDeletion, detectMissingPhoto } from "../deletions.js";
import { findGridImages, findSingleImage } from "../photo-images.js";
import { queryElement } from "../read.js";
import { cacheFileIds, handlePhotoFormSubmit, parseFileDeletion } from "./deletions.js";
import { parseDirectoryPhotos } from "./files.js";
import {
  findFriendTrigger,
  parseAclResponse,
  parseConnectionsPage,
  parseContactSave,
  parseDialogGroups,
  parseGroupEditor,
} from "./friends.js";
import { updateGroupMembers } from "./group-updates.js";
import { updatePhotoAudience } from "./photo-updates.js";
import { findEditTrigger, parsePhotoPage } from "./photos.js";
import {
  confirmSubmittedPost,
  findDraftTrigger,
  findPostImages,
  isAttachmentTarget,
  parseCommentSave,
  parsePostedPhotos,
  storeDraftAttachment,
  storeSubmittedPost,
} from "./posts.js";
import { parseProfilePage } from "./profiles.js";
import { findUserId } from "./session.js";
import { sync } from "./sync.js";
import { findUploadTrigger, resolvePendingUploads, storePendingUpload } from "./uploads.js";

/** @type {import("./state.js").HubzillaAdapter} */
export const hubzilla = {
  name: "hubzilla",
  title: "Hubzilla",
  testedVersion: "11.4.1",
  // There is no `friends`: the built-in group of that name is a group like any other.
  capabilities: { operations: ["view"], allow: ["public", "group", "person"], deny: ["group", "person"] },
  requests: /\/(acl$|contactedit\/\d+$|attach_edit$|file_upload$|item$|wall_attach\/[^/]+$|photos\/[^?]+$)/,

  matchesPage: () => queryElement("meta[name=generator]")?.getAttribute("content") === "hubzilla",

  getSiteVersion: () =>
    queryElement("script[src*='/main.js?v=']")
      ?.getAttribute("src")
      ?.match(/\?v=([\d.]+)/)?.[1],

  // Signing in or out loads a new document.
  getUserId: (_exchange, previousUserId) => previousUserId ?? findUserId(),

  parsePage(context) {
    const [section, owner, view, id] = location.pathname.split("/").slice(1);
    const isOwnPhotoPage = section === "photos" && owner === context.user;
    const pendingObservations = [
      ...resolvePendingUploads(context),
      ...confirmSubmittedDeletion(isOwnPhotoPage && view !== "image", context),
      ...confirmSubmittedPost(context),
    ];
    if (section === "cloud" && owner === context.user) {
      cacheFileIds(context);
      return [...pendingObservations, { photos: parseDirectoryPhotos(document, location.pathname, context) }];
    }
    if (section === "connections")
      return [...pendingObservations, ...parseConnectionsPage(), ...parseDialogGroups()];
    if (section === "group" && /^\d+$/.test(owner))
      return [...pendingObservations, ...parseGroupEditor(owner, context)];
    if (/^(channel|profile|viewconnections)$/.test(section) && owner && owner !== context.user) {
      return [...pendingObservations, ...parseProfilePage(owner, context)];
    }
    if (isOwnPhotoPage && view === "image" && id)
      return [
        ...pendingObservations,
        ...(queryElement("#photo_edit_form")
          ? [{ photos: [parsePhotoPage(id, document, context)] }]
          : detectMissingPhoto(id)),
      ];
    const postedPhotos = parsePostedPhotos(document, context);
    return postedPhotos.length
      ? [...pendingObservations, { photos: postedPhotos, known_only: true }]
      : pendingObservations;
  },

  parseResponse(exchange, context) {
    const { origin, pathname } = new URL(exchange.url);
    if (origin !== location.origin) return [];
    if (exchange.method === "SUBMIT")
      (pathname === "/item" ? storeSubmittedPost : handlePhotoFormSubmit)(exchange, context);
    if (exchange.method !== "POST") return [];
    if (pathname.startsWith("/contactedit/")) return parseContactSave(exchange, context);
    if (exchange.status !== 200) return [];
    if (pathname === "/attach_edit") return parseFileDeletion(exchange, context);
    if (pathname === "/acl") return parseAclResponse(exchange, context);
    if (pathname === "/item") return parseCommentSave(exchange, context);
    if (pathname === `/wall_attach/${context.user}`) storeDraftAttachment(exchange, context);
    if (pathname === `/photos/${context.user}` || pathname === "/file_upload")
      storePendingUpload(exchange, context);
    return [];
  },

  findPhotoImages(context) {
    const { user } = context;
    const [section, owner, view, id] = location.pathname.split("/").slice(1);
    if (section !== "photos" || owner !== user) return findPostImages(context);
    return view === "image" && id ? findSingleImage(id, "#photo-photo img") : findGridImages(user);
  },

  findFriendTrigger,
  findPhotoTrigger: (context) =>
    findUploadTrigger(context) ?? findEditTrigger(context) ?? findDraftTrigger(context),
  isKnownPick: isAttachmentTarget,
  updateGroupMembers,
  updatePhotoAudience,
  sync,
};
