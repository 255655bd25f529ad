// The initial state that Mastodon's server embeds for its web client. Its token is sent to the site only.

import { memoizeLast } from "../memoize.js";
import { requireElement, requireValue } from "../read.js";

/** @typedef {{id: string, username: string, locked?: boolean}} OwnAccount */
/**
 * @typedef {object} InitialState
 * @property {{me?: string, domain: string, access_token: string, version?: string}} meta
 * @property {Record<string, OwnAccount>} accounts
 */

/** Returns the embedded state. It is parsed once, since signing in or out loads a new document. */
export const getInitialState = memoizeLast(
  () => /** @type {InitialState} */ (JSON.parse(requireElement("#initial-state").textContent ?? "")),
);

/**
 * Returns the signed-in user's account, if any.
 * @returns {OwnAccount | undefined}
 */
export function getOwnAccount() {
  const { meta, accounts } = getInitialState();
  return meta.me ? requireValue(accounts[meta.me], "the user's account") : undefined;
}

/**
 * Returns `acct` as a lower-case user@domain. The API omits the domain of local accounts.
 * @param {string} acct
 */
export const toAddress = (acct) =>
  (acct.includes("@")
    ? acct
    : `${acct}@${requireValue(getInitialState().meta.domain, "meta.domain")}`
  ).toLowerCase();

/** Returns the headers that authenticate an API request as the signed-in user. */
export const getAuthorizationHeaders = () => ({
  Authorization: `Bearer ${getInitialState().meta.access_token}`,
});
