// Lists the groups, fields and values that a rule can use in one account, and inserts them on a click.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage, getPluralMessage, setChildren } from "../../shared/dom.js";
import { formatInlineName } from "../../shared/format.js";
import { createBox, createButton, createMutedText } from "./layout.js";

/**
 * Returns `text` as one token of a rule.
 * @param {string} text
 */
function quoteText(text) {
  if (/^[\p{L}\p{N}_]+$/u.test(text) && !/^(with|except|and|or|not)$/i.test(text)) return text;
  return /["”]/.test(text) ? `'${text}'` : `"${text}"`;
}

/**
 * Returns `rule` with the group `name` added to the names before its condition.
 * @param {string} rule
 * @param {string} name
 */
function addName(rule, name) {
  const [names, condition] = splitRule(rule);
  const separator = /(^|,|\bexcept|\band)$/i.test(names) ? " " : ", ";
  return `${names}${separator}${quoteText(name)}${condition && ` with ${condition}`}`.trim();
}

/**
 * Returns `rule` with a further test that `field` has `value`.
 * @param {string} rule
 * @param {string} field
 * @param {string} value
 */
function addTest(rule, field, value) {
  const [names, condition] = splitRule(rule);
  return `${names || "Friends"} with ${condition && `${condition} and `}${quoteText(field)} = ${quoteText(value)}`;
}

/**
 * Returns the parts of `rule` before and after its keyword `with`.
 * @param {string} rule
 */
function splitRule(rule) {
  const keyword = [...rule.matchAll(/["“][^"”]*["”]|\bwith\b/gi)].find(([token]) => /^with$/i.test(token));
  const index = keyword?.index ?? rule.length;
  return [rule.slice(0, index).trim(), rule.slice(index + "with".length).trim()];
}

/**
 * Returns a disclosure with the vocabulary of `account`. A click on an entry edits `ruleInput`.
 * @param {string} account
 * @param {HTMLInputElement} ruleInput
 */
export function createRuleVocabulary(account, ruleInput) {
  const content = createElement("div", { className: "stack tight" });
  /** @type {(label: string, edit: (rule: string) => string) => HTMLElement} */
  const createEntry = (label, edit) =>
    createButton(label, () => {
      ruleInput.value = edit(ruleInput.value);
      ruleInput.dispatchEvent(new Event("input"));
      ruleInput.focus();
    });
  const loadVocabulary = async () => {
    const { groups, fields } = await callDaemon("/v1/profile/vocabulary", { account });
    setChildren(
      content,
      createMutedText(getMessage("ruleVocabularyNames")),
      createBox("line", ...groups.map((name) => createEntry(name, (rule) => addName(rule, name)))),
      fields.length === 0 && createMutedText(getMessage("ruleVocabularyNoFields")),
      ...fields.flatMap(({ name, friend_count, values }) => [
        createElement(
          "p",
          {},
          createElement("b", {}, formatInlineName(name)),
          " · ",
          getPluralMessage("ruleFieldKnown", friend_count),
        ),
        createBox(
          "line",
          ...values.map(({ value }) => createEntry(value, (rule) => addTest(rule, name, value))),
        ),
      ]),
    );
  };
  const details = createElement(
    "details",
    { className: "rule-vocabulary" },
    createElement("summary", {}, getMessage("ruleVocabulary")),
    content,
  );
  details.addEventListener("toggle", loadVocabulary, { once: true });
  return details;
}
