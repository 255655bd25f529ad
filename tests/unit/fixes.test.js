// What a run of fixes reports when the site or its tab fails.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { ENABLED_ORIGIN, installFakeBrowser } from "./fake-browser.js";

const ACCOUNT = "hub.example/ada";
const [PUBLIC, ONLY_ME] = [{ allow: ["public"] }, { allow: [] }];
const TAB = { id: 1, url: ENABLED_ORIGIN };

await installFakeBrowser((path, { photos, is_pending }) => {
  if (path === "/v1/photos") return [200, { photos: [{ id: photos[0] }] }];
  const isChanged = photos[0].access.view.allow.length === 0;
  if (path === "/v1/fixes/prepare")
    return [200, isChanged ? { outcome: "already" } : { access: { view: ONLY_ME } }];
  return [200, { outcome: isChanged ? "done" : is_pending ? "unknown" : "refused" }];
});
Object.assign(chrome.tabs, { query: async () => [TAB], get: async () => TAB });
// A step's timeout would otherwise keep the process running.
const setReferencedTimeout = setTimeout;
globalThis.setTimeout = (...parameters) => setReferencedTimeout(...parameters).unref();
const { fixRuns, startFixRun } = await import("../../extension/background/fixes.js");

/**
 * Fixes the photos "a" and "b", and returns the run's reason and outcomes.
 * `handleFirstWrite(applyChange)` returns the tab's response to the first write.
 * `earlierResults` are the results of an earlier run, and `rules` the audiences on the site.
 */
async function runFixes(handleFirstWrite, earlierResults, rules = { a: PUBLIC, b: PUBLIC }) {
  let writeCount = 0;
  chrome.tabs.sendMessage = async (_, { type, update }) => {
    if (type === "getPageState") return { user: "ada", canUpdateAudiences: true };
    const { photo, access } = update;
    const applyChange = () => Object.assign(rules, { [photo.id]: access.view });
    if (access && writeCount++ === 0) return handleFirstWrite(applyChange);
    if (access) applyChange();
    return { observations: [{ photos: [{ id: photo.id, access: { view: rules[photo.id] } }] }] };
  };
  const tasks = ["a", "b"].map((photo) => ({ type: "narrow", photo, rule: ONLY_ME }));
  while (!startFixRun({ account: ACCOUNT, tasks, results: earlierResults })) await setImmediate();
  while ((await fixRuns.getRun()).isRunning) await setImmediate();
  const { reason, results } = await fixRuns.getRun();
  return { reason, outcomes: results.map(({ outcome }) => outcome) };
}

test("a write that failed after it took effect is done", async () => {
  const run = await runFixes((applyChange) => applyChange() && { reason: "siteFailed" });
  assert.deepEqual(run, { reason: undefined, outcomes: ["done", "done"] });
});

test("a refused photo does not stop the others", async () => {
  const run = await runFixes(() => ({ reason: "audienceFixedOnSite" }));
  assert.deepEqual(run, { reason: undefined, outcomes: ["failed", "done"] });
});

test("an unanswered write is unconfirmed, and ends the run", async () => {
  const run = await runFixes(() => ({ reason: "siteSilent" }));
  assert.deepEqual(run, { reason: "siteSilent", outcomes: ["unconfirmed"] });
});

test("a retry keeps the earlier results, and skips their tasks", async () => {
  const run = await runFixes(() => ({ reason: "siteSilent" }), [{ photo: "a", outcome: "done" }]);
  assert.deepEqual(run, { reason: "siteSilent", outcomes: ["done", "unconfirmed"] });
  const { results } = await fixRuns.getRun();
  assert.deepEqual(
    results.map(({ photo }) => photo),
    ["a", "b"],
  );
});

test("a retry counts an unconfirmed change that took effect as done", async () => {
  const earlierResults = [{ photo: "a", outcome: "unconfirmed" }];
  const run = await runFixes(undefined, earlierResults, { a: ONLY_ME, b: ONLY_ME });
  assert.deepEqual(run.outcomes, ["done", "already"]);
});

test("a rate-limited write is repeated", async () => {
  const run = await runFixes(() => ({ reason: "siteRateLimited", retryAt: Date.now() }));
  assert.deepEqual(run, { reason: undefined, outcomes: ["done", "done"] });
});

test("cancelling ends the run after the current photo", async () => {
  const run = await runFixes((applyChange) => {
    fixRuns.cancelRun();
    return applyChange() && { reason: "siteFailed" };
  });
  assert.deepEqual(run, { reason: "fixesCancelled", outcomes: ["done"] });
});
