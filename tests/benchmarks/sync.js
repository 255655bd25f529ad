// Measures the sync engine and the rate limiter on a simulated site, at the usual size and at ten times that.
//
//   node --expose-gc tests/benchmarks/sync.js
//
// The clock is virtual, and the daemon is a fake whose work is included. Exits with status 1 if the result differs
// from the site, a cost grows faster than the account, or the requests exceed half of the site's limit.

import assert from "node:assert/strict";
import { RATE_LIMIT, Simulation } from "../support/sync-simulation.js";

// How far the cost of one request at ten times the size may exceed that at the usual size: measurement noise.
const MAX_COST_RATIO = 1.3;
const MEMORY_SAMPLE_COUNT = 10;

function measureHeapBytes() {
  gc();
  return process.memoryUsage().heapUsed;
}

async function measureSync(scale) {
  const simulation = new Simulation(1000 * scale, 30 * scale, 5000 * scale);
  const [startTime, startBytes, startUsage] = [simulation.now, measureHeapBytes(), process.threadCpuUsage()];
  let [callCount, peakBytes] = [0, 0];
  simulation.beforeCall = () => {
    if (++callCount % ((12_000 * scale) / MEMORY_SAMPLE_COUNT) === 0)
      peakBytes = Math.max(peakBytes, measureHeapBytes() - startBytes);
  };
  await simulation.runSync();
  const { user, system } = process.threadCpuUsage(startUsage);
  assert.deepEqual(simulation.getStoredSite(), simulation.site);
  const result = {
    requestCount: simulation.requests.length,
    cpuSeconds: (user + system) / 1e6,
    heapMegabytes: peakBytes / 1e6,
    siteHours: (simulation.now - startTime) / 3_600_000,
  };
  simulation.beforeCall = () => undefined;
  await simulation.runSync();
  const secondRequestCount = simulation.requests.length - result.requestCount;
  return { ...result, secondRequestCount, peakRequestCount: simulation.getPeakRequestCount() };
}

// The first run warms up the compiler.
await measureSync(0.2);
const [usual, large] = [await measureSync(1), await measureSync(10)];
console.table({ usual, large });
for (const cost of ["requestCount", "cpuSeconds", "heapMegabytes", "siteHours"])
  assert.ok(large[cost] <= 10 * MAX_COST_RATIO * usual[cost], `${cost} grows faster than the account.`);
assert.ok(Math.max(usual.peakRequestCount, large.peakRequestCount) <= RATE_LIMIT.requestCount / 2);
