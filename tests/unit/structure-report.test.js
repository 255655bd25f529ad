import assert from "node:assert/strict";
import { test } from "node:test";
import { describeExchangeStructure } from "../../extension/content/structure-report.js";

test("a report keeps field names and types, and no value, id or map key", () => {
  const exchange = {
    method: "POST",
    url: "https://hub.example/api/bea/lists?token=secret",
    status: 200,
    body: "name=Bea",
    responseBody: JSON.stringify({ ids: [1, 2], user42: null, users: { bea: { age: 3 }, cal: { age: 4 } } }),
  };
  assert.deepEqual(describeExchangeStructure(exchange, { requests: /\/api\/.+\/lists/ }), {
    method: "POST",
    path: "/api/*/lists",
    status: 200,
    body: "not JSON",
    reply: { ids: ["number"], "*": "null", users: { "*": { age: "number" } } },
  });
});
