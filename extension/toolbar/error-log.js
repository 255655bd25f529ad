// The error log, as a collapsed list with a link that saves it.

import { createElement, getElement, getMessage, setChildren } from "../shared/dom.js";
import { formatTime } from "../shared/format.js";
import { sendMessage } from "../shared/messaging.js";
import { createReportLink } from "./report.js";

/** @param {import("../background/error-log.js").LogEntry} entry */
function createLogItem({ operation, name, code, location, count, lastTime }) {
  const parts = [formatTime(lastTime), operation, name, code, location, `×${count}`];
  return createElement("li", {}, parts.filter(Boolean).join(" "));
}

/** Shows the logged errors, most recent first. The section stays hidden if there are none. */
export async function showErrorLog() {
  const errors = (await sendMessage("getErrorLog")).toReversed();
  const details = createElement(
    "details",
    { className: "quiet" },
    createElement("summary", {}, getMessage("errorLog", errors.length)),
    createElement("p", {}, getMessage("errorLogAbout")),
    createElement("ul", {}, ...errors.map(createLogItem)),
    createReportLink("errors", getMessage("saveErrorLog"), { errors }),
  );
  setChildren(getElement("error-log"), details).hidden = !errors.length;
}
