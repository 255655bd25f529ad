// The reload of the extension after an upgrade, and its handshake with an outdated daemon.

import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { installFakeBrowser } from "./fake-browser.js";

const sessionItems = await installFakeBrowser(() => [200, {}]);
const { persistentStorage } = await import("../../extension/background/persistent-storage.js");
const { getVerifiedPairing, resetPairingAttempt } = await import("../../extension/background/pairing.js");
const { resetReloadTimer, scheduleReload } = await import("../../extension/background/self-update.js");

const storedItems = new Map();
persistentStorage.get = async (key) => storedItems.get(key);
persistentStorage.set = async (key, value) => storedItems.set(key, value);

test("the extension reloads once for a new build, after a quiet period", async ({ mock: { timers } }) => {
  timers.enable({ apis: ["setTimeout"] });
  const advanceTime = async (milliseconds) => {
    timers.tick(milliseconds);
    await new Promise(setImmediate);
  };
  chrome.runtime.reload = mock.fn();
  for (const [loadedBuild, build] of [
    [undefined, "new"],
    ["old", "old"],
    ["old", null],
  ]) {
    chrome.runtime.getManifest = () => ({ version: "0.2.0", version_name: loadedBuild });
    scheduleReload(build);
    await advanceTime(60_000);
  }
  scheduleReload("new");
  await advanceTime(9_000);
  resetReloadTimer();
  await advanceTime(9_000);
  assert.equal(chrome.runtime.reload.mock.callCount(), 0);
  await advanceTime(1_000);
  assert.equal(chrome.runtime.reload.mock.callCount(), 1);
  scheduleReload("new");
  await advanceTime(60_000);
  assert.equal(chrome.runtime.reload.mock.callCount(), 1);
});

test("a pairing by code asks the native host to replace an outdated daemon, and works without one", async () => {
  const codePairing = sessionItems.pairing;
  const hostPairing = { url: "http://127.0.0.1:2", token: "new" };
  storedItems.set("pairing", codePairing);
  chrome.runtime.getManifest = () => ({ version: "0.2.0" });
  for (const [sendNativeMessage, expectedPairing] of [
    [async () => hostPairing, hostPairing],
    [() => Promise.reject(new Error("No such host")), codePairing],
  ]) {
    delete sessionItems.pairing;
    resetPairingAttempt();
    chrome.runtime.sendNativeMessage = sendNativeMessage;
    assert.deepEqual(await getVerifiedPairing(), expectedPairing);
  }
});
