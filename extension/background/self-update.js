// Reloads the extension after an upgrade has replaced the files in its directory.

import { logBackgroundError } from "./error-log.js";
import { countPendingObservations } from "./outbox.js";
import { persistentStorage } from "./persistent-storage.js";

// A reload ends held uploads and runs, which send a message every second or so. It waits for this long without
// one, which is less than the 30 s after which the browser terminates this script. Chosen by judgement.
const QUIET_PERIOD_MS = 10_000;

/** @type {string | undefined} */
let pendingBuild;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let reloadTimer;

/**
 * Schedules a reload if `build` is not the one that is loaded. Only the directory that `whosees setup` writes has
 * a build name, so an extension from a store or a clone never reloads.
 * @param {string | null} build The `version_name` in that directory's manifest, as the daemon reports it.
 */
export function scheduleReload(build) {
  const loadedBuild = chrome.runtime.getManifest().version_name;
  pendingBuild = build && loadedBuild && build !== loadedBuild ? build : undefined;
  resetReloadTimer();
}

/** Restarts the quiet period of a scheduled reload. */
export function resetReloadTimer() {
  clearTimeout(reloadTimer);
  if (pendingBuild)
    reloadTimer = setTimeout(
      () => reloadExtension().catch((error) => logBackgroundError("reloadExtension", error)),
      QUIET_PERIOD_MS,
    );
}

async function reloadExtension() {
  // A reload erases the outbox. Its next delivery schedules the reload again.
  if (await countPendingObservations()) return;
  // Once for each build: the user may have loaded a copy of the directory, which stays as it is.
  if ((await persistentStorage.get("reloadedBuild")) === pendingBuild) return;
  await persistentStorage.set("reloadedBuild", pendingBuild);
  chrome.runtime.reload();
}
