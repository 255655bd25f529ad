// The account select of the toolbar and of the window for checking a photo.

import { callDaemon } from "../shared/daemon.js";
import { createElement, getElement, setChildren } from "../shared/dom.js";
import { logError } from "../shared/error-log.js";

export const accountSelect = /** @type {HTMLSelectElement} */ (getElement("account"));

/**
 * Lists the stored accounts in the select, which stays hidden if there are none.
 * @param {unknown} [preferredId] Is selected if it is stored. Otherwise the account with the most records is,
 *   and an address book only if there is no other.
 * @returns {Promise<string[] | undefined>} The accounts' ids. Undefined if the daemon is unreachable.
 */
export async function showAccountSelect(preferredId) {
  const status = await callDaemon("/v1/status", {}).catch((error) => logError("getStatus", error));
  if (!status) return undefined;
  /** @param {(typeof status.accounts)[number]} summary */
  const getRank = ({ account, site, friends, photos }) =>
    account === preferredId ? Number.MAX_SAFE_INTEGER : site === "contacts" ? 0 : friends + photos;
  const accountIds = status.accounts.map(({ account }) => account);
  setChildren(accountSelect, ...accountIds.map((id) => createElement("option", { value: id }, id)));
  accountSelect.value = status.accounts.toSorted((a, b) => getRank(b) - getRank(a))[0]?.account ?? "";
  getElement("whose").hidden = !accountIds.length;
  return accountIds;
}
