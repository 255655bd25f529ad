// What an account's site can do, whether or not a tab of it is open.

import { ADAPTERS } from "../../adapters/registry.js";

/**
 * Returns the adapter of the site of `account`, or undefined if it has none.
 * @param {import("schema").StatusResponse} status
 * @param {string} account
 */
export function findAdapter(status, account) {
  const site = status.accounts.find((entry) => entry.account === account)?.site;
  return ADAPTERS.find(({ name }) => name === site);
}
