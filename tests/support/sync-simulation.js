// A simulated site, daemon and clock, on which the real sync engine and rate limiter run in Node.

import { setRequestPacer } from "../../extension/adapters/write.js";
import { persistentStorage } from "../../extension/background/persistent-storage.js";
import { acquireRequestSlot, deferRequests } from "../../extension/background/rate-limiter.js";
import { Checkpoint } from "../../extension/background/sync/checkpoint.js";
import { SyncEngine } from "../../extension/background/sync/engine.js";
import { createRequestPacer } from "../../extension/content/request-pacer.js";
import { createSyncPlan, executeSyncCall } from "../../extension/content/sync-step.js";

const ORIGIN = "https://site.example";
const PAGE_SIZE = 40;
const RESPONSE_TIME_MS = 30;
export const RATE_LIMIT = { requestCount: 300, windowMs: 300_000 };

/** Returns a seeded generator of numbers in [0, 1). */
export function createRandom(seed) {
  let state = seed + 1;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}

const createListStep = (stage, toPage) => ({
  stage,
  createRequest: ({ step, groupId = "", page = 0 }) => ({ url: `/${step}?id=${groupId}&page=${page}` }),
  parse({ text }, task) {
    const ids = JSON.parse(text);
    const next = ids.length === PAGE_SIZE ? { page: (task.page ?? 0) + 1 } : undefined;
    return { itemCount: ids.length, next, ...toPage(ids, task) };
  },
});

const createDetailStep = (stage, toObservation) => ({
  stage,
  createRequest: ({ step, friendId, photoId }) => ({ url: `/${step}?id=${friendId ?? photoId}` }),
  parse: ({ text }, task) => ({ observations: [toObservation(JSON.parse(text), task)] }),
});

export const adapter = {
  name: "simulated",
  capabilities: {},
  rateLimits: [RATE_LIMIT],
  sync: {
    initialTasks: [{ step: "friends" }, { step: "groups" }, { step: "photos" }],
    getFriendTasks: ({ id }) => [{ step: "mutuals", friendId: id }],
    steps: {
      friends: createListStep("friends", (ids) => ({
        observations: [{ friends: ids.map((id) => ({ id })) }],
        tasks: ids.map((friendId) => ({ step: "mutuals", friendId })),
      })),
      groups: createListStep("friends", (ids) => ({
        observations: [{ groups: ids.map((id) => ({ id })) }],
        tasks: ids.map((groupId) => ({ step: "members", groupId })),
      })),
      members: createListStep("friends", (members, { groupId }) => ({
        observations: [{ groups: [{ id: groupId, members }] }],
      })),
      photos: createListStep("photos", (ids) => ({
        observations: [{ photos: ids.map((id) => ({ id })) }],
        tasks: ids.map((photoId) => ({ step: "audience", photoId })),
      })),
      audience: createDetailStep("audiences", ({ allow }, { photoId }) => ({
        photos: [{ id: photoId, access: { view: { allow: [...allow] } } }],
      })),
      mutuals: createDetailStep("mutuals", (mutuals, { friendId }) => ({
        friends: [{ id: friendId, mutuals }],
      })),
    },
  },
};

/** Replaces the globals that the engine uses. `interceptRequest(url)` may return a response or throw. */
export class Simulation {
  /** The URL and virtual time of each request. */
  requests = [];
  stored = { friends: new Map(), groups: new Map(), photos: new Map() };
  entries = new Map();
  forgottenIds = [];
  isSynced = false;
  interceptRequest = () => undefined;
  /** Called before each call to the daemon or the tab. It interrupts the run by throwing. */
  beforeCall = () => undefined;

