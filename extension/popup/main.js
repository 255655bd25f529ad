// The popup: requests a suggestion whenever the page changes, and forwards the user's decision.

import { createElement, getElement, setChildren, translatePage } from "../shared/dom.js";
import { logError } from "../shared/error-log.js";
import { sendPopupMessage } from "../shared/messaging.js";
import { sleep } from "../shared/timing.js";
import { createClickValidator } from "./click.js";
import { getCheckedValues, getInputs, renderPopup } from "./render.js";
import { logRequestError } from "./request-errors.js";
import {
  createState,
  getAudienceKey,
  getFreshPhotoResult,
  getPreselectedGroupIds,
  hasPassedCheck,
  isCoveredByDismissal,
  isFriendResult,
  isHolding,
  isJoined,
  isWidening,
} from "./state.js";
import { createVisibilityLines, getGroupInputId, NO_GROUP_INPUT_ID } from "./views.js";

/** @import { Decision } from "../background/handlers/popup.js" */
/** @import { Command, Outcome, PopupContext } from "../content/popup-controller.js" */
/** @import { SuggestionResult, FriendResult, PhotoResult, PopupState } from "./state.js" */

// The interval of heartbeats to the content script during a hold. Chosen by judgement, like the timeout below.
const HEARTBEAT_INTERVAL_MS = 1000;
// How long a click waits for a new suggestion. After that, the click has no later effect.
const REFRESH_TIMEOUT_MS = 2000;

const popupId = location.hash.slice(1);
const card = getElement("card");
const applyButton = /** @type {HTMLButtonElement} */ (getElement("apply"));
const isValidClick = createClickValidator(applyButton);
const state = createState();

/**
 * @param {Command} command
 * @param {Decision} [decision] Is recorded only if `command` succeeds.
 * @returns {Promise<Outcome>}
 */
async function sendCommand(command, decision) {
  try {
    const outcome = await sendPopupMessage("runCommand", { popupId, command, decision });
    if (decision && outcome.result === "done") state.decisionCounted = true;
    return outcome;
  } catch (error) {
    logRequestError("runCommand", error);
    return { result: "failed" };
  }
}

/** @param {Partial<PopupState>} [changes] */
function updateState(changes) {
  Object.assign(state, changes);
  renderPopup(state);
  showGroupViews();
}

/** Reads the page. This does not wait for the daemon. */
const refreshContext = () =>
  sendPopupMessage("getPopupContext", { popupId }).then(receiveContext, (error) =>
    logRequestError("getPopupContext", error),
  );

/** Requests a suggestion. One request runs at a time, and one more follows if the page changed during it. */
function refreshSuggestion() {
  state.requestQueued = true;
  state.pendingRequest ??= requestUntilFresh();
  return Promise.all([state.pendingRequest, refreshContext()]);
}

const refreshWithTimeout = () => Promise.race([refreshSuggestion(), sleep(REFRESH_TIMEOUT_MS)]);

async function requestUntilFresh() {
  while (state.requestQueued) {
    state.requestQueued = false;
    await sendPopupMessage("getSuggestion", { popupId }).then(receiveResult, handleSuggestionFailure);
  }
  state.pendingRequest = undefined;
}

/** @param {PopupContext} context */
function receiveContext(context) {
  const previous = state.context;
  if (previous && context.sequence < previous.sequence) return;
  // An audience that was chosen for another title, control or batch says nothing about this one.
  if (context.kind === "photo" && context.revision !== previous?.revision && !state.applying)
    state.selection.clear();
  if (context.kind === "photo" && context.phase !== "idle") endDismissal();
  updateState({ context });
}

/** Makes a dismissed popup return, as a new suggestion. */
function endDismissal() {
  if (state.dismissal) Object.assign(state, { dismissal: undefined, decisionCounted: false });
}

