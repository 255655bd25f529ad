import assert from "node:assert/strict";
import { test } from "node:test";
import { ENABLED_ORIGIN, installFakeBrowser } from "./fake-browser.js";

await installFakeBrowser(() => [500, { error: { code: "internal", message: "/home/ada is full" } }]);
const { handleMessage } = await import("../../extension/background/router.js");
const { contentScriptHandlers } = await import("../../extension/background/handlers/content-script.js");
const { extensionPageHandlers } = await import("../../extension/background/handlers/extension-page.js");
const { guardPopupHandlers, guardScriptHandlers } = await import(
  "../../extension/background/handlers/guard.js"
);
const { popupHandlers } = await import("../../extension/background/handlers/popup.js");

const tab = { id: 1, url: `${ENABLED_ORIGIN}/photos` };
const CONTENT_SCRIPT = { url: tab.url, origin: ENABLED_ORIGIN, tab };
const POPUP = { url: "chrome-extension://id/popup/popup.html", tab };
const DASHBOARD = { url: "chrome-extension://id/dashboard/dashboard.html" };

const getErrorCode = async (message, sender) => (await handleMessage(message, sender)).error?.code;

test("each sender reaches only its own handlers", async () => {
  const handlerMaps = new Map([
    [CONTENT_SCRIPT, { ...contentScriptHandlers, ...guardScriptHandlers }],
    [{ url: "chrome-extension://id/popup/guard.html", tab }, guardPopupHandlers],
    [POPUP, popupHandlers],
    [DASHBOARD, extensionPageHandlers],
  ]);
  const types = [...handlerMaps.values().flatMap(Object.keys), "constructor"];
  for (const [sender, handlers] of handlerMaps) {
    assert.equal(await getErrorCode({ type: "logError" }, sender), undefined);
    for (const type of types.filter((type) => !Object.hasOwn(handlers, type)))
      assert.equal(await getErrorCode({ type }, sender), "not_allowed", type);
  }
});

test("a site's path does not grant the dashboard's privileges", async () => {
  const sender = { ...CONTENT_SCRIPT, url: `${ENABLED_ORIGIN}/dashboard/dashboard.html` };
  assert.equal(await getErrorCode({ type: "getErrorLog" }, sender), "not_allowed");
});

test("disabled sites, private tabs and sandboxed documents are refused", async () => {
  const origin = "https://other.example";
  for (const [sender, expectedCode] of [
    [{ url: origin, origin, tab }, "site_disabled"],
    [{ ...POPUP, tab: { id: 1, url: origin } }, "site_disabled"],
    [{ ...CONTENT_SCRIPT, tab: { ...tab, incognito: true } }, "site_disabled"],
    [{ ...CONTENT_SCRIPT, origin: "null" }, "not_allowed"],
  ])
    assert.equal(await getErrorCode({ type: "logError" }, sender), expectedCode);
});

test("a content script gets the daemon's error code without its message", async () => {
  const response = await handleMessage({ type: "inspectImage", image: "" }, CONTENT_SCRIPT);
  assert.deepEqual(response, { error: { code: "internal", message: "" } });
});

test("an oversized message is refused", async () => {
  const message = { type: "saveTabState", state: "x".repeat(1_000_000) };
  assert.equal(await getErrorCode(message, CONTENT_SCRIPT), "too_large");
});

test("the rate limit applies to one tab and one time window", async (context) => {
  context.mock.timers.enable({ apis: ["Date"], now: Date.now() + 60_000 });
  const loadFromTab = (id) => getErrorCode({ type: "loadTabState" }, { ...CONTENT_SCRIPT, tab: { id } });
  for (let index = 0; index < 5000; index++) assert.equal(await loadFromTab(1), undefined);
  assert.equal(await loadFromTab(1), "too_many_messages");
  assert.equal(await loadFromTab(2), undefined);
  context.mock.timers.tick(10_001);
  assert.equal(await loadFromTab(1), undefined);
});

test("a frame reaches the guard only if its own site and its tab's are enabled", async () => {
  const frame = { url: "about:blank", origin: ENABLED_ORIGIN, frameId: 3, tab };
  const otherOrigin = "https://other.example";
  assert.equal(await getErrorCode({ type: "logError" }, frame), undefined);
  for (const changes of [{ origin: otherOrigin }, { origin: "null" }, { tab: { id: 1, url: otherOrigin } }])
    assert.equal(await getErrorCode({ type: "logError" }, { ...frame, ...changes }), "site_disabled");
});

test("enabling all sites admits the guard's messages, and no adapter's", async (context) => {
  const { persistentStorage } = await import("../../extension/background/persistent-storage.js");
  context.mock.method(persistentStorage, "get", async (key) => key === "allSites" || undefined);
  assert.equal(await getErrorCode({ type: "logError" }, CONTENT_SCRIPT), undefined);
  assert.equal(await getErrorCode({ type: "loadTabState" }, CONTENT_SCRIPT), "site_disabled");
  const privateSender = { ...CONTENT_SCRIPT, tab: { ...tab, incognito: true } };
  assert.equal(await getErrorCode({ type: "logError" }, privateSender), "site_disabled");
});
