// The types of the state that this adapter keeps in its context.

/** @import { Photo } from "schema" */
/** @import { Access, Adapter, AdapterContext } from "../adapter.js" */

/** @typedef {{subject: string, number: string, type: string, name: string, addr: string}} AudienceItem */

/**
 * The state that lasts until the next navigation, with or without a reload.
 * @typedef {object} Page
 * @property {Element} root The element that a navigation replaces.
 * @property {URL} url
 * @property {string} path Relative to the site's base URL.
 * @property {boolean} isFirst Whether the document was loaded with this page.
 * @property {AudienceItem[]} [audienceItems] The circles and contacts that the audience control offers.
 * @property {Set<string>} [joinedCircleIds] The circles that the current contact is in on the server.
 * @property {Set<string>} [warnedCircleIds] The circles that the user has been told are public.
 * @property {Access} [savedAccess] The audience of the photo's edit form as the server sent it.
 * @property {HTMLFormElement} [activeDraft] The form with photos that had the focus last.
 */

/**
 * @typedef {object} DocumentState
 * @property {Page} page
 * @property {boolean} isUploadSubmitted Whether this document submitted `tabState.upload`.
 * @property {boolean} isPostSubmitted Whether this document submitted `tabState.postedPhotos`.
 * @property {{url: string, ids: string[]}} browserListing The last response of the composer's photo browser.
 */

/**
 * @typedef {object} TabState
 * @property {{photo: Omit<Photo, "id">, url: string}} upload The upload that awaits its id, and the form's action.
 * @property {{id: string, photoIds: string[]}} album The album visited last.
 * @property {{id: string, fileName?: string}[]} draftUploads Photos that were uploaded for a post, and are in none yet.
 * @property {Photo[]} postedPhotos The photos of a submitted post, until the next page confirms it.
 */

/** @typedef {AdapterContext<DocumentState, TabState>} FriendicaContext */
/** @typedef {Adapter<DocumentState, TabState>} FriendicaAdapter */

export {};
