// Facebook. Ids are the site's numeric ids, as strings. Not verified against the live site: see
// docs/sites.md.

import { cacheProfiles, getCachedProfile, openGroupSuggestion } from "./profile-cache.js";
import {
  createViewAccess,
  extractHashtags,
  findObjectsWithKey,
  getCookie,
  getText,
  queryElement,
  queryElements,
  requireArray,
  requireId,
  requireValue,
  toAttributes,
  toOptionalText,
} from "./read.js";

/** @import { Access, AdapterContext, PageObservation } from "./adapter.js" */

/**
 * @typedef {object} DocumentState
 * @property {PageObservation[]} embeddedObservations The friends embedded in the document, parsed once.
 * @property {string} uploadedFileName The file that is attached in the open composer.
 */
/** @typedef {AdapterContext<DocumentState>} FacebookContext */

/**
 * Parses one page of `viewer.all_friends`. The list is never complete: it omits deactivated friends.
 * @param {any} viewer
 * @param {FacebookContext} context
 * @returns {PageObservation[]}
 */
function parseFriends(viewer, context) {
  const friends = requireArray(viewer?.all_friends?.edges, "all_friends.edges").map(({ node }) => ({
    id: requireId(node?.id, "friend's id"),
    name: toOptionalText(node.name),
    url: toOptionalText(node.url),
    attributes: toAttributes({ gender: [toOptionalText(node.gender)?.toLowerCase()] }),
  }));
  return [{ friends: cacheProfiles(context, friends) }];
}

/**
 * Converts a post's `privacy`. An id in `allow` or `deny` may be a person's or a list's, so the audience is
 * unknown (undefined) unless each is a cached friend's.
 * @param {any} privacy
 * @param {FacebookContext} context
 * @returns {Access | undefined}
 */
function parseAccess({ base_state, allow = [], deny = [] }, context) {
  if (base_state === "EVERYONE") return { view: createViewAccess(["public"]) };
  if (base_state !== "FRIENDS" && base_state !== "SELF") return undefined;
  if (![...allow, ...deny].every((id) => getCachedProfile(context, id))) return undefined;
  const [allowed, denied] = [allow, deny].map((ids) => ids.map((/** @type {string} */ id) => `person:${id}`));
  return { view: createViewAccess(base_state === "FRIENDS" ? ["friends"] : allowed, denied) };
}

/**
 * Returns the photos of the post that the mutation with `input` created.
 * @param {any} input
 * @param {FacebookContext} context
 * @returns {PageObservation[]}
 */
function parseCreatedPost({ audience, attachments = [], message, with_tags_ids = [] }, context) {
  context.documentState.uploadedFileName = undefined;
  // A post in a group or on another timeline inherits its audience from there.
  if (!requireValue(audience, "input.audience").privacy) return [];
  const text = toOptionalText(message?.text);
  const photos = requireArray(attachments, "input.attachments")
    .filter(({ photo }) => photo)
    .map(({ photo }) => ({
      id: requireId(photo.id, "photo's id"),
      tags: extractHashtags(text ?? ""),
      text,
      people: requireArray(with_tags_ids, "input.with_tags_ids").map((id) =>
        requireId(id, "tagged person's id"),
      ),
      posted_at: new Date().toISOString(),
      access: parseAccess(audience.privacy, context),
    }));
  return [{ photos }];
}

/** @type {import("./adapter.js").Adapter<DocumentState>} */
export const facebook = {
  name: "facebook",
  title: "Facebook",
  capabilities: { operations: ["view"] },
  requests: /\/(api\/graphql\/|react_composer\/attachments\/photo\/upload)/,
  bodies:
    /(^|&)(farr=|fb_api_req_friendly_name=(FriendingCometFriendsListPaginationQuery|FriendingCometFriendRequestConfirmMutation|ComposerStoryCreateMutation)(&|$))/,

  matchesPage: () => location.hostname === "www.facebook.com",

  getUserId: () => getCookie("c_user"),

  // The first page of friends is embedded in the document, and belongs to the user for whom it was served.
  parsePage(context) {
    context.documentState.embeddedObservations ??= (
      location.pathname === "/friends/list" && context.initialUser === context.user
        ? queryElements("script[data-sjs]")
        : []
    )
      .filter((script) => script.textContent?.includes('"all_friends"'))
      .flatMap((script) => findObjectsWithKey(JSON.parse(script.textContent ?? ""), "all_friends"))
      .filter((viewer) => viewer.all_friends?.edges)
      .flatMap((viewer) => parseFriends(viewer, context));
    return context.documentState.embeddedObservations;
  },

  parseResponse({ status, body, responseBody }, context) {
    const fields = new URLSearchParams(body);
    if (status !== 200) return [];
    if (fields.has("farr")) {
      context.documentState.uploadedFileName = fields.get("farr") ?? undefined;
      return [];
    }
    // These differ from the user's id when the user acts as a Page.
    if (fields.get("__user") !== context.user || fields.get("av") !== context.user) return [];
    // The response may have several lines of JSON, and errors also have status 200.
    const { data, error, errors } = JSON.parse(responseBody.split("\n", 1)[0].replace("for (;;);", ""));
    const { input } = JSON.parse(requireValue(fields.get("variables"), "variables"));
    if (error || (errors && !Object.values(data ?? {}).some(Boolean))) return [];

    switch (fields.get("fb_api_req_friendly_name")) {
      case "FriendingCometFriendsListPaginationQuery":
        return parseFriends(data?.viewer, context);
      case "ComposerStoryCreateMutation":
        return requireValue(data?.story_create, "story_create") && parseCreatedPost(input, context);
      default: {
        const person = requireValue(data?.friend_request_accept?.friend_requester, "friend_requester");
        if (person.friendship_status !== "ARE_FRIENDS") return [];
        const friends = cacheProfiles(context, [
          { id: requireId(input.friend_requester_id, "friend_requester_id"), gone: false },
        ]);
        openGroupSuggestion(context, friends[0]);
        return [{ friends }];
      }
    }
  },

  findPhotoTrigger(context) {
    const editor =
      context.documentState.uploadedFileName && queryElement("[role=dialog] [data-lexical-editor=true]");
    // The dialog swaps the editor for other panes, so the upload is cleared only when the dialog closes.
    if (context.documentState.uploadedFileName && !queryElement("[role=dialog]"))
      context.documentState.uploadedFileName = undefined;
    if (!editor) return undefined;
    const text = Array.from(editor.childNodes, getText).join("\n");
    const photo = {
      id: "new",
      tags: extractHashtags(text),
      text: toOptionalText(text),
      file_name: context.documentState.uploadedFileName,
    };
    return { kind: "photo", key: "compose", isComposer: true, photo, current: () => undefined };
  },
};
