// Reads the profile and the mutual friends of a person whom the user is adding. They are stored only if that
// person is a stored friend.

import { logError } from "../shared/error-log.js";
import { executeSyncCall } from "./sync-step.js";

/** @import { Friend } from "schema" */
/** @import { AdapterContext } from "../adapters/adapter.js" */
/** @import { SyncDescription } from "../adapters/sync.js" */

// Bounds the requests of one click, and thus the pages of a long list of mutual friends. Chosen by judgement.
const MAX_REQUEST_COUNT = 8;

/** @param {Friend} friend */
const listIds = ({ id, aliases = [] }) => [id, ...aliases];

/**
 * @param {Friend} friend
 * @param {Partial<Friend>} evidence
 * @returns {Friend} `friend` with the fields of `evidence`, and the mutual friends and attributes of both.
 */
function mergeEvidence(friend, { id, aliases, mutuals, attributes, ...fields }) {
  return {
    ...friend,
    ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)),
    ...(mutuals && { mutuals: [...new Set([...(friend.mutuals ?? []), ...mutuals])] }),
    ...(attributes && { attributes: { ...friend.attributes, ...attributes } }),
  };
}

/** Reads each person once for each document and account. */
export class FriendEvidence {
  #sync;
  #context;
  #onChange;
  /** @type {Map<string, Partial<Friend>>} By the id that the trigger gave. Empty while it is being read. */
  #evidenceById = new Map();
  #isClosed = false;

  /**
   * @param {SyncDescription} sync
   * @param {AdapterContext} context
   * @param {() => void} onChange Called when something new was read.
   */
  constructor(sync, context, onChange) {
    this.#sync = sync;
    this.#context = context;
    this.#onChange = onChange;
  }

  /**
   * Returns `friend` with what was read of them. The first call starts the reading.
   * @param {Friend} friend
   */
  completeFriend(friend) {
    if (!this.#evidenceById.has(friend.id)) {
      this.#evidenceById.set(friend.id, {});
      this.#readEvidence(friend).catch((error) => logError("readFriendEvidence", error));
    }
    return mergeEvidence(friend, this.#evidenceById.get(friend.id) ?? {});
  }

  /** Sends no more requests, and discards the pending response. */
  close() {
    this.#isClosed = true;
  }

  /** @param {Friend} friend A failed request is skipped. */
  async #readEvidence(friend) {
    const friendIds = new Set(listIds(friend));
    const tasks = [...(this.#sync.getFriendTasks?.(friend, this.#context) ?? [])];
    /** @type {Friend | undefined} */
    let evidence;
    for (let index = 0; index < Math.min(tasks.length, MAX_REQUEST_COUNT); index++) {
      const call = { task: tasks[index], collections: {} };
      const { page } = await executeSyncCall(this.#sync, call, this.#context, false);
      if (this.#isClosed) return;
      if (!page) continue;
      tasks.push(...(page.tasks ?? []), ...(page.next ? [{ ...call.task, ...page.next }] : []));
      for (const record of page.observations.flatMap(({ friends = [] }) => friends)) {
        if (!listIds(record).some((id) => friendIds.has(id))) continue;
        for (const id of listIds(record)) friendIds.add(id);
        evidence = mergeEvidence(evidence ?? { id: friend.id, aliases: friend.aliases }, record);
      }
    }
    if (!evidence) return;
    this.#evidenceById.set(friend.id, evidence);
    this.#onChange();
    this.#context.reportObservations([{ friends: [evidence], known_only: true }]);
  }
}
