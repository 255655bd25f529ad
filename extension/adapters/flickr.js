// Flickr. A person's id is their NSID. Which of these API methods its pages call is unverified: see
// docs/sites.md.

import {
  createViewAccess,
  filterPresent,
  requireArray,
  requireId,
  requireValue,
  toOptionalText,
} from "./read.js";

/** @import { Photo } from "schema" */
/** @import { Access, HttpExchange, AdapterContext, PageObservation } from "./adapter.js" */

/** Group names by contact flag. These two flags are the site's only groups. */
const GROUPS = { friend: "Friends", family: "Family" };
/** The subjects who may comment, indexed by `permcomment`. */
const COMMENTERS = [[], ["group:friend", "group:family"], ["friends"], ["public"]];

/**
 * Returns the query and body parameters of `exchange` together.
 * @param {HttpExchange} exchange
 */
const getRequestParameters = ({ url, body }) => new URLSearchParams(`${new URL(url).search}&${body}`);

/** @param {unknown} flag 0 or 1, as a number or a string. */
const isSet = (flag) => String(flag) === "1";

/**
 * Returns the text of a field, if it is not blank.
 * @param {any} value A string, or an object with `_content`.
 */
const getContent = (value) => toOptionalText(value?._content ?? value);

/**
 * Converts a photo's permission `flags`; undefined if one is missing. `isfriend` and `isfamily` apply only to
 * a photo that is not public.
 * @param {any} flags
 * @returns {Access | undefined}
 */
function parseAccess({ ispublic, isfriend, isfamily, permcomment }) {
  if (![ispublic, isfriend, isfamily].every((flag) => /^[01]$/.test(flag))) return undefined;
  const groups = filterPresent([isSet(isfriend) && "group:friend", isSet(isfamily) && "group:family"]);
  const commenters = COMMENTERS[permcomment];
  return {
    view: createViewAccess(isSet(ispublic) ? ["public"] : groups),
    ...(commenters && { comment: createViewAccess(commenters) }),
  };
}

/**
 * Returns the friends in `contacts`, and their membership of the two groups.
 * @param {unknown} contacts
 * @returns {PageObservation[]}
 */
function parseContacts(contacts) {
  const rows = requireArray(contacts, "contacts.contact");
  const friends = rows.map(({ nsid, realname, username, path_alias }) => ({
    id: requireId(nsid, "contact's nsid"),
    aliases: toOptionalText(path_alias) ? [`alias:${path_alias.toLowerCase()}`] : [],
    name: getContent(realname) ?? getContent(username),
  }));
  const groups = Object.entries(GROUPS).map(([id, name]) => {
    /** @param {string} flag */
    const getIdsWithFlag = (flag) => rows.filter((row) => String(row[id]) === flag).map(({ nsid }) => nsid);
    return { id, name, members: getIdsWithFlag("1"), removed: getIdsWithFlag("0") };
  });
  return [{ friends, groups }];
}

/**
 * Parses a full photo record or a list entry. Returns no photo unless the user owns it.
 * @param {any} photo
 * @param {AdapterContext} context
 * @returns {Photo[]}
 */
function parseOwnPhoto(photo, context) {
  const { id, owner, title, description, tags, visibility, permissions } = photo;
  if (requireId(owner?.nsid ?? owner, "photo's owner") !== context.user) return [];
  return [
    {
      id: requireId(id, "photo's id"),
      tags: tags?.tag
        ? filterPresent(requireArray(tags.tag, "tags.tag").map(({ raw }) => toOptionalText(raw)))
        : toOptionalText(tags)?.split(" "),
      text: filterPresent([getContent(title), getContent(description)]).join("\n") || undefined,
      access: parseAccess({ ...photo, ...visibility, ...permissions }),
      url: `${location.origin}/photos/${context.user}/${id}`,
    },
  ];
}

/** @type {import("./adapter.js").Adapter} */
export const flickr = {
  name: "flickr",
  title: "Flickr",
  capabilities: {
    operations: ["view", "comment"],
    allow: ["public", "group"],
    deny: [],
    friends_name: "People you follow",
  },
  requests: /\/\/api\.flickr\.com\/services\/rest/,

  matchesPage: () => location.hostname === "www.flickr.com",

  // Only requests identify the signed-in user.
  getUserId(exchange, previousUserId) {
    const viewerId = exchange && getRequestParameters(exchange).get("viewerNSID");
    return typeof viewerId === "string" ? viewerId || undefined : previousUserId;
  },

  parseResponse(exchange, context) {
    const parameters = getRequestParameters(exchange);
    const method = parameters
      .get("method")
      ?.match(/^flickr\.(contacts\.getList|people\.getPhotos|photos\.(getInfo|[gs]etPerms))$/)?.[1];
    const response = method && exchange.status === 200 && JSON.parse(exchange.responseBody);
    if (!response || requireValue(response.stat, "stat") !== "ok") return [];
    switch (method) {
      case "contacts.getList":
        return parseContacts(response.contacts?.contact);
      case "people.getPhotos":
        return [
          {
            photos: requireArray(response.photos?.photo, "photos.photo").flatMap((photo) =>
              parseOwnPhoto(photo, context),
            ),
          },
        ];
      case "photos.getInfo":
        return [{ photos: parseOwnPhoto(requireValue(response.photo, "photo"), context) }];
      // getPerms and setPerms succeed only for the user's own photos.
      case "photos.getPerms":
        return [
          {
            photos: [{ id: requireId(response.perms?.id, "perms.id"), access: parseAccess(response.perms) }],
          },
        ];
      default: {
        const [ispublic, isfriend, isfamily, permcomment] = [
          "is_public",
          "is_friend",
          "is_family",
          "perm_comment",
        ].map((name) => parameters.get(name));
        const access = parseAccess({ ispublic, isfriend, isfamily, permcomment });
        return [{ photos: [{ id: requireValue(parameters.get("photo_id"), "photo_id"), access }] }];
      }
    }
  },
};
