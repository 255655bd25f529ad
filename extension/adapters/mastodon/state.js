// The types of the state that this adapter keeps in its context.

/** @import { Adapter, AdapterContext } from "../adapter.js" */

/**
 * @typedef {object} DocumentState
 * @property {string[]} deferredResponses Unparsed response bodies that contain accounts, newest first.
 * @property {Map<string, Upload>} uploads The files that this document has uploaded, by media id.
 */

/** @typedef {{previewUrl?: string, fileName?: string, description?: string, isPosted?: boolean}} Upload */

/** @typedef {AdapterContext<DocumentState>} MastodonContext */
/** @typedef {Adapter<DocumentState>} MastodonAdapter */

export {};
