import assert from "node:assert/strict";
import { test } from "node:test";
import { countAppliedChanges, createSteps, refreshStep } from "../../extension/background/plan-steps.js";

const createRecords = (...ids) => ids.map((id) => ({ id, aliases: [] }));
const createPlan = (id, joinIds, leaveIds) => ({
  id,
  aliases: [],
  join: createRecords(...joinIds),
  leave: createRecords(...leaveIds),
});
const formatStep = ({ group, join, leave }) =>
  [group.id, ...join.map(({ id }) => `+${id}`), ...leave.map(({ id }) => `-${id}`)].join("");

test("steps respect the batch size, and all joins precede all leaves", () => {
  const steps = createSteps([createPlan("work", [], ["a"]), createPlan("family", ["a", "b", "c"], [])], 2);
  assert.deepEqual(steps.map(formatStep), ["family+a+b", "family+c", "work-a"]);
});

test("a refreshed step loses cancelled changes and follows its group's new id", () => {
  const [step] = createSteps([createPlan("named:Choir", ["a", "b"], [])], 2);
  const plan = { ...createPlan("7", ["b", "c"], []), aliases: ["named:Choir"] };
  assert.equal(formatStep(refreshStep(step, [plan])), "7+b");
  assert.equal(formatStep(refreshStep(step, [])), "named:Choir");
});

test("a change counts as applied only if the site's membership confirms it", () => {
  const step = { join: createRecords("a", "b"), leave: createRecords("c", "d") };
  const observation = {
    friends: [{ id: "hash-a", aliases: ["a"] }],
    groups: [
      { id: "7", members: ["hash-a", "c"] },
      { id: "8", members: ["b"] },
    ],
  };
  assert.equal(countAppliedChanges(step, [observation]), 2);
  assert.equal(countAppliedChanges(step, []), 0);
});
