// The state machine of an upload hold. It is pure: upload.js supplies the events and performs the effects.

/**
 * - `idle`: no file is held.
 * - `checking`: files were intercepted, and the daemon's check of them is pending.
 * - `held`: only the user's decision ends the hold.
 * - `applying`: the user clicked "Apply and upload", and the site's control is being set.
 * @typedef {"idle" | "checking" | "held" | "applying"} HoldPhase
 */

/**
 * @template F
 * @typedef {{phase: HoldPhase, files: F[]}} HoldState
 */

/**
 * `checkFailed` covers every outcome but a pass: an audience that is too wide, an error, a timeout, a closed popup.
 * @template F
 * @typedef {{type: "filesPicked", files: F[]} | {type: "checkPassed" | "checkFailed" | "applyStarted"
 *   | "applySucceeded" | "applyFailed" | "uploadClicked" | "cancelClicked"}} HoldEvent
 */

/** @typedef {"upload" | "discard"} HoldEffect */

/** @type {HoldState<never>} */
export const IDLE_STATE = { phase: "idle", files: [] };

const USER_DECISIONS = /** @type {const} */ ({ uploadClicked: "upload", cancelClicked: "discard" });

/**
 * The next phase, or the effect that ends the hold, by phase and event. An event that is not listed is ignored.
 * @type {Record<HoldPhase, Partial<Record<HoldEvent<unknown>["type"], HoldPhase | HoldEffect>>>}
 */
const TRANSITIONS = {
  idle: { filesPicked: "checking" },
  checking: {
    ...USER_DECISIONS,
    filesPicked: "checking",
    checkPassed: "upload",
    checkFailed: "held",
    applyStarted: "applying",
  },
  held: { ...USER_DECISIONS, filesPicked: "held", applyStarted: "applying" },
  // Files that are picked during an Apply were not covered by that click.
  applying: { ...USER_DECISIONS, filesPicked: "held", applySucceeded: "upload", applyFailed: "held" },
};

/**
 * @template F
 * @param {HoldState<F>} state
 * @param {HoldEvent<F>} event
 * @returns {{state: HoldState<F>, effect?: HoldEffect}} The next state, which is `state` itself if `event` is
 *   ignored. `effect` applies to all the files of the previous state.
 */
export function reduceHold(state, event) {
  const target = TRANSITIONS[state.phase][event.type];
  if (!target) return { state };
  if (target === "upload" || target === "discard") return { state: IDLE_STATE, effect: target };
  const files = event.type === "filesPicked" ? [...state.files, ...event.files] : state.files;
  return { state: { phase: target, files } };
}
