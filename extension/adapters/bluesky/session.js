// The Bluesky session, which the app keeps in localStorage with the tokens of all the user's accounts.

import { memoizeLast } from "../memoize.js";
import { requireArray, requireValue } from "../read.js";
import { fetchFromSite, requireSuccess, sendSiteRequest } from "../write.js";

/** The largest `limit` that paged queries take. */
export const PAGE_SIZE = 100;

/** Returns the app's stored state as JSON text. */
const readStorage = () => localStorage.getItem("BSKY_STORAGE") ?? "{}";

/** @type {(storageJson: string) => string | undefined} */
const parseCurrentDid = memoizeLast((storageJson) => JSON.parse(storageJson).session?.currentAccount?.did);

/** Returns the DID of the signed-in user, if any. */
export const getUserId = () => parseCurrentDid(readStorage());

/**
 * Returns the URL and headers of a call to `method` on the server of the account `user`. Only the app renews the
 * token.
 * @param {string} user
 * @param {string} method
 * @param {Record<string, any>} [parameters] The query. Undefined values are left out.
 */
export function createXrpcRequest(user, method, parameters = {}) {
  const { accounts } = JSON.parse(readStorage()).session;
  const account = requireValue(
    accounts.find((/** @type {any} */ candidate) => candidate.did === user),
    "the user's session",
  );
  const url = new URL(`/xrpc/${method}`, account.pdsUrl ?? account.service);
  url.search = String(
    new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== undefined)),
  );
  return { url: url.href, headers: { Authorization: `Bearer ${account.accessJwt}` } };
}

/**
 * Posts `json` to the procedure `method` as `user`, and returns the parsed response.
 * @param {string} user
 * @param {string} method
 * @param {object} json
 */
export async function callXrpc(user, method, json) {
  const { url, headers } = createXrpcRequest(user, method);
  return (await sendSiteRequest(url, { json, headers })).json();
}

/**
 * Returns the arrays `itemsKey` of all pages of the query `method`, concatenated.
 * @param {string} user
 * @param {string} method
 * @param {Record<string, string>} parameters
 * @param {string} itemsKey
 */
export async function fetchAllPages(user, method, parameters, itemsKey) {
  const items = [];
  let cursor;
  do {
    const { url, headers } = createXrpcRequest(user, method, { ...parameters, limit: PAGE_SIZE, cursor });
    const response = await (await sendSiteRequest(url, { headers })).json();
    items.push(...requireArray(response[itemsKey], itemsKey));
    cursor = response.cursor;
  } while (cursor);
  return items;
}

/**
 * Returns the record `rkey` of `collection` in the repository of `user`, or undefined if there is none.
 * @param {string} user
 * @param {string} collection
 * @param {string} rkey
 * @returns {Promise<{cid: string, value: any} | undefined>}
 */
export async function fetchRecord(user, collection, rkey) {
  const { url, headers } = createXrpcRequest(user, "com.atproto.repo.getRecord", {
    repo: user,
    collection,
    rkey,
  });
  const response = await fetchFromSite(url, { headers });
  if (response.status === 400 && (await response.json()).error === "RecordNotFound") return undefined;
  requireSuccess(response.status);
  return response.json();
}
