// Converts Misskey's user objects and mentions. A person's id is their address, with the alias `id:<user id>`.

import {
  describeRelation,
  requireArray,
  requireId,
  requireValue,
  toAttributes,
  toOptionalText,
} from "../read.js";

/** @import { Friend } from "schema" */

const MENTION_PATTERN = /(?<![A-Za-z\d/=])@(\w(?:[\w.-]*\w)?)(?:@([\w.-]*\w))?/g;

/**
 * Returns the lower-case user@host. The API omits the `host` of a local user.
 * @param {string} username
 * @param {string | null} [host]
 */
export const toAddress = (username, host) => `${username}@${host ?? location.host}`.toLowerCase();

/**
 * Returns whether `address` is on this server.
 * @param {string} address
 */
export const isLocalAddress = (address) => address.endsWith(`@${location.host}`);

/**
 * Returns the alias of the user with the API's `userId`.
 * @param {unknown} userId
 */
export const toAlias = (userId) => `id:${requireId(userId, "user's id")}`;

/**
 * Returns the distinct addresses that `text` mentions.
 * @param {string} text
 */
export const extractMentions = (text) => [
  ...new Set(Array.from(text.matchAll(MENTION_PATTERN), ([, username, host]) => toAddress(username, host))),
];

/**
 * Converts a `user` object to a friend. Only a detailed one has the profile and the relation to the user.
 * @param {any} user
 * @returns {Friend}
 */
export function parseUser(user) {
  const username = requireValue(toOptionalText(user?.username), "user's username");
  const id = toAddress(username, user.host);
  const fields = requireArray(user.fields ?? [], "user's fields").filter(({ name }) => toOptionalText(name));
  const fieldValues = Array.from(
    Map.groupBy(fields, ({ name }) => name.trim()),
    ([name, entries]) => [name, entries.map(({ value }) => toOptionalText(value))],
  );
  const hasRelation = typeof user.isFollowed === "boolean";
  return {
    id,
    aliases: [toAlias(user.id)],
    name: toOptionalText(user.name),
    attributes: {
      ...toAttributes({
        ...Object.fromEntries(fieldValues),
        ...(user.location && { city: [toOptionalText(user.location)] }),
        ...(user.birthday && { birthday: [toOptionalText(user.birthday)] }),
        server: [id.split("@")[1]],
      }),
      ...(hasRelation && { relation: describeRelation(user.isFollowing, user.isFollowed) }),
    },
    follower: hasRelation ? user.isFollowed : undefined,
    bio: toOptionalText(user.description),
    url: user.host ? toOptionalText(user.url) : `${location.origin}/@${username}`,
  };
}

/**
 * Returns whether the detailed `user` follows, or is followed by, the signed-in user.
 * @param {any} user
 */
export const isContact = (user) => Boolean(user.isFollowing || user.isFollowed);

/**
 * Returns the user objects in the `rows` of a response of `endpoint`.
 * @param {string} endpoint `users/following` or `users/followers`.
 * @param {unknown} rows
 * @returns {any[]}
 */
export const getFollowUsers = (endpoint, rows) =>
  requireArray(rows, "follows").map((row) =>
    requireValue(endpoint === "users/followers" ? row.follower : row.followee, "follow's user"),
  );
