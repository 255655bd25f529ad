// The types of the state that this adapter keeps in its context.

/** @import { Adapter, AdapterContext, PageObservation } from "../adapter.js" */

/** @typedef {{allow: string[], path: string[]}} Album `path` has the ids of its ancestors, and its own. */
/** @typedef {{albums: string[], level: string}} Placement A photo's album ids and privacy level. */

/**
 * @typedef {object} Locks
 * @property {string[]} [lockedIds] Every locked album is one of these or a descendant. Absent if unknown.
 * @property {string[]} [unlockedIds] Albums whose own page has shown that they are not locked.
 */

/**
 * @typedef {object} DocumentState
 * @property {string} addedUserId The user who was just created, until the dialog has set their groups.
 * @property {PageObservation[]} savedObservations The page's form as the server sent it.
 */

/**
 * @typedef {object} TabState
 * @property {{id: string, groups: string[]}} guest The user who stands for anonymous visitors.
 * @property {Record<string, Album>} albums By album id.
 * @property {Locks} locks
 * @property {Record<string, Placement>} placements By photo id.
 */

/** @typedef {AdapterContext<DocumentState, TabState>} PiwigoContext */
/** @typedef {Adapter<DocumentState, TabState>} PiwigoAdapter */

export {};
