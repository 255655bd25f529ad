// Parses Mastodon's account objects, and finds them in the responses that the page has loaded.

import { cacheProfiles, getCachedProfile } from "../profile-cache.js";
import {
  findObjectsWithKey,
  requireId,
  requireValue,
  toAttributes,
  toOptionalText,
  unescapeHtml,
} from "../read.js";
import { toAddress } from "./initial-state.js";

/** @import { MastodonContext } from "./state.js" */

/** How many unparsed responses are kept. Chosen by judgement. */
const MAX_DEFERRED_RESPONSES = 40;

/**
 * Returns the plain text of a biography or a post, or undefined if it is blank.
 * @param {unknown} html
 */
export const toPlainText = (html) =>
  unescapeHtml((toOptionalText(html) ?? "").replaceAll(/<br|<\/p>/g, " $&").replaceAll(/<[^<>]*>/g, ""));

/**
 * Returns the values of a profile's free-form `fields` by label.
 * @param {{name?: unknown, value?: unknown}[]} fields
 */
const parseProfileFields = (fields) =>
  Object.fromEntries(
    Array.from(
      Map.groupBy(fields, ({ name }) => toOptionalText(name) ?? ""),
      ([label, entries]) => [label, label ? entries.map(({ value }) => toPlainText(value)) : []],
    ),
  );

/**
 * Converts an `account` object of the API to a friend.
 * @param {any} account
 * @returns {import("schema").Friend}
 */
export function parseAccount(account) {
  const id = toAddress(requireValue(toOptionalText(account.acct), "account's acct"));
  return {
    id,
    aliases: [`id:${requireId(account.id, "account's id")}`],
    name: toOptionalText(account.display_name),
    attributes: toAttributes({
      ...parseProfileFields(account.fields ?? []),
      // A profile's owner chooses the labels, so these two are never taken from a field.
      relation: [],
      server: [id.split("@")[1]],
    }),
    bio: toPlainText(account.note),
    url: toOptionalText(account.url),
  };
}

/**
 * Returns the accounts that some of `accounts` have moved to, as friends with `moved_from`.
 * @param {any[]} accounts
 * @returns {import("schema").Friend[]}
 */
export const parseMoveTargets = (accounts) =>
  accounts.flatMap(({ acct, moved }) =>
    moved ? { ...parseAccount(moved), moved_from: toAddress(acct) } : [],
  );

/**
 * Caches the accounts that some of `accounts` have moved to, so that a later follow has `moved_from`. Returns
 * the observation that updates those who are friends already.
 * @param {any[]} accounts
 * @param {MastodonContext} context
 * @returns {import("../adapter.js").PageObservation[]}
 */
export function reportMoves(accounts, context) {
  const friends = cacheProfiles(context, parseMoveTargets(accounts));
  return friends.length ? [{ friends, known_only: true }] : [];
}

/**
 * Keeps `responseBody` unparsed for `resolveAccount`, and returns no observations. The client never reloads
 * an account from a timeline or notification, and a follow has only its id; parsing every such response would
 * slow the page.
 * @param {string} responseBody
 * @param {MastodonContext} context
 */
export function deferResponse(responseBody, context) {
  if (responseBody.includes('"acct"'))
    context.documentState.deferredResponses = [
      responseBody,
      ...(context.documentState.deferredResponses ?? []),
    ].slice(0, MAX_DEFERRED_RESPONSES);
  return [];
}

/**
 * Returns the profile with the numeric `accountId` from the cache or the deferred responses, or else only its
 * alias.
 * @param {unknown} accountId
 * @param {MastodonContext} context
 */
export function resolveAccount(accountId, context) {
  const id = `id:${requireId(accountId, "account's id")}`;
  for (const responseBody of context.documentState.deferredResponses ?? []) {
    if (getCachedProfile(context, id)?.aliases) break;
    if (!responseBody.includes(`"${accountId}"`)) continue;
    const matchingAccount = findObjectsWithKey(JSON.parse(responseBody), "display_name").find(
      (account) => account.id === accountId,
    );
    if (matchingAccount) cacheProfiles(context, [parseAccount(matchingAccount)]);
  }
  return getCachedProfile(context, id) ?? { id };
}
