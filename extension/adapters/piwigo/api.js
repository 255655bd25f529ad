// Calls Piwigo's web service.

import { ApplyError } from "../adapter.js";
import { requireValue } from "../read.js";
import { sendSiteRequest } from "../write.js";

/** The `per_page` of requests for users and groups, which is Piwigo's default maximum. */
export const PAGE_SIZE = 1000;

/**
 * Returns the URL of `pwg.<method>` with the query `parameters`, relative to an administration page.
 * @param {string} method
 * @param {Record<string, any>} [parameters]
 */
export const getApiUrl = (method, parameters = {}) =>
  `ws.php?${new URLSearchParams({ format: "json", method: `pwg.${method}`, ...parameters })}`;

/**
 * Returns the result in the response body `text`. Throws `UnexpectedMarkupError` if the call failed.
 * @param {string} text
 */
export const parseApiResult = (text) => requireValue(JSON.parse(text).result, "result");

/**
 * Calls `pwg.<method>` with `fields` and returns its result. Throws `ApplyError` if it fails.
 * @param {string} method
 * @param {Record<string, string>} [fields]
 * @param {string} [rejectionKey] The message key for status 404.
 */
export async function callApi(method, fields = {}, rejectionKey) {
  const body = new URLSearchParams(fields);
  const response = await sendSiteRequest(getApiUrl(method), { method: "POST", body, rejectionKey });
  const { stat, result } = await response.json();
  if (stat !== "ok") throw new ApplyError("siteRefused");
  return result;
}
