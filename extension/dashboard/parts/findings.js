// The audit's findings about photos, with the controls that fix or dismiss them.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage, getPluralMessage } from "../../shared/dom.js";
import { formatInlineName } from "../../shared/format.js";
import { showToast } from "./feedback.js";
import { startFixes } from "./fix-run.js";
import {
  createButton,
  createCard,
  createEmptyState,
  createLink,
  createList,
  createMutedText,
  createWarning,
} from "./layout.js";
import { createPagedList } from "./loading.js";
import { createPartialFetcher, createPartialNotice } from "./partial-results.js";
import { createAnalysisWatcher } from "./pending-analysis.js";
import { createPhotoRow, getPhotoTitle } from "./records.js";
import { Selection } from "./selection.js";
import { findAdapter } from "./sites.js";

/** @import { AuditFinding, DismissFindingRequest } from "schema" */
/** @import { FixTask } from "../../background/fixes.js" */
/** @import { View } from "../pages.js" */
/** @import { PagedList } from "./loading.js" */
/** @import { ThumbnailLoader } from "./thumbnails.js" */

/** The probability from which a finding gets the "likely mistake" badge and starts checked. Chosen by judgement. */
const LIKELY_MISTAKE_THRESHOLD = 0.9;

/**
 * Returns a button that dismisses the finding in `request`, with undo, and then calls `refresh`.
 * @param {DismissFindingRequest} request
 * @param {() => Promise<void>} refresh
 */
export function createDismissButton(request, refresh) {
  /** @param {boolean} fine */
  const setDismissed = (fine) => callDaemon("/v1/audit/fine", { ...request, fine }).then(refresh);
  return createButton(
    getMessage("thisIsFine"),
    async () => {
      await setDismissed(true);
      showToast(getMessage("notedFine"), { undo: () => setDismissed(false) });
    },
    "fine",
  );
}

/**
 * Returns the card for an audit without findings.
 * @param {number} checkedCount The number of audited photos.
 */
const createNoFindingsState = (checkedCount) =>
  checkedCount
    ? createEmptyState("auditDone")
    : createEmptyState(
        "noPhotos",
        location.hash !== "#checkup" && createLink("#checkup", getMessage("goToCheckup"), "button"),
      );

/**
 * Returns the list of the photos of `view.account` whose audience is probably too wide.
 * @param {View} view
 * @param {ThumbnailLoader} thumbnails
 * @returns {PagedList}
 */
export function createFindingList({ account, status, signal }, thumbnails) {
  const canFix = Boolean(findAdapter(status, account)?.updatePhotoAudience);
  /** @type {Selection<FixTask>} */
  const selection = new Selection("fixTicked", (event, tasks) => startFixes(event, account, tasks));

  /** @param {AuditFinding} finding */
  const createFindingRow = ({ photo, chance: probability, breaks_rule, is_unusual, reason, fix }) => {
    const badgeKey = breaks_rule ? "breaksRule" : probability >= LIKELY_MISTAKE_THRESHOLD && "likelyMistake";
    /** @type {FixTask | undefined} */
    const task = canFix && fix ? { type: "narrow", photo: photo.id, rule: fix.rule } : undefined;
    const row = createPhotoRow(
      photo,
      thumbnails.createThumbnail(photo.id),
      badgeKey && createElement("span", { className: "badge flag" }, getMessage(badgeKey)),
      reason,
      task && createButton(getMessage("fix"), (event) => startFixes(event, account, [task]), "fix"),
      createDismissButton({ account, photo: photo.id }, list.refresh),
    );
    const suggestionKey = fix?.operation === "view" ? "fixSuggested" : "fixSuggestedReplies";
    row
      .querySelector(".reason")
      ?.after(
        ...(fix
          ? [
              createElement(
                "p",
                { className: "suggestion" },
                getMessage(suggestionKey, formatInlineName(fix.label)),
              ),
            ]
          : []),
        ...(task ? [] : [createMutedText(getMessage("audienceFixedOnSite"))]),
      );
    const isConfident = !is_unusual || probability >= LIKELY_MISTAKE_THRESHOLD;
    if (task) row.prepend(selection.createCheckbox(photo.id, task, getPhotoTitle(photo), isConfident));
    return row;
  };
  const fetchAudit = createPartialFetcher("/v1/audit", signal, () => list.refresh());
  const checkAnalysis = createAnalysisWatcher(account, signal, () => list.refresh());
  /** @type {PagedList} */
  const list = createPagedList(
    async (limit) => ({
      isPending: await checkAnalysis(),
      ...(await fetchAudit({ account, limit, suggest: true })),
    }),
    (
      { findings, found: findingCount, checked: checkedCount, fine, coverage, ready, isPending },
      createMoreButton,
    ) => {
      selection.clearRows();
      const rows = findings.map(createFindingRow);
      return [
        !ready && createPartialNotice(getMessage("auditPartial")),
        ready && isPending && createWarning(getMessage("auditPartial")),
        findingCount
          ? createCard(
              getPluralMessage("auditFound", findingCount, checkedCount),
              createMutedText(getMessage(canFix ? "auditHowToFix" : "auditHow")),
              selection.createControls(),
              createList(...rows),
              createMoreButton(findingCount),
            )
          : ready && !isPending && createNoFindingsState(checkedCount),
        coverage && checkedCount > 0 && createMutedText(coverage),
        fine > 0 && createMutedText(createLink("#data/photos/fine", getPluralMessage("calledFine", fine))),
      ];
    },
  );
  list.element.id = "findings";
  return list;
}
