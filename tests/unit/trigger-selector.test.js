import assert from "node:assert/strict";
import { test } from "node:test";
import { TriggerSelector } from "../../extension/content/trigger-selector.js";

const FRIEND = { kind: "friend", key: "friend" };
const createDraft = (text) => ({ kind: "photo", key: "compose", photo: { text } });

test("a friend trigger opens over a draft, until the draft changes", () => {
  const selector = new TriggerSelector();
  assert.equal(selector.selectTrigger(undefined, createDraft("a")).kind, "photo");
  assert.equal(selector.selectTrigger(FRIEND, createDraft("a")), FRIEND);
  assert.equal(selector.selectTrigger(FRIEND, createDraft("a")), FRIEND);
  assert.equal(selector.selectTrigger(FRIEND, createDraft("ab")).kind, "photo");
  assert.equal(selector.selectTrigger(FRIEND, undefined), undefined);
});

test("the draft's popup returns when the friend's is closed, which stays closed", () => {
  const selector = new TriggerSelector();
  selector.selectTrigger(FRIEND, createDraft("a"));
  assert.equal(selector.selectTrigger(FRIEND, createDraft("a"), FRIEND.key).kind, "photo");
  assert.equal(selector.selectTrigger(FRIEND, createDraft("a")).kind, "photo");
});
