import assert from "node:assert/strict";
import { test } from "node:test";
import { parseRetryTime, sendSiteRequest } from "../../extension/adapters/write.js";
import { detectMissedPopup, isNewerVersion } from "../../extension/content/adapter-warnings.js";
import { FriendEvidence } from "../../extension/content/friend-evidence.js";
import { adapter, createRandom, RATE_LIMIT, Simulation } from "../support/sync-simulation.js";

const createErrorResponse = (status, headers) => new Response("", { status, headers });

async function createSyncedSimulation() {
  const simulation = new Simulation(90, 2, 100);
  await simulation.runSync();
  simulation.requests = [];
  simulation.isSynced = false;
  return simulation;
}

test("interruptions and wrong answers change neither the result nor the bound on the request rate", async () => {
  for (let seed = 0; seed < 5; seed++) {
    const random = createRandom(seed);
    const simulation = new Simulation(90, 2, 100);
    const faults = [
      () => createErrorResponse(429, { "Retry-After": "20" }),
      () => createErrorResponse(429),
      () => createErrorResponse(500),
      () => new Response("<html>"),
      () => Response.json([]),
    ];
    simulation.interceptRequest = () => (random() < 0.1 ? faults[Math.floor(random() * 5)]() : undefined);
    simulation.beforeCall = () => assert.ok(random() > 0.03, "interrupted");
    let interruptionCount = 0;
    while (!(await simulation.runSync().catch(({ message }) => assert.equal(message, "interrupted"))))
      interruptionCount++;
    assert.ok(interruptionCount > 3);
    assert.deepEqual(simulation.getStoredSite(), simulation.site);
    assert.ok(simulation.isSynced);
    assert.ok(simulation.requests.length < 300);
    assert.ok(simulation.getPeakRequestCount() <= RATE_LIMIT.requestCount / 2);
  }
});

test("a second sync reads only the listings and the new details, and notices deletions", async () => {
  const simulation = await createSyncedSimulation();
  const { site } = simulation;
  site.friends.shift();
  site.groups.g0.splice(0, 2);
  delete site.groups.g1;
  site.photos = [...site.photos.slice(1), "p100"];
  await simulation.runSync();
  assert.deepEqual(simulation.getStoredSite(), site);
  const detailUrls = simulation.requests.map(({ url }) => url).filter((url) => !url.includes("page="));
  assert.deepEqual(detailUrls, ["/audience?id=p100"]);

  await simulation.runSync({ isFull: true });
  assert.ok(simulation.requests.some(({ url }) => url === "/audience?id=p5"));
});

test("a record that a deletion shifts onto an earlier page is not marked as deleted", async () => {
  const simulation = await createSyncedSimulation();
  simulation.interceptRequest = ({ pathname, search }) => {
    if (pathname === "/photos" && search.endsWith("page=1") && simulation.site.photos[0] === "p0")
      simulation.site.photos.shift();
  };
  await simulation.runSync();
  assert.equal(simulation.stored.photos.get("p40").gone, false);
});

test("a list that stays empty deletes nothing until the user confirms it", async () => {
  const simulation = await createSyncedSimulation();
  simulation.site.photos = [];
  assert.equal((await simulation.runSync()).incompleteReason, "syncManyMissing");
  assert.equal(simulation.getStoredSite().photos.length, 100);
  assert.ok(!simulation.isSynced);
  await simulation.runSync({ confirmsDeletions: true });
  assert.deepEqual(simulation.getStoredSite(), simulation.site);
});

test("a listing that keeps failing stops the sync, and deletes nothing", async () => {
  for (const [status, reason] of Object.entries({
    500: "siteFailed",
    404: "syncRefused",
    401: "siteSessionEnded",
  })) {
    const simulation = await createSyncedSimulation();
    simulation.interceptRequest = ({ search }) =>
      search.endsWith("page=1") ? createErrorResponse(Number(status)) : undefined;
    await assert.rejects(simulation.runSync(), { message: reason });
    assert.deepEqual(simulation.getStoredSite(), simulation.site);
    assert.ok(!simulation.isSynced);
  }
});

