// The account that Misskey's web client keeps in local storage, and requests with its token.

import { ApplyError } from "../adapter.js";
import { memoizeLast } from "../memoize.js";
import { sendSiteRequest } from "../write.js";

/** @import { AdapterContext } from "../adapter.js" */

/**
 * @typedef {object} OwnAccount
 * @property {string} id
 * @property {string} username
 * @property {string} token
 * @property {boolean} [isLocked] Whether followers need approval.
 * @property {{mentionLimit?: number, rateLimitFactor?: number}} [policies] The limits of the account's roles.
 */

/** The largest `limit` that the API accepts. */
export const PAGE_SIZE = 100;

const parseAccount = memoizeLast(
  (/** @type {string | null} */ json) => /** @type {OwnAccount | null} */ (JSON.parse(json ?? "null")),
);

/** Returns the signed-in user's account, if any. */
export const getOwnAccount = () => parseAccount(localStorage.getItem("account")) ?? undefined;

/**
 * Returns the account of `context.user`. Throws `ApplyError` if another tab has since switched accounts.
 * @param {AdapterContext} context
 */
export function requireOwnAccount({ user }) {
  const account = getOwnAccount();
  if (account?.username.toLowerCase() !== user) throw new ApplyError("siteSessionEnded");
  return account;
}

/**
 * Returns the request that calls `endpoint` with `parameters`, as the user of `context`.
 * @param {string} endpoint
 * @param {object} parameters
 * @param {AdapterContext} context
 */
export const createApiRequest = (endpoint, parameters, context) => ({
  url: `/api/${endpoint}`,
  json: { ...parameters, i: requireOwnAccount(context).token },
});

/**
 * Sends the request of `createApiRequest`, and returns the parsed response, or null for status 204.
 * @param {string} endpoint
 * @param {object} parameters
 * @param {AdapterContext} context
 * @returns {Promise<any>}
 */
export async function callApi(endpoint, parameters, context) {
  const { url, json } = createApiRequest(endpoint, parameters, context);
  const response = await sendSiteRequest(url, { json });
  return response.status === 204 ? null : response.json();
}
