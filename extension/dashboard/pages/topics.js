// The topics tab: each topic's sensitivity, words and rules.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage, getPluralMessage, setChildren } from "../../shared/dom.js";
import { formatInlineName, formatNumber } from "../../shared/format.js";
import { showToast } from "../parts/feedback.js";
import {
  createBidiText,
  createBox,
  createButton,
  createCard,
  createChips,
  createField,
  createForm,
  createInput,
  createList,
  createMutedText,
  createSelect,
  createSubmitButton,
  createWarning,
} from "../parts/layout.js";
import { debounceInput } from "../parts/loading.js";
import { createRuleVocabulary } from "../parts/rule-vocabulary.js";

/** @import { ProfileTopic, TopicChange } from "schema" */
/** @import { View } from "../pages.js" */

/** How many of a topic's covered tags are shown. Chosen by judgement. */
const MAX_LISTED_TAGS = 60;

export const OPERATIONS = /** @type {const} */ (["view", "comment", "download", "share", "modify", "delete"]);

/**
 * Returns the display name of `topic`, translated if it is built in.
 * @param {ProfileTopic} topic
 */
const getTopicLabel = ({ name, built_in }) => (built_in ? getMessage(`topic_${name}`) : name);

/**
 * Sends only the fields in `changes`, since another tab may have changed the rest, and updates `topic` in
 * place.
 * @param {ProfileTopic} topic
 * @param {TopicChange} changes
 */
async function updateTopic(topic, changes) {
  const profile = await callDaemon("/v1/profile/change", { topic_changes: { [topic.name]: changes } });
  const savedTopic = profile.topics.find(({ name }) => name === topic.name);
  Object.assign(topic, savedTopic);
}

/**
 * Returns a labelled slider that saves the sensitivity of `topic`.
 * @param {ProfileTopic} topic
 */
export function createSensitivitySlider(topic) {
  const control = createInput({ type: "range", min: "1", max: "10", name: topic.name, dir: "" });
  control.value = String(topic.sensitivity);
  const valueText = createElement("b", { ariaHidden: "true" });
  const renderValue = () => {
    valueText.textContent = formatNumber(control.valueAsNumber);
    control.className = control.valueAsNumber >= 7 ? "high" : "";
  };
  renderValue();
  control.addEventListener("input", renderValue);
  control.addEventListener("change", () => updateTopic(topic, { sensitivity: control.valueAsNumber }));
  return createElement(
    "label",
    { className: "slider" },
    createBidiText(getTopicLabel(topic)),
    control,
    valueText,
  );
}

/**
 * Returns `topics` with the user's own first, then by descending sensitivity.
 * @param {ProfileTopic[]} topics
 */
export const sortTopics = (topics) =>
  topics.toSorted((a, b) => Number(a.built_in) - Number(b.built_in) || b.sensitivity - a.sensitivity);

/**
 * Renders every topic, and a form that adds one.
 * @param {View} view
 */
export async function renderTopics({ root, account, rerender }) {
  const profile = await callDaemon("/v1/profile", {});
  const name = createInput({ id: "new-topic", required: true, maxLength: 60 });
  const addTopic = async () => {
    await callDaemon("/v1/profile/change", {
      topic_changes: { [name.value]: { create: true, sensitivity: 8 } },
    });
    await rerender();
    document.querySelector("summary")?.focus();
  };
  setChildren(
    root,
    !profile.has_model && createWarning(getMessage("topicsNeedModel")),
    createCard(
      "",
      createMutedText(getMessage("topicsHow")),
      createList(...sortTopics(profile.topics).map((topic) => createTopicRow(topic, account, rerender))),
      createForm(
        addTopic,
        createField(getMessage("ownTopic"), name),
        createSubmitButton(getMessage("addTopic")),
      ),
    ),
  );
}

/**
 * Returns the row of `topic`. Its editor is created when the row is first expanded.
 * @param {ProfileTopic} topic
 * @param {string} account
 * @param {() => Promise<void>} rerender
 */
function createTopicRow(topic, account, rerender) {
  const summary = createElement("summary", {});
  const renderSummary = () => {
    const rules = Object.entries(topic.rules).map(([operation, rule]) =>
      getMessage("labelledValue", getMessage(`may_${operation}`), formatInlineName(rule)),
    );
    setChildren(
      summary,
      createElement("span", { className: "unseen" }, `${getTopicLabel(topic)}: `),
      rules.join(" · ") || getMessage("addRule"),
    );
    summary.classList.toggle("set", rules.length > 0);
  };
  renderSummary();
  const details = createElement("details", {}, summary);
  details.addEventListener(
    "toggle",
    () => details.append(createTopicEditor(topic, account, renderSummary, rerender)),
    {
      once: true,
    },
  );
  return createElement("li", { className: "topic" }, createSensitivitySlider(topic), details);
}

/**
 * Returns the form for the rules and words of `topic`. Rules are previewed against the friends of `account`.
 * @param {ProfileTopic} topic
 * @param {string} account
 * @param {() => void} onSave
 * @param {() => Promise<void>} rerender
 */
