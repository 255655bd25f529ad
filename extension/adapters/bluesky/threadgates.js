// Reads and writes "threadgates", the records that say who may reply to a post.

import { ApplyError } from "../adapter.js";
import { createViewAccess, filterPresent, requireArray, requireId } from "../read.js";
import { callXrpc } from "./session.js";

/** @import { Rule } from "schema" */

export const THREADGATE_COLLECTION = "app.bsky.feed.threadgate";

/** The most rules that a threadgate takes, from its lexicon. */
const MAX_RULE_COUNT = 5;

/**
 * Returns who may reply under the threadgate record `gate`. Undefined (unknown) for an unrecognized rule and for
 * "my followers", since anyone may follow.
 * @param {any} gate Undefined if the post has none.
 * @param {string[] | undefined} mentionedIds The people whom the post mentions, if known.
 * @returns {Rule | undefined}
 */
export function parseReplyRule(gate, mentionedIds) {
  if (!gate?.allow) return createViewAccess(["public"]);
  const subjects = requireArray(gate.allow, "threadgate's allow").map(({ $type, list }) => {
    if ($type === `${THREADGATE_COLLECTION}#followingRule`) return ["friends"];
    if ($type === `${THREADGATE_COLLECTION}#listRule`) return [`group:${requireId(list, "rule's list")}`];
    return $type === `${THREADGATE_COLLECTION}#mentionRule`
      ? mentionedIds?.map((did) => `person:${did}`)
      : undefined;
  });
  return subjects.includes(undefined) ? undefined : createViewAccess(filterPresent(subjects).flat());
}

/**
 * Returns a threadgate's `allow` for `rule`: undefined for everybody. Throws `ApplyError` if there is none.
 * People can only be allowed as all of `mentionedIds` together.
 * @param {Rule} rule
 * @param {string[]} mentionedIds
 */
export function buildGateRules({ allow = [], deny = [] }, mentionedIds) {
  if (deny.length && allow.length) throw new ApplyError("notOffered");
  if (allow.includes("public")) return undefined;
  const people = new Set(allow.filter((subject) => subject.startsWith("person:")));
  if (people.size && people.symmetricDifference(new Set(mentionedIds.map((did) => `person:${did}`))).size)
    throw new ApplyError("notOffered");
  const [firstPerson] = people;
  const rules = allow
    .filter((subject) => !people.has(subject) || subject === firstPerson)
    .map((subject) => {
      if (subject === "friends") return { $type: `${THREADGATE_COLLECTION}#followingRule` };
      if (subject === firstPerson) return { $type: `${THREADGATE_COLLECTION}#mentionRule` };
      if (!subject.startsWith("group:at://")) throw new ApplyError("notOffered");
      return { $type: `${THREADGATE_COLLECTION}#listRule`, list: subject.slice("group:".length) };
    });
  if (rules.length > MAX_RULE_COUNT) throw new ApplyError("notOffered");
  return rules;
}

/**
 * Sets `allow` in the threadgate of the post `postUri`, and keeps its hidden replies. A threadgate that would
 * say nothing is deleted. The server rejects the write if the record has changed since `gate` was read.
 * @param {string} postUri
 * @param {{cid: string, value: any} | undefined} gate The present record.
 * @param {object[] | undefined} allow
 */
export async function writeThreadgate(postUri, gate, allow) {
  if (JSON.stringify(allow) === JSON.stringify(gate?.value.allow)) return;
  const [, , repo, , rkey] = postUri.split("/");
  const target = { repo, collection: THREADGATE_COLLECTION, rkey, swapRecord: gate?.cid ?? null };
  if (!allow && !gate?.value.hiddenReplies?.length) {
    await callXrpc(repo, "com.atproto.repo.deleteRecord", target);
    return;
  }
  const newFields = { $type: THREADGATE_COLLECTION, post: postUri, createdAt: new Date().toISOString() };
  const record = { ...newFields, ...gate?.value, allow };
  await callXrpc(repo, "com.atproto.repo.putRecord", { ...target, record });
}
