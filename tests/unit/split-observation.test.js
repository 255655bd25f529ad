import assert from "node:assert/strict";
import { test } from "node:test";
import { countRecords, sliceRecords } from "../../extension/background/split-observation.js";

const OBSERVATION = {
  account: "hub/ada",
  all_friends: true,
  friends: [{ id: "a" }, { id: "b" }],
  groups: [{ id: "g" }],
  photos: [{ id: "p" }],
};

test("a slice spans record kinds, and does not claim a complete list", () => {
  assert.deepEqual(sliceRecords(OBSERVATION, 1, 3), {
    account: "hub/ada",
    friends: [{ id: "b" }],
    groups: [{ id: "g" }],
  });
  assert.deepEqual(sliceRecords(OBSERVATION, 0, 0), { account: "hub/ada" });
});

test("a value that is not a list counts as one record", () => {
  assert.equal(countRecords(OBSERVATION), 4);
  assert.equal(countRecords({ friends: "text", groups: null }), 1);
});