test("an unread audience leaves the account incomplete, and hidden mutual friends do not", async () => {
  const simulation = new Simulation(5, 1, 5);
  const statuses = { "?id=p1": 500, "?id=f1": 403 };
  simulation.interceptRequest = ({ search }) => statuses[search] && createErrorResponse(statuses[search]);
  const run = await simulation.runSync();
  assert.deepEqual(
    [run.incompleteReason, run.failedCount, simulation.isSynced],
    ["syncIncomplete", 1, false],
  );
  delete statuses["?id=p1"];
  await simulation.runSync();
  assert.deepEqual(simulation.getStoredSite(), simulation.site);
  assert.ok(simulation.isSynced);
});

test("a forgotten friend is neither read nor kept in the checkpoint", async () => {
  const simulation = new Simulation(5, 1, 1);
  simulation.forgottenIds = ["f3"];
  simulation.beforeCall = () => assert.doesNotMatch([...simulation.entries.values()].join(), /"f3"/);
  await simulation.runSync();
  const isRead = (id) => simulation.requests.some(({ url }) => url === `/mutuals?id=${id}`);
  assert.deepEqual([isRead("f2"), isRead("f3")], [true, false]);
});

test("other requests share the sync's allowance, and the site's Retry-After", async () => {
  const simulation = new Simulation(110, 1, 0);
  await simulation.runSync();
  const sendUntilRefused = async () => {
    while (true) await sendSiteRequest("/friends");
  };
  const { retryAt } = await sendUntilRefused().catch((error) => error);
  assert.equal(simulation.getPeakRequestCount(), RATE_LIMIT.requestCount / 2);

  simulation.now = retryAt;
  simulation.interceptRequest = () => createErrorResponse(429, { "Retry-After": "600" });
  await assert.rejects(sendSiteRequest("/friends"), { message: "siteRateLimited" });
  const requestCount = simulation.requests.length;
  simulation.now += 590_000;
  await assert.rejects(sendSiteRequest("/friends"), { retryAt: simulation.now + 10_000 });
  assert.equal(simulation.requests.length, requestCount);
});

test("the retry time is read as a duration, a date or epoch seconds", () => {
  const { now } = new Simulation(0, 0, 0);
  const time = now + 60_000;
  for (const headers of [
    { "Retry-After": "60" },
    { "Retry-After": new Date(time).toUTCString() },
    { "X-RateLimit-Reset": new Date(time).toISOString() },
    { "RateLimit-Reset": String(time / 1000) },
  ])
    assert.equal(parseRetryTime(new Headers(headers)), time);
  assert.equal(parseRetryTime(new Headers({ "Retry-After": "soon" })), undefined);
});

test("someone whom the user adds is read once, and stored only if they are a friend", async () => {
  const simulation = new Simulation(5, 1, 0);
  const { promise, resolve } = Promise.withResolvers();
  const evidence = new FriendEvidence(adapter.sync, { reportObservations: resolve }, () => {});
  const friend = { id: "new", name: "Bea" };
  assert.deepEqual(evidence.completeFriend(friend), friend);
  assert.equal((await promise)[0].known_only, true);
  assert.deepEqual(evidence.completeFriend(friend), { ...friend, mutuals: ["f0", "f1", "f2"] });
  assert.equal(simulation.requests.length, 1);
});

test("versions are compared by their numbers, as far as the tested one has any", () => {
  assert.ok(isNewerVersion("11.10", "11.4.1") && isNewerVersion("2026.08-rc", "2026.05"));
  assert.ok(!isNewerVersion("5.0.4+glitch", "5.0") && !isNewerVersion("4.9", "5.0"));
  assert.ok(!isNewerVersion(undefined, "5.0") && !isNewerVersion("5.0", undefined));
});

test("only a photo that was just posted from this tab can have missed its popup", () => {
  const createPhotos = (ageMs) => [{ id: "p", posted_at: new Date(Date.now() - ageMs).toISOString() }];
  assert.equal(detectMissedPopup({ tabState: {} }, createPhotos(0), true), true);
  assert.equal(detectMissedPopup({ tabState: { photoPopupTime: Date.now() } }, createPhotos(0), true), false);
  assert.equal(detectMissedPopup({ tabState: {} }, createPhotos(0), false), undefined);
  assert.equal(detectMissedPopup({ tabState: {} }, createPhotos(3_600_000), true), undefined);
});
