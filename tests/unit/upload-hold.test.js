import assert from "node:assert/strict";
import { test } from "node:test";
import { IDLE_STATE, reduceHold } from "../../extension/content/upload-hold.js";

const EVENT_TYPES = [
  "filesPicked",
  "checkPassed",
  "checkFailed",
  "applyStarted",
  "applySucceeded",
  "applyFailed",
  "uploadClicked",
  "cancelClicked",
];
const MAX_SEQUENCE_LENGTH = 6;

/** Calls `checkStep` for the last event of every sequence. A picked file is the index of its event. */
function exploreSequences(checkStep, state = IDLE_STATE, history = []) {
  if (history.length === MAX_SEQUENCE_LENGTH) return;
  for (const type of EVENT_TYPES) {
    const event = { type, files: [history.length] };
    const result = reduceHold(state, event);
    checkStep(state, event, result, history);
    exploreSequences(checkStep, result.state, result.effect ? [...history, "end"] : [...history, type]);
  }
}

/** The effect of the last event. */
function getLastEffect(...types) {
  let result = { state: IDLE_STATE };
  for (const type of types) result = reduceHold(result.state, { type, files: ["a.jpg"] });
  return result.effect;
}

test("no file is lost or duplicated without an effect", () => {
  exploreSequences((before, event, { state, effect }) => {
    const addedFiles = event.type === "filesPicked" ? event.files : [];
    assert.deepEqual(state.files, effect ? [] : [...before.files, ...addedFiles]);
    assert.equal(state.phase === "idle", state.files.length === 0);
  });
});

test("upload and cancel take one click in every phase that holds files", () => {
  exploreSequences((before, { type }, { effect }) => {
    if (!before.files.length) assert.equal(effect, undefined);
    else if (type === "uploadClicked") assert.equal(effect, "upload");
    else assert.equal(effect === "discard", type === "cancelClicked");
  });
});

test("an upload needs a click that covers every file, or a check that never failed", () => {
  exploreSequences((_, { type }, { effect }, history) => {
    if (effect !== "upload" || type === "uploadClicked") return;
    const holdEvents = history.slice(history.indexOf("filesPicked", history.lastIndexOf("end") + 1));
    if (type === "checkPassed") {
      assert.ok(!holdEvents.includes("checkFailed") && !holdEvents.includes("applyStarted"));
    } else {
      assert.equal(type, "applySucceeded");
      assert.ok(holdEvents.lastIndexOf("applyStarted") > holdEvents.lastIndexOf("filesPicked"));
    }
  });
});

test("a passed check and a successful Apply upload", () => {
  assert.equal(getLastEffect("filesPicked", "checkPassed"), "upload");
  assert.equal(getLastEffect("filesPicked", "checkFailed", "applyStarted", "applySucceeded"), "upload");
  assert.equal(
    getLastEffect("filesPicked", "applyStarted", "applyFailed", "applyStarted", "applySucceeded"),
    "upload",
  );
});

test("an Apply that ends after a cancel uploads nothing, not even later files", () => {
  const cancelledApply = ["filesPicked", "applyStarted", "cancelClicked"];
  assert.equal(getLastEffect(...cancelledApply, "applySucceeded"), undefined);
  assert.equal(getLastEffect(...cancelledApply, "filesPicked", "applySucceeded"), undefined);
});
