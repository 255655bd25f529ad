// The audit pages: over-exposed photos and misfiled friends.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage, getPluralMessage, setChildren } from "../../shared/dom.js";
import { formatInlineName, formatInlineNames } from "../../shared/format.js";
import { showToast } from "../parts/feedback.js";
import { createDismissButton, createFindingList } from "../parts/findings.js";
import { createFixRunStatus } from "../parts/fix-run.js";
import { createImageStatus } from "../parts/image-status.js";
import {
  createBidiText,
  createBox,
  createButton,
  createCard,
  createEmptyState,
  createLink,
  createList,
  createMutedText,
} from "../parts/layout.js";
import { createPagedList } from "../parts/loading.js";
import { createPartialFetcher, createPartialNotice } from "../parts/partial-results.js";
import { ThumbnailLoader } from "../parts/thumbnails.js";

/** @import { MisfiledFriend, GroupAssignment } from "schema" */
/** @import { View } from "../pages.js" */
/** @import { PagedList } from "../parts/loading.js" */

/**
 * Renders the photos of `view.account` whose audience is probably too wide.
 * @param {View} view
 */
export async function renderPhotoAudit(view) {
  const thumbnails = new ThumbnailLoader(view.account, view.signal);
  const list = createFindingList(view, thumbnails);
  setChildren(
    view.root,
    createImageStatus(view, thumbnails, list.refresh),
    createFixRunStatus(view, list.refresh),
    list.element,
  );
  await list.refresh();
}

/**
 * Renders the friends of `view.account` who fit another group better than their own.
 * @param {View} view
 */
export async function renderFriendAudit({ root, account, signal }) {
  /** @param {MisfiledFriend} friend */
  const createFriendRow = ({ id, name, current, better }) => {
    /** @param {Omit<GroupAssignment, "friend">} assignment */
    const planAssignment = (assignment) =>
      callDaemon("/v1/plans/change", { account, placements: [{ friend: id, ...assignment }] }).then(
        list.refresh,
      );
    /** @param {string[]} leave */
    const moveFriend = async (leave) => {
      await planAssignment({ join: [better.id], leave });
      showToast(getMessage("plannedInto", formatInlineName(name), formatInlineName(better.name)), {
        undo: () => planAssignment({}),
      });
    };
    const currentNames = formatInlineNames(current.map((group) => group.name));
    return createElement(
      "li",
      {},
      createBox(
        "stack tight grow",
        createElement("h3", {}, createBidiText(name)),
        createElement("p", {}, getMessage("looksLike", currentNames, formatInlineName(better.name))),
        createMutedText(createBidiText(better.reasons.join(" · "))),
      ),
      createBox(
        "line",
        createButton(getMessage("moveThem"), () => moveFriend(current.map((group) => group.id)), "move"),
        createDismissButton({ account, friend: id }, list.refresh),
      ),
    );
  };
  const fetchMisfiled = createPartialFetcher("/v1/groups/misfiled", signal, () => list.refresh());
  /** @type {PagedList} */
  const list = createPagedList(
    () => fetchMisfiled({ account, limit: 100, wait: false }),
    ({ friends, ready, checked, total }) => [
      !ready && createPartialNotice(getMessage("misfiledPartial", checked ?? 0, total ?? 0)),
      friends.length
        ? createCard(
            getPluralMessage("misfiledFound", friends.length),
            createList(...friends.map(createFriendRow)),
          )
        : ready && createEmptyState("misfiledDone"),
      createMutedText(createLink("#data/friends/fine", getMessage("listFineFriends"))),
    ],
  );
  setChildren(root, list.element);
  await list.refresh();
}
