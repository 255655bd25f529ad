// Keeps one gesture from acting twice, when its first action has put another control under the pointer or the focus.

const CONTROL_SELECTOR = "button, a, label, input, summary";

/** Makes the whole document ignore a multiple click that reaches a second control, and a held Enter key. */
export function discardRepeatedInput() {
  /** @type {Element | null} */
  let firstControl = null;
  /** @param {MouseEvent} event */
  const handleClick = (event) => {
    const target = /** @type {Element} */ (event.target);
    // A label forwards its click to its input.
    const control = target.closest("label") ?? target.closest(CONTROL_SELECTOR);
    if (event.detail === 1) firstControl = control;
    if (event.detail < 2 || !control || control === firstControl) return;
    event.preventDefault();
    event.stopPropagation();
  };
  /** @param {KeyboardEvent} event */
  const handleKeyDown = (event) => {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  };
  document.addEventListener("click", handleClick, { capture: true });
  document.addEventListener("keydown", handleKeyDown, { capture: true });
}
