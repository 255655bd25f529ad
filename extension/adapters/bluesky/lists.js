// Changes the user's lists in their repository, which unlike the app's views never lags behind a write.

import { requireId, toOptionalText } from "../read.js";
import { findOrCreateGroup } from "../write.js";
import { callXrpc, fetchAllPages } from "./session.js";

/** @import { GroupUpdate, PageObservation } from "../adapter.js" */
/** @import { BlueskyContext } from "./state.js" */

/**
 * Only these lists are groups. Subscribers of the other kind, a moderation list, mute or block its members.
 */
export const CURATION_LIST_PURPOSE = "app.bsky.graph.defs#curatelist";
export const LIST_COLLECTION = "app.bsky.graph.list";
export const LIST_ITEM_COLLECTION = "app.bsky.graph.listitem";

/**
 * Returns all records of `collection` in the repository of `user`.
 * @param {string} user
 * @param {string} collection
 */
const fetchRecords = (user, collection) =>
  fetchAllPages(user, "com.atproto.repo.listRecords", { repo: user, collection }, "records");

/**
 * Adds a record with `fields` to `collection` in the repository of `user`, and returns its URI.
 * @param {string} user
 * @param {string} collection
 * @param {object} fields
 */
async function createRecord(user, collection, fields) {
  const record = { $type: collection, ...fields, createdAt: new Date().toISOString() };
  const { uri } = await callXrpc(user, "com.atproto.repo.createRecord", { repo: user, collection, record });
  return requireId(uri, "record's uri");
}

/**
 * Applies `update` to a curation list, and returns its members afterwards.
 * @param {GroupUpdate} update
 * @param {BlueskyContext} context
 * @returns {Promise<PageObservation[]>}
 */
export async function updateGroupMembers({ group, join, leave }, { user }) {
  const lists = (await fetchRecords(user, LIST_COLLECTION))
    .filter(({ value }) => value.purpose === CURATION_LIST_PURPOSE)
    .map(({ uri, value }) => ({ id: requireId(uri, "list's uri"), name: toOptionalText(value.name) }));
  const list = await findOrCreateGroup(group, lists, async (name) => ({
    id: await createRecord(user, LIST_COLLECTION, { purpose: CURATION_LIST_PURPOSE, name }),
    name,
  }));
  // The server accepts duplicates, so one person can have several items.
  const itemsByMember = Map.groupBy(
    (await fetchRecords(user, LIST_ITEM_COLLECTION)).filter(({ value }) => value.list === list.id),
    ({ value }) => requireId(value.subject, "item's subject"),
  );
  const members = new Set(itemsByMember.keys());
  for (const { id } of leave) {
    for (const { uri } of itemsByMember.get(id) ?? []) {
      const target = { repo: user, collection: LIST_ITEM_COLLECTION, rkey: uri.split("/").at(-1) };
      await callXrpc(user, "com.atproto.repo.deleteRecord", target);
    }
    members.delete(id);
  }
  for (const { id } of join) {
    if (!members.has(id)) await createRecord(user, LIST_ITEM_COLLECTION, { subject: id, list: list.id });
    members.add(id);
  }
  return [{ groups: [{ ...list, members: [...members], complete: true }] }];
}
