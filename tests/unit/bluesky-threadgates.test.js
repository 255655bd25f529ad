import assert from "node:assert/strict";
import { test } from "node:test";
import { buildGateRules, parseReplyRule } from "../../extension/adapters/bluesky/threadgates.js";

const MENTIONED_IDS = ["did:plc:bea", "did:plc:cal"];
const LISTS = Array.from({ length: 6 }, (_, index) => `group:at://did:plc:ada/app.bsky.graph.list/${index}`);

test("a threadgate that is built from a rule parses to that rule", () => {
  const people = MENTIONED_IDS.map((did) => `person:${did}`);
  for (const allow of [["public"], [], [LISTS[0], ...people, "friends"], LISTS.slice(1)]) {
    const rule = { allow, deny: [] };
    assert.deepEqual(parseReplyRule({ allow: buildGateRules(rule, MENTIONED_IDS) }, MENTIONED_IDS), rule);
  }
});

test("a rule that no threadgate expresses is refused", () => {
  for (const rule of [
    { allow: ["person:did:plc:bea"] },
    { allow: ["public"], deny: ["person:did:plc:bea"] },
    { allow: ["group:named:Family"] },
    { allow: LISTS },
  ])
    assert.throws(() => buildGateRules(rule, MENTIONED_IDS), { message: "notOffered" });
});
