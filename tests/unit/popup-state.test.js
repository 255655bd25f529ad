import assert from "node:assert/strict";
import { test } from "node:test";
import {
  getAudienceKey,
  getPageWarningKey,
  getPreselectedGroupIds,
  hasPassedCheck,
  isCoveredByDismissal,
  isStatusCurrent,
} from "../../extension/popup/state.js";

const createResult = (context = {}, suggestion = {}) => ({
  context: {
    kind: "photo",
    revision: 1,
    phase: "held",
    inspection: "done",
    files: [],
    photo: { id: "new", text: "Lake" },
    current: { allow: ["public"] },
    ...context,
  },
  suggestion: {
    access: { view: { allow: ["friends"] } },
    sensitivity: 5,
    wider_than_suggested: true,
    ...suggestion,
  },
});
const NOT_WIDER = { wider_than_suggested: false };

test("files pass only if they were inspected and the audience is known and not wider", () => {
  assert.equal(hasPassedCheck(createResult({}, NOT_WIDER)), true);
  assert.equal(hasPassedCheck(createResult()), false);
  assert.equal(hasPassedCheck(createResult({ inspection: "pending" }, NOT_WIDER)), false);
  assert.equal(hasPassedCheck(createResult({ current: null }, NOT_WIDER)), false);
});

test("a file that was not analysed passes only without the image model, or for only me", () => {
  for (const analysis of ["done", "noModel", "notImage", "tooLarge", "failed"]) {
    const files = [{ analysis: "done" }, { analysis }];
    assert.equal(hasPassedCheck(createResult({ files }, NOT_WIDER)), ["done", "noModel"].includes(analysis));
    assert.equal(hasPassedCheck(createResult({ files, current: { allow: [] } }, NOT_WIDER)), true);
  }
});

test("a dismissal covers no later file, other photo or new suggestion that the page exceeds", () => {
  const dismissal = createResult();
  const onlyMe = { access: { view: { allow: [] } } };
  for (const [result, isCovered] of [
    [createResult({ photo: { id: "new", text: "Lake at dusk" } }), true],
    [createResult({}, { ...onlyMe, ...NOT_WIDER }), true],
    [createResult({}, onlyMe), false],
    [createResult({ current: null }, { ...onlyMe, ...NOT_WIDER }), false],
    [createResult({ files: [{ id: "1" }] }), false],
    [createResult({ photo: { id: "7" } }), false],
  ])
    assert.equal(isCoveredByDismissal(result, dismissal), isCovered);
});

test("an earlier Apply covers only the photo that it was made for", () => {
  const approval = createResult();
  assert.equal(hasPassedCheck(createResult(), approval), true);
  for (const result of [
    createResult({ photo: { id: "new", text: "Kids" } }),
    createResult({ current: { allow: ["group:1"] } }),
    createResult({}, { access: { view: { allow: [] } } }),
    createResult({}, { sensitivity: 5.1 }),
  ])
    assert.equal(hasPassedCheck(result, approval), false);
});

test("a suggestion for an earlier revision says nothing about held files", () => {
  const result = createResult({}, NOT_WIDER);
  const context = { ...result.context, revision: 2 };
  assert.equal(getPageWarningKey({ result, context: result.context }), "uploadReady");
  assert.equal(getPageWarningKey({ result, context }), "uploadChecking");
  assert.equal(getPageWarningKey({ result, context, suggestionFailed: true }), "uploadUnchecked");
});

test("recommended groups are preselected until the user has sorted the friend", () => {
  const groups = [
    { id: "family", aliases: [], recommended: true },
    { id: "work", aliases: ["3"], recommended: false },
  ];
  assert.deepEqual(getPreselectedGroupIds(groups, ["automatic"]), ["family"]);
  assert.deepEqual(getPreselectedGroupIds(groups, ["3"]), []);
});

test("the confirmation of an applied audience outlasts typing, but not a changed or too wide audience", () => {
  const status = { revision: 1, audienceKey: getAudienceKey(createResult().context) };
  const isCurrentAfter = (changes, suggestion = NOT_WIDER) => {
    const result = createResult({ revision: 2, ...changes }, suggestion);
    return isStatusCurrent({ status, result, context: result.context });
  };
  const typed = { photo: { id: "new", text: "Lake at dawn" } };
  assert.equal(isCurrentAfter(typed), true);
  assert.equal(isCurrentAfter(typed, {}), false);
  assert.equal(isCurrentAfter({ current: { allow: [] } }), false);
  assert.equal(isCurrentAfter({ files: [{ id: "1" }] }), false);
});
