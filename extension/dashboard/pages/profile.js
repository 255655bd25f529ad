// The privacy profile's tabs for relationships, tag clusters and defaults.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, getMessage, setChildren } from "../../shared/dom.js";
import { showToast } from "../parts/feedback.js";
import {
  createBidiText,
  createBox,
  createButton,
  createCard,
  createChips,
  createEmptyState,
  createField,
  createInput,
  createList,
  createMutedText,
  createOption,
  createSelect,
} from "../parts/layout.js";
import { OPERATIONS } from "./topics.js";

/** @import { GroupSize, ProfileResponse, ChangeProfileRequest, ProfileRelationship } from "schema" */
/** @import { View } from "../pages.js" */

/** @type {Record<string, number>} The cost ratio of over-sharing to under-sharing, by level. */
const CAUTION_LEVELS = { relaxed: 1, careful: 4, strict: 9 };
const SIMILARITY_MEASURES = {
  "pirro-seco": "Pirró–Seco",
  resnik: "Resnik",
  lin: "Lin",
  "jiang-conrath": "Jiang–Conrath",
};

/**
 * Applies `change`, shows a toast and returns the updated profile.
 * @param {ChangeProfileRequest} change
 */
async function saveProfile(change) {
  const profile = await callDaemon("/v1/profile/change", change);
  showToast(getMessage("saved"));
  return profile;
}

/**
 * Renders which groups of `view.account` each relationship maps to.
 * @param {View} view
 */
export async function renderRelationships({ root, account }) {
  const [profile, { accounts }] = await Promise.all([
    callDaemon("/v1/profile", { account }),
    callDaemon("/v1/overview", { account }),
  ]);
  const groups = accounts[0].groups.filter((group) => !group.draft);
  const rows = profile.relationships
    .filter(({ name }) => name !== "Public")
    .reverse()
    .map((relationship) => createRelationshipRow(relationship, groups, account));
  setChildren(
    root,
    createCard(
      "",
      createMutedText(getMessage("relationshipsHow")),
      !groups.length && createMutedText(getMessage("emptyList_groups")),
      createList(...rows),
    ),
  );
}

/**
 * Returns the row of `relationship`, with a checkbox for each of `groups`.
 * @param {ProfileRelationship} relationship
 * @param {GroupSize[]} groups
 * @param {string} account
 */
function createRelationshipRow({ name, label, subjects }, groups, account) {
  const summary = createElement(
    "summary",
    { className: label ? "set" : "" },
    createBidiText(label || getMessage("noGroupYet")),
  );
  const checkboxes = groups.map(({ id }) =>
    createInput({ type: "checkbox", value: id, checked: subjects.includes(`group:${id}`) }),
  );
  /** @param {string[] | null} groupIds */
  const saveGroups = async (groupIds) => {
    const profile = await saveProfile({ account, relationships: { [name]: groupIds } });
    const savedRelationship = profile.relationships.find((relationship) => relationship.name === name);
    for (const checkbox of checkboxes)
      checkbox.checked = Boolean(savedRelationship?.subjects.includes(`group:${checkbox.value}`));
    setChildren(summary, createBidiText(savedRelationship?.label || getMessage("noGroupYet"))).className =
      savedRelationship?.label ? "set" : "";
  };
  const checkboxList = createBox(
    "ticks",
    ...checkboxes.map((checkbox, index) => createOption(checkbox, createBidiText(groups[index].name))),
  );
  checkboxList.addEventListener("change", () =>
    saveGroups(checkboxes.flatMap((checkbox) => (checkbox.checked ? [checkbox.value] : []))),
  );
  const resetLine = createElement(
    "p",
    {},
    createButton(getMessage("goByNames"), () => saveGroups(null)),
  );
  const translatedName = getMessage(`relationship_${name.replaceAll(" ", "")}`);
  return createElement(
    "li",
    { className: "topic" },
    // `name` is a keyword of the rule language, so it is shown beside its translation.
    createElement(
      "h2",
      {},
      translatedName,
      translatedName !== name && createElement("small", { lang: "en" }, name),
    ),
    createElement("details", {}, summary, createBox("stack tight editor", checkboxList, resetLine)),
  );
}

