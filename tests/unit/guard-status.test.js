import assert from "node:assert/strict";
import { test } from "node:test";
import { ENABLED_ORIGIN, installFakeBrowser } from "./fake-browser.js";

await installFakeBrowser(() => [200, { remove_location: true }]);
const { guardScriptHandlers } = await import("../../extension/background/handlers/guard.js");
const { getRemoveLocationSetting } = await import("../../extension/background/picked-images.js");
const { resetPairingAttempt } = await import("../../extension/background/pairing.js");

const site = { tabId: 1, origin: ENABLED_ORIGIN };
const getStatus = () => guardScriptHandlers.getGuardStatus({ preloadsModel: false }, site);

test("without the daemon, files are held only if the user always removes the location", async (context) => {
  const disconnectDaemon = () =>
    context.mock.method(globalThis, "fetch", () => Promise.reject(new TypeError()));
  chrome.runtime.sendNativeMessage = () => Promise.reject(new Error());
  const fetchMock = disconnectDaemon();
  assert.equal(await getStatus(), "unavailable");

  fetchMock.mock.restore();
  resetPairingAttempt();
  assert.equal(await getRemoveLocationSetting(), true);
  disconnectDaemon();
  assert.equal(await getStatus(), "on");
  const message = { files: [{ id: "1", file_name: "IMG_1.jpg", analysis: "failed" }], scope: "all" };
  assert.deepEqual(await guardScriptHandlers.checkFiles(message, site), { shouldHold: true });
});
