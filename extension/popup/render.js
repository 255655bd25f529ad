// Renders the popup's state into its document.

import { getElement, getMessage, setChildren } from "../shared/dom.js";
import { formatInlineName } from "../shared/format.js";
import {
  getFreshPhotoResult,
  getPageWarningKey,
  hasLocation,
  isFriendResult,
  isHolding,
  isInspecting,
  isStatusCurrent,
  isWidening,
  prefersCurrentAudience,
} from "./state.js";
import {
  createAudienceChoices,
  createFileItems,
  createGroupChoices,
  createWarning,
  NO_GROUP_INPUT_ID,
} from "./views.js";

/** @import { PopupState } from "./state.js" */

/** The inputs of all choices, in display order. */
export const getInputs = () => Array.from(getElement("answer").querySelectorAll("input"));

/** The values of the checked inputs that the user can change. */
export const getCheckedValues = () =>
  getInputs().flatMap((input) => (input.checked && !input.disabled ? [input.value] : []));

/**
 * Updates the whole document from `state`.
 * @param {PopupState} state
 */
export function renderPopup(state) {
  const { context, result, status } = state;
  const card = getElement("card");
  card.hidden = (!result || Boolean(state.dismissal)) && !isHolding(state);
  if (!context) return;
  const freshResult = getFreshPhotoResult(state);
  card.classList.toggle("stale", context.kind === "photo" && !freshResult);
  card.classList.toggle("holding", isHolding(state));

  const access = result && !isFriendResult(result) ? result.suggestion.access : {};
  setText(
    "question",
    context.kind === "friend"
      ? getMessage(context.friend.name ? "whichGroup" : "adviceFriend", context.friend.name ?? "")
      : getMessage(access.comment && !access.view ? "whoMayReply" : "whoShouldSee"),
  );
  const warningKey = getPageWarningKey(state);
  setText("page-warning", warningKey && getMessage(warningKey));
  renderFiles(state);
  renderChoices(state);
  renderButtons(state, warningKey === "uploadReady");

  const isCurrent = status && isStatusCurrent(state);
  setText("status", isCurrent ? getMessage(status.messageKey, formatInlineName(status.value ?? "")) : "");
  getElement("status").className = status?.isError ? "warning" : "";
}

/**
 * Leaves equal text alone, so that a live region does not announce it again.
 * @param {string} id
 * @param {string} [text]
 */
function setText(id, text = "") {
  if (getElement(id).textContent !== text) setChildren(getElement(id), text);
}

/**
 * Lists the picked files, and says whether their pictures were judged.
 * @param {PopupState} state
 */
function renderFiles(state) {
  const { context, result } = state;
  if (context?.kind !== "photo") return;
  const freshResult = getFreshPhotoResult(state);
  const { files, inspectedCount } = freshResult?.context ?? context;
  // The last result's thumbnails stay until the next arrives, so that they do not flicker at each key.
  const thumbnails = new Map(
    result && !isFriendResult(result)
      ? result.context.files.map(({ id }, index) => [id, result.fileThumbnails[index]])
      : [],
  );
  const decidingIndex = isInspecting(state) ? undefined : freshResult?.suggestion.deciding_index;
  setChildren(getElement("files"), ...createFileItems(files, thumbnails, decidingIndex));
  const progress =
    files.length > 1
      ? getMessage("lookingAtPictures", inspectedCount + 1, files.length)
      : getMessage("lookingAtPicture");
  const isModelMissing = files.some(({ analysis }) => analysis === "noModel");
  const isModelUnsupported = files.some(({ analysis }) => analysis === "modelUnsupported");
  const noteKey = isModelUnsupported ? "imageModelUnsupported" : isModelMissing && "noImageModelForUpload";
  setText("analysis", isInspecting(state) ? progress : noteKey ? getMessage(noteKey) : "");
}

/**
 * The list is rebuilt only if its content changes, since that interrupts a click on it.
 * @param {PopupState} state
 */
function renderChoices(state) {
  const { result, selection } = state;
  const { canApply, note, current } = result?.context ?? {};
  const key = JSON.stringify([result?.suggestion, canApply, note, current]);
  if (key !== state.renderedKey) {
    state.renderedKey = key;
    const focusedId = document.activeElement?.id;
    const wasOpen = document.querySelector("details")?.open;
    const choices = !result
      ? []
      : isFriendResult(result)
        ? createGroupChoices(result.suggestion, result.context.current)
        : createAudienceChoices(result.suggestion, result.similarThumbnails);
    const noteKey = note ?? (result && !canApply ? "setItYourself" : undefined);
    setChildren(getElement("answer"), ...choices, noteKey && createWarning(getMessage(noteKey)));
    for (const input of getInputs()) {
      input.disabled ||= !canApply && input.id !== NO_GROUP_INPUT_ID;
      input.defaultChecked = input.checked;
    }
    const details = document.querySelector("details");
    if (details && ((wasOpen && selection.size > 0) || focusedId === "others")) details.open = true;
    if (focusedId) document.getElementById(focusedId)?.focus();
  }
  for (const input of getInputs())
    if (!input.disabled) input.checked = selection.get(input.id) ?? input.defaultChecked;
}

/**
 * @param {PopupState} state
 * @param {boolean} isReady Whether the held files are known to be within the suggestion.
 */
function renderButtons(state, isReady) {
  const { result } = state;
  const holding = isHolding(state);
  const values = getCheckedValues();
  const widening = isWidening(result, values[0]);
  const applyLabels = holding ? ["applyAndUpload", "widenAndUpload"] : ["apply", "widenAudience"];
  // The daemon's own warnings say so of the suggestion, which is the first input.
  setText("widening", widening && !getInputs()[0].checked ? getMessage("choiceIsWider") : "");
  setText("apply", getMessage(result?.context.applyLabel ?? applyLabels[Number(widening)]));
  const [applyButton, dismissButton] = [getElement("apply"), getElement("dismiss")];
  Object.assign(applyButton, {
    hidden: !result?.context.canApply && !values.length,
    // A suggestion from the words alone must not upload a file whose picture is about to be judged.
    disabled: !values.length || (holding && isInspecting(state) && !state.selection.size),
  });
  const prefersCurrent = prefersCurrentAudience(state);
  const isDismissPrimary = prefersCurrent && (isReady || !holding);
  applyButton.classList.toggle("primary", !prefersCurrent);
  dismissButton.classList.toggle("primary", isDismissPrimary);
  const firstButton = isDismissPrimary ? dismissButton : applyButton;
  if (firstButton.previousElementSibling) getElement("buttons").prepend(firstButton);
  setText("dismiss", getMessage(holding ? (isReady ? "uploadNow" : "uploadAnyway") : "dismiss"));
  getElement("remove-location").hidden = !holding || !hasLocation(state.context);
  getElement("cancel").hidden = !holding;
}