  constructor(friendCount, groupCount, photoCount) {
    const createIds = (prefix, length) => Array.from({ length }, (_, index) => `${prefix}${index}`);
    const friends = createIds("f", friendCount);
    const groups = Object.fromEntries(
      createIds("g", groupCount).map((id, index) => [
        id,
        friends.filter((_, row) => row % groupCount === index),
      ]),
    );
    this.site = { friends, groups, photos: createIds("p", photoCount) };

    const storage = new Map();
    persistentStorage.get = async (key) => storage.get(key);
    persistentStorage.set = async (key, value) => storage.set(key, value);
    this.now = 1.8e12;
    Date.now = () => this.now;
    globalThis.setTimeout = (callback, delayMs) => {
      this.now += delayMs;
      queueMicrotask(callback);
    };
    globalThis.document = { baseURI: ORIGIN };
    const handlers = { acquireRequestSlot, deferRequests, logError() {} };
    const sendMessage = async (message) => ({
      value: await handlers[message.type](message, { origin: ORIGIN }),
    });
    globalThis.chrome = { runtime: { sendMessage } };
    globalThis.fetch = async (url) => {
      this.now += RESPONSE_TIME_MS;
      this.requests.push({ url: url.pathname + url.search, time: this.now });
      return this.interceptRequest(url) ?? Response.json(this.#serveRequest(url));
    };
    setRequestPacer(createRequestPacer(adapter));
  }

  /** Continues the stored run, or starts one, as after a restart. Resolves to the finished run. */
  async runSync(options = {}) {
    const checkpoint = new Checkpoint(Object.fromEntries(this.entries));
    const engine = new SyncEngine("site.example/ada", createSyncPlan(adapter), checkpoint, {
      callTab: (call) => this.beforeCall() ?? executeSyncCall(adapter.sync, call, {}, true),
      callDaemon: async (path, request) => {
        this.beforeCall();
        return path === "/v1/sync/record" ? this.#recordPage(request) : this.#compareListing(request);
      },
      waitUntil: async (time) => {
        this.now = Math.max(this.now, time);
      },
      reportProgress() {},
    });
    if (!checkpoint.hasRun) await engine.startRun(options);
    return engine.finishRun();
  }

  /** Returns the stored records that are not gone, in the shape of `site`. A photo needs its audience. */
  getStoredSite() {
    const listRecords = (kind) => [...this.stored[kind].values()].filter(({ gone }) => !gone);
    const sortIds = (ids) => ids.toSorted((a, b) => a.slice(1) - b.slice(1));
    return {
      friends: sortIds(listRecords("friends").map(({ id }) => id)),
      groups: Object.fromEntries(listRecords("groups").map(({ id, members }) => [id, sortIds(members)])),
      photos: sortIds(listRecords("photos").flatMap(({ id, access }) => (access ? [id] : []))),
    };
  }

  /** Returns the most requests that the site received in any window of its rate limit. */
  getPeakRequestCount() {
    let start = 0;
    return this.requests.reduce((peakCount, { time }, index) => {
      while (this.requests[start].time < time - RATE_LIMIT.windowMs) start++;
      return Math.max(peakCount, index - start + 1);
    }, 0);
  }

  #serveRequest({ pathname, searchParams }) {
    if (pathname === "/audience") return { allow: ["public"] };
    if (pathname === "/mutuals") return this.site.friends.slice(0, 3);
    const { friends, groups, photos } = this.site;
    const lists = { "/friends": friends, "/photos": photos, "/members": groups[searchParams.get("id")] };
    const start = PAGE_SIZE * Number(searchParams.get("page"));
    return (lists[pathname] ?? Object.keys(groups)).slice(start, start + PAGE_SIZE);
  }

  #recordPage({ observations = [], entries, completes_account }) {
    for (const observation of observations)
      for (const [kind, table] of Object.entries(this.stored))
        for (const record of observation[kind] ?? []) {
          const old = table.get(record.id);
          const members = new Set([...((!record.complete && old?.members) || []), ...(record.members ?? [])]);
          table.set(record.id, { ...old, ...record, ...(kind === "groups" && { members: [...members] }) });
        }
    for (const [key, json] of Object.entries(entries))
      if (json === null) this.entries.delete(key);
      else this.entries.set(key, json);
    this.isSynced ||= Boolean(completes_account);
    return { forgotten_ids: this.forgottenIds };
  }

  #compareListing({ account, members = {}, ...idsByKind }) {
    const partitionIds = (storedIds, listedIds) => {
      const [stored, listed] = [new Set(storedIds), new Set(listedIds)];
      return { listed: [...stored.intersection(listed)], unlisted: [...stored.difference(listed)] };
    };
    const mapValues = (object, callback) =>
      Object.fromEntries(Object.entries(object).map(([key, value]) => [key, callback(key, value)]));
    const listStoredIds = (kind) => this.stored[kind].values().flatMap(({ id, gone }) => (gone ? [] : [id]));
    return {
      records: mapValues(idsByKind, (kind, ids) => partitionIds(listStoredIds(kind), ids)),
      members: mapValues(members, (id, ids) => partitionIds(this.stored.groups.get(id).members, ids)),
    };
  }
}