/** @param {SuggestionResult} result */
function receiveResult(result) {
  receiveContext(result.context);
  if (state.dismissal && !isFriendResult(result) && !isCoveredByDismissal(result, state.dismissal))
    endDismissal();
  if (isFriendResult(result) && card.hidden && !shouldShowGroups(result)) return;
  // An error is about the choices that were offered then.
  const hasNewChoices =
    !isFriendResult(result) &&
    String(getSuggestedValues(result)) !== String(getSuggestedValues(state.result));
  if (hasNewChoices && state.status?.isError) state.status = undefined;
  updateState({ result, suggestionFailed: false });

  const freshResult = getFreshPhotoResult(state);
  if (freshResult?.context.phase !== "checking" || freshResult.context.inspection === "pending") return;
  const { revision } = freshResult.context;
  sendCommand(
    hasPassedCheck(freshResult, state.approval) ? { name: "passCheck", revision } : { name: "failCheck" },
  );
  state.approval = undefined;
}

/**
 * Without the daemon the site works as it does without the extension, except that held files stay held.
 * @param {unknown} error
 */
async function handleSuggestionFailure(error) {
  logRequestError("getSuggestion", error);
  await sendCommand({ name: "setHoldEnabled", enabled: false });
  await refreshContext();
  const { context, result, applying, status } = state;
  // The result of a click stays readable, and so does a suggestion that is still right for the held files.
  const keepsResult =
    context?.kind === "friend" ? applying || status : isHolding(state) && getFreshPhotoResult(state);
  updateState({ suggestionFailed: true, result: keepsResult ? result : undefined });
  if (context?.kind === "photo" && context.phase === "checking") sendCommand({ name: "failCheck" });
}

/**
 * Whether the friend is in no group, or is missing from a recommended one.
 * @param {FriendResult} result
 */
function shouldShowGroups({ context: { current }, suggestion: { groups } }) {
  const isUnsorted = groups.length > 0 && !groups.some((group) => isJoined(group, current));
  return isUnsorted || groups.some((group) => group.recommended && !isJoined(group, current));
}

/** Shows what the friend could see in the checked groups. It is requested after the suggestion is rendered. */
async function showGroupViews() {
  const { result } = state;
  if (!result || !isFriendResult(result)) return;
  const { user, friend } = result.context;
  state.groupViews ??= sendPopupMessage("getGroupViews", { user, friendId: friend.id }).catch((error) =>
    logError("getGroupViews", error),
  );
  const views = await state.groupViews;
  if (!views) return;
  // Where groups cannot be applied the inputs are disabled, so the counts are for the suggestion.
  const values = result.context.canApply ? getCheckedValues() : getSuggestedValues(result);
  const checkedGroups = result.suggestion.groups.filter(({ id }) => values.includes(id));
  const lines = createVisibilityLines(checkedGroups, views.groups);
  setChildren(getElement("views"), ...lines, lines.some(Boolean) && createElement("p", {}, views.coverage));
}

/**
 * The decision to record: once for each popup, and only if it suggested something.
 * @param {Decision["outcome"]} outcome
 * @returns {Decision | undefined}
 */
function createDecision(outcome) {
  if (state.decisionCounted || !state.result || !getSuggestedValues(state.result).length) return undefined;
  const { user, kind } = state.result.context;
  return { user, kind, outcome };
}

/** @param {Decision | undefined} decision One that depends on no command. */
function recordDecision(decision) {
  if (!decision) return;
  state.decisionCounted = true;
  sendPopupMessage("recordDecision", decision).catch((error) => logError("recordDecision", error));
}

/**
 * The values of the inputs that are checked initially.
 * @param {SuggestionResult | undefined} result
 */
function getSuggestedValues(result) {
  if (!result) return [];
  if (isFriendResult(result)) return getPreselectedGroupIds(result.suggestion.groups, result.context.current);
  return [JSON.stringify(result.suggestion.choices[0]?.access)];
}

