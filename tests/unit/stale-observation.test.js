import assert from "node:assert/strict";
import { test } from "node:test";
import { updateStaleObservation } from "../../extension/background/stale-observation.js";

/** The updated observation, as the daemon receives it. */
const updateAndSerialize = (stale, newer) => JSON.parse(JSON.stringify(updateStaleObservation(stale, newer)));
const updateGroup = (stale, newer) =>
  updateAndSerialize({ groups: [{ id: "g", ...stale }] }, { groups: [{ id: "g", ...newer }] }).groups[0];

test("a friend is matched by alias, and keeps what the newer observation does not replace", () => {
  const stale = { id: "1", name: "Old", mutuals: ["2"], attributes: { city: ["Rome"], school: ["MIT"] } };
  const newer = { id: "hash", aliases: ["1"], name: "New", mutuals: ["3"], attributes: { city: ["Oslo"] } };
  assert.deepEqual(updateAndSerialize({ friends: [stale] }, { friends: [newer] }).friends, [
    { id: "1", name: "New", mutuals: ["2"], attributes: { city: ["Oslo"], school: ["MIT"] } },
  ]);
});

test("a photo's audience does not revert", () => {
  const stale = { photos: [{ id: "p", access: { view: { allow: ["public"] }, comment: { allow: [] } } }] };
  const updateAccess = (access) =>
    updateAndSerialize(stale, { photos: [{ id: "p", access }] }).photos[0].access;
  assert.deepEqual(updateAccess({ view: { allow: [] } }), { view: { allow: [] }, comment: { allow: [] } });
  assert.deepEqual(updateAccess({}), {});
});

test("newer membership changes survive a stale member list", () => {
  const stale = { members: ["a", "b"], complete: true };
  assert.deepEqual(updateGroup(stale, { members: ["c"], removed: ["a"] }), {
    id: "g",
    members: ["c", "a", "b"],
    removed: ["a"],
    complete: true,
  });
  assert.deepEqual(updateGroup(stale, { members: ["b"], complete: true }).members, ["b"]);
  assert.deepEqual(updateGroup({ removed: ["a", "b"] }, { members: ["a"] }).removed, ["b"]);
});

test("a stale complete list deletes no newer friend, and revives no deleted one", () => {
  const stale = { all_friends: true, friends: [{ id: "a" }, { id: "b" }] };
  assert.deepEqual(updateAndSerialize(stale, { friends: [{ id: "c" }] }), { friends: stale.friends });
  assert.deepEqual(updateAndSerialize(stale, { all_friends: true, friends: [{ id: "a" }] }), {
    friends: [{ id: "a" }, { id: "b", gone: true }],
  });
  assert.deepEqual(updateAndSerialize(stale, { photos: [{ id: "p" }] }), stale);
});

test("invalid records are left for the daemon to reject", () => {
  const stale = { friends: [null, { id: "a", aliases: 1 }] };
  assert.deepEqual(updateAndSerialize(stale, { friends: "text" }), stale);
});
