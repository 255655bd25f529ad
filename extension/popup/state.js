// The popup's state, and pure functions of it.

/** @import { SuggestAudienceResponse, SuggestGroupsResponse, GroupViewsResponse, RankedGroup } from "schema" */
/** @import { PopupContext } from "../content/popup-controller.js" */

/**
 * @typedef {PopupContext & {kind: "photo"}} PhotoContext
 * @typedef {{context: PopupContext & {kind: "friend"}, suggestion: SuggestGroupsResponse}} FriendResult
 * @typedef {FriendResult | PhotoResult} SuggestionResult
 */

/**
 * Thumbnails are WebP files in base64.
 * @typedef {object} PhotoResult
 * @property {PhotoContext} context
 * @property {SuggestAudienceResponse} suggestion
 * @property {string[]} fileThumbnails One for each of `context.files`; "" for a file that has none.
 * @property {string[]} similarThumbnails Those of the earlier photos that the deciding file resembles.
 */

/**
 * @typedef {object} PopupState
 * @property {PopupContext} [context] The page as last read. Getting it needs no daemon.
 * @property {SuggestionResult} [result] The last suggestion, with the context that it was made for.
 * @property {boolean} suggestionFailed Whether the last request for a suggestion failed.
 * @property {Map<string, boolean>} selection What the user checked or unchecked, by input id.
 * @property {{messageKey: string, value?: string, isError?: boolean, revision?: number, audienceKey?: string}} [status]
 *   The result of the last click. With `audienceKey`, it outlasts changes of the form's text.
 *   With `revision`, it is shown only while that is the page's revision. `value` is the message's $1.
 * @property {PhotoResult} [dismissal] The result that the user dismissed. The popup is hidden while it is set.
 * @property {PhotoResult} [approval] The result that followed an Apply made before any file was picked.
 * @property {boolean} applying
 * @property {boolean} decisionCounted
 * @property {Promise<void>} [pendingRequest] The running loop of suggestion requests.
 * @property {boolean} requestQueued Whether the page changed during the pending request.
 * @property {Promise<GroupViewsResponse | undefined>} [groupViews] Requested once for each popup.
 * @property {string} renderedKey Identifies what the list of choices was built from.
 * @property {number} height The height last reported to the page, in pixels.
 */

/** @returns {PopupState} The initial state. */
export const createState = () => ({
  suggestionFailed: false,
  selection: new Map(),
  applying: false,
  decisionCounted: false,
  requestQueued: false,
  renderedKey: "",
  height: 0,
});

/**
 * @param {SuggestionResult} result
 * @returns {result is FriendResult}
 */
export const isFriendResult = (result) => result.context.kind === "friend";

/**
 * Whether the friend is in `group` on the site.
 * @param {RankedGroup} group
 * @param {string[]} current The ids or aliases of the friend's groups on the site.
 */
export const isJoined = (group, current) =>
  [group.id, ...group.aliases].some((name) => current.includes(name));

/**
 * The ids of the groups that are checked at first. There are none once the user has sorted the friend,
 * since a recommended group that the friend is not in was then declined.
 * @param {RankedGroup[]} groups
 * @param {string[]} current The ids or aliases of the friend's groups on the site.
 */
export const getPreselectedGroupIds = (groups, current) =>
  groups.some((group) => isJoined(group, current))
    ? []
    : groups.flatMap((group) => (group.recommended ? [group.id] : []));

/**
 * Identifies the photo, its files and the site's control, but not the form's text.
 * @param {PhotoContext} context
 */
export const getAudienceKey = ({ photo, files, current }) =>
  JSON.stringify([photo.id, files.map(({ id }) => id), current]);

/**
 * Whether the status still describes the page. An applied audience is not confirmed once it is too wide.
 * @param {PopupState} state
 */
export function isStatusCurrent({ status, context, result }) {
  if (!status || !context) return false;
  if ((status.revision ?? context.revision) === context.revision) return true;
  if (context.kind !== "photo" || !result || isFriendResult(result)) return false;
  return status.audienceKey === getAudienceKey(context) && !result.suggestion.wider_than_suggested;
}

/**
 * Whether the page holds files.
 * @param {PopupState} state
 */
export const isHolding = ({ context }) => context?.kind === "photo" && context.phase !== "idle";

