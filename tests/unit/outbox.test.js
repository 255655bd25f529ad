import assert from "node:assert/strict";
import { test } from "node:test";
import { installFakeBrowser } from "./fake-browser.js";

const ACCOUNT = "hub.example/ada";
const storedFriends = {};
/** The daemon responds with status 500 to an observation that contains this text. */
let failureTrigger;

function handleRequest(_, observation) {
  if (failureTrigger && JSON.stringify(observation).includes(failureTrigger))
    return [500, { error: { code: "internal" } }];
  const { friends = [] } = observation;
  if (friends.some(({ id }) => id === "invalid")) return [400, { error: { code: "invalid" } }];
  for (const friend of friends) storedFriends[friend.id] = { ...storedFriends[friend.id], ...friend };
  return [200, {}];
}

await installFakeBrowser(handleRequest, {
  "outbox 1": JSON.stringify({ account: ACCOUNT, friends: [{ id: "persisted" }] }),
});
const { countPendingObservations, deliverObservations, retryAllEntries } = await import(
  "../../extension/background/outbox.js"
);
const { getDroppedCount } = await import("../../extension/background/dropped.js");

const deliverFriends = (...friends) => deliverObservations({ account: ACCOUNT, friends });

test("an entry that version 0.1.0 persisted is delivered", async () => {
  await deliverObservations();
  assert.deepEqual(storedFriends.persisted, { id: "persisted" });
});

test("an invalid record is counted as dropped, and the others are stored", async () => {
  await deliverFriends({ id: "a" }, { id: "invalid" }, { id: "b" });
  assert.ok(storedFriends.a && storedFriends.b);
  assert.equal(await getDroppedCount(ACCOUNT), 1);
});

test("an entry that fails blocks the queue until the alarm, and is retried later", async () => {
  failureTrigger = "first";
  await deliverFriends({ id: "first" });
  await deliverFriends({ id: "second" });
  assert.equal(await countPendingObservations(), 2);
  await retryAllEntries();
  assert.ok(storedFriends.second && !storedFriends.first);
  failureTrigger = undefined;
  await retryAllEntries();
  assert.ok(storedFriends.first);
  assert.equal(await countPendingObservations(), 0);
});

test("a retried entry keeps its own data, and does not overwrite newer data", async () => {
  failureTrigger = "Climber";
  await deliverFriends({ id: "bea", name: "Old", bio: "Climber" });
  await deliverFriends({ id: "bea", name: "New" });
  await retryAllEntries();
  await deliverFriends({ id: "bea", name: "Newest" });
  await deliverObservations({ account: "other.example/ada", friends: [{ id: "bea", bio: "Singer" }] });
  failureTrigger = undefined;
  await retryAllEntries();
  assert.deepEqual(storedFriends.bea, { id: "bea", name: "Newest", bio: "Climber" });
});