/**
 * Renders the tag clusters of `view.account`.
 * @param {View} view
 */
export async function renderClusters({ root, account }) {
  setChildren(root, createElement("p", { className: "quiet working" }, getMessage("working")));
  const { clusters } = await callDaemon("/v1/clusters", { account });
  const cards = clusters.map(({ centre, tags, sensitivity, audience }) =>
    createCard(
      createBidiText(centre),
      createBox(
        "line",
        createElement(
          "span",
          { className: `badge ${Math.round(sensitivity) >= 7 ? "public" : ""}` },
          getMessage("sensitivityOf", Math.round(sensitivity)),
        ),
        createElement("bdi", { className: "badge some" }, audience),
      ),
      createChips(tags, 12),
    ),
  );
  setChildren(
    root,
    ...(clusters.length
      ? [createMutedText(getMessage("clustersHow")), createBox("tiles", ...cards)]
      : [createEmptyState("noClusters")]),
  );
}

/**
 * Renders the caution level, the default policy and the expert settings.
 * @param {View} view
 */
export async function renderDefaults({ root }) {
  const profile = await callDaemon("/v1/profile", {});
  const policyOptions = /** @type {[string, string][]} */ (
    ["", "permit", "deny"].map((policy) => [policy, getMessage(`policy_${policy}`)])
  );
  const nearestCardsInput = createInput({
    type: "number",
    min: "1",
    max: "500",
    required: true,
    value: String(profile.nearest_cards),
  });
  nearestCardsInput.addEventListener(
    "change",
    () =>
      nearestCardsInput.reportValidity() && saveProfile({ nearest_cards: nearestCardsInput.valueAsNumber }),
  );
  setChildren(
    root,
    createCard(getMessage("cautionTitle"), createCautionOptions(profile)),
    createCard(
      getMessage("policyTitle"),
      createMutedText(getMessage("policyHow")),
      createBox(
        "tiles",
        ...OPERATIONS.map((operation) =>
          createField(
            getMessage(`may_${operation}`),
            createSelect(policyOptions, profile.default_policy[operation] ?? "", (value) =>
              saveProfile({
                default_policy: { [operation]: /** @type {"permit" | "deny"} */ (value) || null },
              }),
            ),
          ),
        ),
      ),
    ),
    createCard(
      getMessage("expertTitle"),
      createBox(
        "tiles",
        createField(
          getMessage("measure"),
          createSelect(Object.entries(SIMILARITY_MEASURES), profile.measure, (measure) =>
            saveProfile({ measure: /** @type {ChangeProfileRequest["measure"]} */ (measure) }),
          ),
        ),
        createField(getMessage("nearestCards"), nearestCardsInput),
      ),
    ),
  );
}

/**
 * Returns a radio group of the caution levels, which includes the profile's value if that is custom.
 * @param {ProfileResponse} profile
 */
function createCautionOptions({ caution: currentCaution }) {
  const levels = Object.values(CAUTION_LEVELS).includes(currentCaution)
    ? CAUTION_LEVELS
    : { ...CAUTION_LEVELS, own: currentCaution };
  const options = Object.entries(levels).map(([name, caution]) => {
    const control = createInput({
      type: "radio",
      name: "caution",
      value: name,
      checked: caution === currentCaution,
    });
    control.addEventListener("change", () => saveProfile({ caution }));
    return createOption(
      control,
      createElement(
        "span",
        {},
        createElement("b", {}, getMessage(`caution_${name}`)),
        createElement("small", {}, getMessage(`caution_${name}Hint`, caution)),
      ),
    );
  });
  return createElement(
    "div",
    { className: "tiles levels", role: "radiogroup", ariaLabel: getMessage("cautionTitle") },
    ...options,
  );
}
