import assert from "node:assert/strict";
import { test } from "node:test";
import { appendLogEntry, MAX_LOG_ENTRIES } from "../../extension/background/error-log.js";
import { summarizeError } from "../../extension/shared/error-log.js";

const SUMMARY = { operation: "parsePage", name: "TypeError", code: "", location: "adapters/x.js:7" };
const TIME = new Date(0);

test("a summary has the class and the extension's stack frame, and no message or page URL", () => {
  const error = new TypeError("Bea has no id");
  error.stack = `TypeError: Bea has no id
    at https://hub.example/bea/app.js:1:2
    at parse (chrome-extension://id/adapters/x.js:7:3)`;
  assert.deepEqual(summarizeError("parsePage", error), SUMMARY);
  assert.deepEqual(summarizeError("parsePage", "Bea"), { ...SUMMARY, name: "string", location: "" });
});

test("unknown fields and fields that are not identifiers are not stored", () => {
  const summary = {
    operation: "Bea Smith",
    name: ["Error"],
    code: "bea@hub",
    location: "//hub",
    user: "bea",
  };
  assert.deepEqual(appendLogEntry([], summary, TIME), [
    { operation: "", name: "", code: "", location: "", count: 1, lastTime: TIME.toISOString() },
  ]);
});

test("a repeated error is counted and becomes the most recent entry", () => {
  const summaries = [SUMMARY, { ...SUMMARY, name: "RangeError" }, SUMMARY];
  const entries = summaries.reduce((log, summary) => appendLogEntry(log, summary, TIME), []);
  assert.deepEqual(
    entries.map(({ name, count }) => `${name} ${count}`),
    ["RangeError 1", "TypeError 2"],
  );
});

test("the oldest entry is evicted from a full log", () => {
  let entries = [];
  for (let line = 0; line <= MAX_LOG_ENTRIES; line++)
    entries = appendLogEntry(entries, { ...SUMMARY, location: `a.js:${line}` }, TIME);
  assert.equal(entries.length, MAX_LOG_ENTRIES);
  assert.equal(entries[0].location, "a.js:1");
});