/**
 * Whether a picked file has a GPS position.
 * @param {PopupContext | undefined} context
 */
export const hasLocation = (context) =>
  context?.kind === "photo" && context.files.some((file) => file.has_gps);

/**
 * Whether a picked file still awaits the image model.
 * @param {PopupState} state
 */
export const isInspecting = ({ context }) => context?.kind === "photo" && context.inspection === "pending";

/**
 * Whether the dismissal of `dismissal` also covers `result`. It does not cover a file that is picked later,
 * another photo, or a new suggestion that the site's control may exceed.
 * @param {PhotoResult} result
 * @param {PhotoResult} dismissal
 */
export function isCoveredByDismissal({ context, suggestion }, dismissal) {
  const dismissedFileIds = new Set(dismissal.context.files.map(({ id }) => id));
  if (context.photo.id !== dismissal.context.photo.id) return false;
  if (context.files.some(({ id }) => !dismissedFileIds.has(id))) return false;
  const isSameAccess = JSON.stringify(suggestion.access) === JSON.stringify(dismissal.suggestion.access);
  return isSameAccess || (context.current !== null && !suggestion.wider_than_suggested);
}

/**
 * Whether the site's control is narrower than the suggestion, and the user has not chosen an audience in the
 * popup. Then keeping the control is the primary action.
 * @param {PopupState} state
 */
export const prefersCurrentAudience = ({ result, selection }) =>
  result !== undefined &&
  !isFriendResult(result) &&
  !selection.size &&
  !result.suggestion.wider_than_suggested &&
  Boolean(result.suggestion.choices[0]?.wider_than_current);

/**
 * The audience suggestion, if it was made for the page as it is now.
 * @param {PopupState} state
 * @returns {PhotoResult | undefined}
 */
export const getFreshPhotoResult = ({ result, context }) =>
  result && !isFriendResult(result) && result.context.revision === context?.revision ? result : undefined;

/**
 * Whether the files of `result` may be uploaded without confirmation.
 * @param {PhotoResult} result
 * @param {PhotoResult} [approval] Covers them only if the form and the control are unchanged since that Apply,
 *   and the files neither change the suggestion nor raise its sensitivity.
 */
export function hasPassedCheck({ context, suggestion }, approval) {
  if (context.inspection !== "done" || !context.current) return false;
  // Nothing in a picture can make "only me" too wide. Without the image model, the words decide.
  const isOnlyMe = context.current.allow?.length === 0;
  if (
    !isOnlyMe &&
    context.files.some(({ analysis }) => !["done", "noModel", "modelUnsupported"].includes(analysis ?? ""))
  )
    return false;
  if (!isOnlyMe && hasLocation(context)) return false;
  if (!suggestion.wider_than_suggested) return true;
  return (
    approval !== undefined &&
    suggestion.sensitivity <= approval.suggestion.sensitivity &&
    JSON.stringify([context.photo, context.current, suggestion.access]) ===
      JSON.stringify([approval.context.photo, approval.context.current, approval.suggestion.access])
  );
}

/**
 * The key of the message about held files and the site's control, if there is something to say.
 * @param {PopupState} state
 */
export function getPageWarningKey(state) {
  if (!isHolding(state)) {
    // A stale warning keeps its space, so that the layout does not move at each key. popup.css hides it.
    const { result } = state;
    return result && !isFriendResult(result) && result.suggestion.wider_than_suggested
      ? "pageIsWider"
      : undefined;
  }
  const result = getFreshPhotoResult(state);
  if (isInspecting(state)) return "uploadChecking";
  if (!result) return state.suggestionFailed ? "uploadUnchecked" : "uploadChecking";
  if (result.suggestion.wider_than_suggested) return "uploadHeld";
  if (!hasPassedCheck(result)) return hasLocation(result.context) ? "uploadHasLocation" : "uploadUnchecked";
  return state.context?.kind === "photo" && state.context.phase === "checking"
    ? "uploadChecking"
    : "uploadReady";
}

/**
 * Whether a choice admits someone whom the site's control does not.
 * @param {SuggestionResult | undefined} result
 * @param {string | undefined} value The choice's access, as JSON.
 */
export const isWidening = (result, value) =>
  result !== undefined &&
  !isFriendResult(result) &&
  result.suggestion.choices.some(
    (choice) => choice.wider_than_current && JSON.stringify(choice.access) === value,
  );
