// The types of the state that this adapter keeps in its context.

/** @import { Access, Adapter, AdapterContext, Attachment } from "../adapter.js" */

/**
 * @typedef {object} DocumentState
 * @property {Map<string | HTMLElement, Attachment>} attachments Those of the last scan, by the id of a drive
 *   file or the thumbnail of a picked one.
 * @property {{access: Access, recipients: string[]}} appliedAudience The last audience that was set as named
 *   recipients, with their addresses. The composer cannot show that they came from a list.
 */

/** @typedef {AdapterContext<DocumentState>} MisskeyContext */
/** @typedef {Adapter<DocumentState>} MisskeyAdapter */

export {};
