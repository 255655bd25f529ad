// The types of the state that this adapter keeps in its context.

/** @import { Friend, Photo } from "schema" */
/** @import { Adapter, AdapterContext } from "../adapter.js" */

/**
 * @typedef {object} DocumentState
 * @property {string} ownHash The user's channel hash.
 * @property {HTMLElement} mirroredForm The form into which the audience control has written its hidden fields.
 * @property {boolean} isPostSubmitted Whether this document submitted `tabState.submittedPost`.
 * @property {Record<string, Omit<Photo, "id">>} uploadsByFileName The uploads that this document sent.
 * @property {Map<string | undefined, string | undefined>} fileIds Photo ids by file number.
 */

/**
 * @typedef {object} TabState
 * @property {Friend[]} profiles The profiles visited last, newest first.
 * @property {{photos: Omit<Photo, "id">[], pageUrl: string, previousIds: string[]}} upload The uploads that await
 *   their ids, their page, and the photos that it showed before them.
 * @property {{id: string, fileName?: string}[]} draftAttachments The photos that were uploaded but not yet posted.
 * @property {Photo[]} submittedPost The photos of the post that awaits confirmation.
 */

/** @typedef {AdapterContext<DocumentState, TabState>} HubzillaContext */
/** @typedef {Adapter<DocumentState, TabState>} HubzillaAdapter */

export {};