/** Uploads held files as the page is set. Otherwise hides the popup, which still checks later files. */
function declineSuggestion() {
  const { result } = state;
  const decision = createDecision("dismissed");
  if (isHolding(state)) return sendCommand({ name: "upload" }, decision);
  if (!result || isFriendResult(result)) return sendCommand({ name: "close" }, decision);
  recordDecision(decision);
  state.selection.clear();
  return updateState({ dismissal: result, status: undefined });
}

/** @param {string} messageKey */
const createErrorStatus = (messageKey) => ({ messageKey, isError: true });

/** @param {Outcome} outcome One that is not `done`. */
function describeFailure({ result, reason }) {
  const messageKeys = { differs: "appliedDiffers", stale: "pageChanged", failed: "applyFailed", done: "" };
  return createErrorStatus(reason ?? messageKeys[result]);
}

/** @param {Event} event */
async function handleApplyClick(event) {
  const { result } = state;
  if (!result || state.applying || !event.isTrusted) return;
  if (!isValidClick(event)) return updateState({ status: createErrorStatus("popupCovered") });
  const values = getCheckedValues();
  const decision = createDecision(values.join() === getSuggestedValues(result).join() ? "taken" : "changed");
  updateState({ applying: true, status: { messageKey: "applying" } });
  const status = await (isFriendResult(result)
    ? applyGroups(result, values, decision)
    : applyAudience(result, values[0], decision));
  updateState({ applying: false, status });
  if (applyButton.disabled) getElement("dismiss").focus();
}

/**
 * @param {FriendResult} result
 * @param {string[]} groupIds
 * @param {Decision | undefined} decision
 * @returns {Promise<PopupState["status"]>}
 */
async function applyGroups(result, groupIds, decision) {
  if (state.selection.get(NO_GROUP_INPUT_ID)) return applyNoGroup(result, decision);
  const chosenGroups = result.suggestion.groups.filter(({ id }) => groupIds.includes(id));
  // The page gets the ids that were chosen, and no probability or reason.
  const groups = chosenGroups.map(({ id, aliases }) => ({ id, aliases }));
  const outcome = await sendCommand({ name: "applyGroups", groups }, decision);
  // Whatever the site did not save must not go along with the user's next choice.
  for (const { id } of groups) state.selection.set(getGroupInputId(id), false);
  await refreshWithTimeout();
  if (outcome.result === "done") return { messageKey: "groupsApplied", revision: outcome.revision };
  return isInAnyGroup(chosenGroups) ? createErrorStatus("groupsPartlyApplied") : describeFailure(outcome);
}

/** @param {FriendResult["suggestion"]["groups"]} groups */
function isInAnyGroup(groups) {
  const { context } = state;
  return context?.kind === "friend" && groups.some((group) => isJoined(group, context.current));
}

/**
 * @param {FriendResult} result
 * @param {Decision | undefined} decision
 * @returns {Promise<PopupState["status"]>}
 */
async function applyNoGroup({ context: { user, friend, applyLabel }, suggestion }, decision) {
  // The site has something to do only where the button says so, such as approving a request.
  if (applyLabel) {
    const outcome = await sendCommand({ name: "applyGroups", groups: [] });
    await refreshContext();
    if (outcome.result !== "done") return describeFailure(outcome);
    if (isInAnyGroup(suggestion.groups)) return describeFailure({ result: "differs" });
  }
  const changed = await sendPopupMessage("storeNoGroup", { user, friend }).catch((error) =>
    logError("storeNoGroup", error),
  );
  await refreshWithTimeout();
  const wasStored = changed === false && suggestion.no_group_probability === 1;
  if (!changed && !wasStored) return createErrorStatus("noGroupNotStored");
  recordDecision(decision);
  return { messageKey: "noGroupStored", revision: state.context?.revision };
}

/**
 * @param {PhotoResult} result What the user saw when they clicked.
 * @param {string} value The chosen access, as JSON.
 * @param {Decision | undefined} decision
 * @returns {Promise<PopupState["status"]>}
 */
