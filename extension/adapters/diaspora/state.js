// The types of the state that this adapter keeps in its context.

/** @import { Adapter, AdapterContext, PageObservation } from "../adapter.js" */

/**
 * @typedef {object} DocumentState
 * @property {PageObservation[]} embeddedObservations The data embedded in the document, parsed once.
 * @property {Map<string, string>} friendIdByMembership Friend ids by membership id.
 * @property {Map<string, string>} fileNamesByPhotoId The files that were uploaded for the composer.
 * @property {{id: string, name?: string}[]} createdAspects The aspects created since the document loaded.
 */

/** @typedef {AdapterContext<DocumentState>} DiasporaContext */
/** @typedef {Adapter<DocumentState>} DiasporaAdapter */

export {};
