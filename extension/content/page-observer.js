// Schedules page scans. One MutationObserver serves all consumers, within a CPU budget.

// After a scan that took 1 ms, a mutation without user activity waits 500 ms: 0.2% of the main thread.
// This factor, the bounds of the interval and the two durations below are chosen by judgement.
const SCAN_INTERVAL_FACTOR = 500;
const MIN_SCAN_INTERVAL_MS = 250;
const MAX_SCAN_INTERVAL_MS = 5000;
// For this long after a user event, a mutation is probably its result, and is scanned after one frame.
const USER_ACTIVITY_WINDOW_MS = 1000;
const FRAME_DURATION_MS = 16;

/**
 * Calls `scanPage` at once, and again after each user event or (throttled) DOM mutation.
 * @param {() => void} scanPage
 * @param {AbortSignal} signal Stops the scans.
 * @returns {(isUrgent: boolean) => void} Requests a scan. One that is not urgent is throttled like a mutation.
 */
export function watchPage(scanPage, signal) {
  let throttleEndTime = 0;
  let activityEndTime = 0;
  let timer = 0;
  let scheduledTime = Infinity;

  // It is disconnected while a scan is scheduled, so that a busy page creates no mutation records.
  const observer = new MutationObserver(() => requestScan(false));

  /** @param {boolean} isUrgent */
  function requestScan(isUrgent) {
    const now = performance.now();
    if (isUrgent) scheduleScan(now);
    else scheduleScan(now < activityEndTime ? now + FRAME_DURATION_MS : throttleEndTime);
  }

  /** @param {number} time By `performance.now()`. An earlier scheduled scan takes precedence. */
  function scheduleScan(time) {
    if (time >= scheduledTime || signal.aborted) return;
    observer.disconnect();
    clearTimeout(timer);
    scheduledTime = time;
    timer = setTimeout(runScan, time - performance.now());
  }

  function runScan() {
    scheduledTime = Infinity;
    const startTime = performance.now();
    scanPage();
    const intervalMs = (performance.now() - startTime) * SCAN_INTERVAL_FACTOR;
    throttleEndTime = startTime + Math.min(Math.max(intervalMs, MIN_SCAN_INTERVAL_MS), MAX_SCAN_INTERVAL_MS);
    observer.observe(document, {
      subtree: true,
      childList: true,
      attributeFilter: ["class", "style", "hidden", "open"],
    });
  }

  const handleUserEvent = () => {
    activityEndTime = performance.now() + USER_ACTIVITY_WINDOW_MS;
    requestScan(true);
  };
  for (const type of ["click", "input", "change", "popstate"]) {
    window.addEventListener(type, handleUserEvent, { capture: true, passive: true, signal });
  }
  signal.addEventListener("abort", () => {
    observer.disconnect();
    clearTimeout(timer);
  });
  handleUserEvent();
  return requestScan;
}
