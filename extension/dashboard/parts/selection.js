// Checkboxes on the rows of a list, and one button that acts on the checked rows.

import { getMessage, getPluralMessage } from "../../shared/dom.js";
import { createBox, createButton, createInput, createOption } from "./layout.js";

/**
 * The user's choices last while the list is rendered again.
 * @template Item
 */
export class Selection {
  /** @type {Map<string, boolean>} */
  #choices = new Map();
  /** @type {{id: string, item: Item, checkbox: HTMLInputElement}[]} */
  #rows = [];
  #allCheckbox = createInput({ type: "checkbox", className: "select-all" });
  #button;
  #labelKey;

  /**
   * @param {string} labelKey The key of the button's plural message, which takes the number of checked rows.
   * @param {(event: MouseEvent, items: Item[]) => unknown} onClick
   */
  constructor(labelKey, onClick) {
    this.#labelKey = labelKey;
    this.#button = createButton("", (event) => onClick(event, this.#listChecked()), "primary selected");
    this.#allCheckbox.addEventListener("change", () => {
      for (const { id, checkbox } of this.#rows) {
        checkbox.checked = this.#allCheckbox.checked;
        this.#choices.set(id, checkbox.checked);
      }
      this.#updateControls();
    });
  }

  /** Removes the rows. Call it before the list is rendered. */
  clearRows() {
    this.#rows = [];
  }

  /**
   * Returns the checkbox of the row with `id`, which stands for `item`.
   * @param {string} id
   * @param {Item} item
   * @param {string} label Its accessible name.
   * @param {boolean} isCheckedByDefault
   */
  createCheckbox(id, item, label, isCheckedByDefault) {
    const checked = this.#choices.get(id) ?? isCheckedByDefault;
    const checkbox = createInput({ type: "checkbox", className: "select", ariaLabel: label, checked });
    checkbox.addEventListener("change", () => {
      this.#choices.set(id, checkbox.checked);
      this.#updateControls();
    });
    this.#rows.push({ id, item, checkbox });
    return checkbox;
  }

  /** Returns the "all" checkbox and the button, or false without rows. Call it after `createCheckbox`. */
  createControls() {
    this.#updateControls();
    return (
      this.#rows.length > 0 &&
      createBox("line between", createOption(this.#allCheckbox, getMessage("tickAll")), this.#button)
    );
  }

  #listChecked() {
    return this.#rows.filter(({ checkbox }) => checkbox.checked).map(({ item }) => item);
  }

  #updateControls() {
    const checkedCount = this.#listChecked().length;
    this.#button.textContent = getPluralMessage(this.#labelKey, checkedCount);
    this.#button.disabled = !checkedCount;
    this.#allCheckbox.checked = checkedCount === this.#rows.length;
    this.#allCheckbox.indeterminate = checkedCount > 0 && !this.#allCheckbox.checked;
  }
}
