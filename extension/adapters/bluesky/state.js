// The types of the state that this adapter keeps in its context.

/** @import { Adapter, AdapterContext } from "../adapter.js" */

/**
 * @typedef {object} DocumentState
 * @property {Map<string, {person?: string, list?: string}>} records The user's follows, lists and list items, by URI.
 * @property {{button: Element, rule: import("schema").Rule}} appliedReplyRule What Apply set in the composer of `button`.
 */

/** @typedef {AdapterContext<DocumentState>} BlueskyContext */
/** @typedef {Adapter<DocumentState>} BlueskyAdapter */

export {};
