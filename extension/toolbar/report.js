// Diagnostic reports. They are saved as files, and sent nowhere.

import { createElement } from "../shared/dom.js";

/**
 * @param {string} id The link's id, and the end of the file name.
 * @param {string} label
 * @param {object} fields The report's content, to which the extension's version is added.
 * @returns {HTMLElement} A link that downloads the report as JSON.
 */
export function createReportLink(id, label, fields) {
  const report = JSON.stringify({ whosees: chrome.runtime.getManifest().version, ...fields }, null, 2);
  const href = `data:application/json,${encodeURIComponent(report)}`;
  return createElement("a", { id, href, download: `whosees-${id}.json` }, label);
}