async function applyAudience(result, value, decision) {
  const access = JSON.parse(value);
  let outcome = await sendCommand(
    { name: "applyAudience", access, revision: result.context.revision },
    decision,
  );
  if (outcome.result === "stale") {
    // The click still counts if the popup, brought up to date, would have said the same.
    state.selection.clear();
    await refreshWithTimeout();
    const freshResult = getFreshPhotoResult(state);
    if (
      freshResult &&
      getCheckedValues()[0] === value &&
      isWidening(freshResult, value) === isWidening(result, value) &&
      JSON.stringify(freshResult.context.files) === JSON.stringify(result.context.files)
    )
      outcome = await sendCommand(
        { name: "applyAudience", access, revision: freshResult.context.revision },
        decision,
      );
  }
  await refreshWithTimeout();
  if (outcome.result !== "done") return describeFailure(outcome);
  const appliedResult = getFreshPhotoResult(state);
  const coversNextBatch =
    !result.context.files.length && appliedResult?.context.revision === outcome.revision;
  state.approval = coversNextBatch ? appliedResult : undefined;
  // The headline may be another audience, so the status names the one that was set.
  const label = result.suggestion.choices.find((choice) => JSON.stringify(choice.access) === value)?.label;
  const messageKey = label ? "namedAudienceApplied" : "audienceApplied";
  const { context } = state;
  const isUnchanged = context?.kind === "photo" && context.revision === outcome.revision;
  const audienceKey = isUnchanged ? getAudienceKey(context) : undefined;
  return { messageKey, value: label, revision: outcome.revision, audienceKey };
}

/** @param {HTMLInputElement} changedInput */
function updateSelection(changedInput) {
  /** @param {HTMLInputElement} input */
  const isExclusive = (input) => input.type === "radio" || input.id === NO_GROUP_INPUT_ID;
  for (const input of getInputs()) {
    if (input === changedInput) state.selection.set(input.id, input.checked);
    else if (isExclusive(input) || isExclusive(changedInput)) state.selection.set(input.id, false);
  }
  updateState({ status: undefined });
  // The user is choosing an audience, so the check must not start the upload.
  if (isHolding(state)) sendCommand({ name: "failCheck" });
}

/** A frame with no size may not be rendered, and its observers would never run; so this is called directly. */
function reportHeight() {
  const height = Math.ceil(card.getBoundingClientRect().height);
  if (height !== state.height) sendCommand({ name: "resize", height });
  state.height = height;
}

async function removeLocation() {
  updateState({ status: { messageKey: "removingLocation" } });
  const { result, revision } = await sendCommand({ name: "removeLocation" });
  await refreshWithTimeout();
  updateState({
    status:
      result === "done"
        ? { messageKey: "locationRemoved", revision }
        : createErrorStatus("locationNotRemoved"),
  });
  getElement("dismiss").focus();
}

const cancelUpload = () => sendCommand({ name: "cancel" });

translatePage();
applyButton.addEventListener("click", handleApplyClick);
getElement("dismiss").addEventListener("click", (event) => {
  if (event.isTrusted) declineSuggestion();
});
getElement("remove-location").addEventListener("click", removeLocation);
getElement("cancel").addEventListener("click", cancelUpload);
card.addEventListener("change", ({ target }) => updateSelection(/** @type {HTMLInputElement} */ (target)));
window.addEventListener("keydown", ({ key }) => {
  // Escape must never be the key that publishes a photo.
  if (key === "Escape") isHolding(state) ? cancelUpload() : declineSuggestion();
});
window.addEventListener("message", refreshSuggestion);
setInterval(() => {
  if (!isHolding(state)) return;
  sendCommand({ name: "heartbeat" });
  if (state.suggestionFailed) refreshSuggestion();
}, HEARTBEAT_INTERVAL_MS);
new MutationObserver(reportHeight).observe(card, { subtree: true, childList: true, attributes: true });
window.addEventListener("resize", reportHeight);
refreshSuggestion();
