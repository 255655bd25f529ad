// diaspora*, in its desktop layout. A person's id is their handle, and an aspect's is its number.

import { reportDeletedPhotos } from "../deletions.js";
import { findRegisteredImages } from "../photo-images.js";
import {
  findInScripts,
  getText,
  isSuccessStatus,
  queryElement,
  requireArray,
  requireValue,
} from "../read.js";
import {
  findFriendTrigger,
  getAspects,
  parseMembershipResponse,
  parsePeople,
  updateGroupMembers,
} from "./aspects.js";
import { getGon } from "./gon.js";
import { findPhotoTrigger, handleUploadResponse, parseCreatedPost, parsePosts } from "./posts.js";
import { sync } from "./sync.js";

/** @type {import("./state.js").DiasporaAdapter} */
export const diaspora = {
  name: "diaspora",
  title: "diaspora*",
  capabilities: {
    operations: ["view"],
    allow: ["public", "friends", "group"],
    deny: [],
    only_me: false,
    later_members_see: false,
    friends_name: "All aspects",
  },
  testedVersion: "0.10.1",
  requests:
    /\/(contacts\.json|hovercard\.json|aspect_memberships|status_messages$|photos$|posts\/\d+$|people\/\w+\/stream)/,

  matchesPage: () => Boolean(findInScripts(/(window\.gon=\{\};).*gon\.appConfig=/s)),

  getSiteVersion: () => getText(queryElement("a[href$='/source.tar.gz']"))?.match(/\d+(\.\d+)+/)?.[0],

  getUserId: () =>
    getGon().user &&
    requireValue(getGon().user.diaspora_id, "gon.user.diaspora_id").split("@")[0].toLowerCase(),

  parsePage(context) {
    const { preloads, post } = getGon();
    // Parsed once: the embedded data never changes, and must not overwrite later responses.
    context.documentState.embeddedObservations ??= [
      { groups: getAspects(context), all_groups: true },
      ...(preloads?.person ? parsePeople([preloads.person], context) : []),
      ...(post ? parsePosts([post], context) : []),
    ];
    return context.documentState.embeddedObservations;
  },

  parseResponse(exchange, context) {
    const { origin, pathname, searchParams } = new URL(exchange.url);
    if (origin !== location.origin) return [];
    if (pathname.startsWith("/aspect_memberships")) return parseMembershipResponse(exchange, context);
    if (!isSuccessStatus(exchange.status)) return [];
    if (pathname.startsWith("/posts/"))
      return exchange.method === "DELETE" ? reportDeletedPhotos([`post:${pathname.split("/")[2]}`]) : [];
    if (pathname.endsWith("/photos")) {
      if (exchange.method === "POST") handleUploadResponse(exchange, context);
      return [];
    }
    if (pathname === "/status_messages") return parseCreatedPost(exchange, context);
    if (pathname.endsWith("/hovercard.json"))
      return parsePeople([JSON.parse(exchange.responseBody)], context);
    if (pathname.startsWith(`/people/${getGon().user.guid}/`))
      return parsePosts(JSON.parse(exchange.responseBody), context);
    // A search response has a different structure.
    if (pathname !== "/contacts.json" || searchParams.get("q")) return [];
    const rows = requireArray(JSON.parse(exchange.responseBody), "contacts");
    return parsePeople(
      rows.map((contact) => ({ ...requireValue(contact.person, "contact's person"), contact })),
      context,
    );
  },

  findPhotoImages: findRegisteredImages,
  findFriendTrigger,
  findPhotoTrigger,
  isKnownPick: (target) => Boolean(target.closest("#publisher")),
  updateGroupMembers,
  sync,
};