function createTopicEditor(topic, account, onSave, rerender) {
  // The fields' initial values. A save sends only the differences from these.
  let initialWords = parseCommaList(topic.words.join(","));
  /** @type {Record<string, string>} */
  let initialRules = topic.rules;
  let rules = { ...initialRules };
  const ruleInput = createInput({
    className: "rule",
    value: rules.view ?? "",
    placeholder: getMessage("ruleExample"),
    maxLength: 2000,
  });
  const wordsInput = createInput({
    className: "topic-words",
    value: topic.words.join(", "),
    placeholder: getMessage("wordsExample"),
  });
  const coverage = createElement("div", { className: "stack tight coverage", role: "status" });
  const showCoverage = async () => setChildren(coverage, ...(await renderCoveredTags(topic.name)));
  showCoverage();
  const matches = createElement("div", { className: "stack tight matches", role: "status" });
  const operation = createSelect(
    OPERATIONS.map((name) => [name, getMessage(`may_${name}`)]),
    "view",
    (name) => {
      ruleInput.value = rules[name] ?? "";
      renderPreview();
    },
  );

  async function renderPreview() {
    const expression = ruleInput.value;
    const elements =
      expression.trim() && account
        ? await renderRuleMatches(account, expression)
        : [createMutedText(getMessage("ruleHelp"))];
    if (expression === ruleInput.value) setChildren(matches, ...elements);
  }
  ruleInput.addEventListener("input", () => {
    if (ruleInput.value.trim()) rules[operation.value] = ruleInput.value;
    else delete rules[operation.value];
  });
  debounceInput(ruleInput, renderPreview);
  renderPreview();

  const saveTopic = async () => {
    const editedWords = parseCommaList(wordsInput.value);
    const editedOperations = OPERATIONS.filter((name) => rules[name] !== initialRules[name]);
    await updateTopic(topic, {
      rules: Object.fromEntries(editedOperations.map((name) => [name, rules[name] ?? null])),
      add_words: editedWords.filter((word) => !initialWords.includes(word)),
      remove_words: initialWords.filter((word) => !editedWords.includes(word)),
    });
    wordsInput.value = topic.words.join(", ");
    initialWords = parseCommaList(wordsInput.value);
    initialRules = topic.rules;
    rules = { ...initialRules };
    ruleInput.value = rules[operation.value] ?? "";
    onSave();
    showToast(getMessage("saved"));
    await Promise.all([renderPreview(), showCoverage()]);
  };
  const removeTopic = async () => {
    const { name, rated, sensitivity, words, rules: savedRules } = topic;
    const setTopic = (/** @type {import("schema").Topic | null} */ value) =>
      callDaemon("/v1/profile/change", { topics: { [name]: value } }).then(rerender);
    await setTopic(null);
    showToast(
      getMessage(topic.built_in ? "topicReset" : "topicRemoved", formatInlineName(getTopicLabel(topic))),
      {
        undo: () => setTopic({ sensitivity: rated ? sensitivity : null, words, rules: savedRules }),
      },
    );
  };
  const element = createForm(
    saveTopic,
    createBox(
      "line",
      createField(getMessage("permission"), operation),
      createField(getMessage("whoMay"), ruleInput),
    ),
    matches,
    ...(account ? [createRuleVocabulary(account, ruleInput)] : []),
    createField(getMessage("topicWords"), wordsInput),
    coverage,
    createBox(
      "line",
      createSubmitButton(getMessage("save"), "primary"),
      createButton(getMessage(topic.built_in ? "resetTopic" : "removeTopic"), removeTopic),
    ),
  );
  element.className = "stack tight editor";
  return element;
}

/**
 * Returns elements that list the user's tags, from every account, that a topic covers.
 * @param {string} topicName
 */
async function renderCoveredTags(topicName) {
  const tags = (await callDaemon("/v1/profile/tags", {})).topics[topicName] ?? [];
  if (tags.length === 0) return [createMutedText(getMessage("topicCoversNone"))];
  return [
    createElement("p", {}, getPluralMessage("topicCovers", tags.length)),
    createChips(tags, MAX_LISTED_TAGS),
  ];
}

/**
 * Splits `text` at commas and line breaks into trimmed, non-empty items.
 * @param {string} text
 */
export const parseCommaList = (text) =>
  text
    .split(/[,，、\n]/)
    .map((item) => item.trim())
    .filter(Boolean);

/**
 * Returns elements that list the friends of `account` whom the rule `expression` admits, or its error.
 * @param {string} account
 * @param {string} expression
 */
async function renderRuleMatches(account, expression) {
  try {
    const {
      public: isPublic,
      friends,
      unknown,
      unknown_fields: unknownFields,
    } = await callDaemon("/v1/profile/match", { account, expression });
    return [
      ...unknown.map((name) => createWarning(getMessage("ruleUnknown", formatInlineName(name)))),
      ...unknownFields.map((name) => createWarning(getMessage("ruleUnknownField", formatInlineName(name)))),
      createElement(
        "p",
        {},
        isPublic ? getMessage("ruleIsPublic") : getPluralMessage("ruleMatches", friends.length),
      ),
      !isPublic &&
        createChips(
          friends.map(({ name }) => name),
          24,
        ),
    ];
  } catch (error) {
    return [createWarning(/** @type {Error} */ (error).message)];
  }
}
