// The messages that a content script may send. Its page may have compromised it, so it receives no learned data,
// and writes only to accounts of the origin that the browser reports for it.

import { getAccountId } from "../../shared/origins.js";
import { callDaemon } from "../daemon.js";
import { logBackgroundError, storeErrorSummary } from "../error-log.js";
import { recordHealth, recordPostedPhoto } from "../health.js";
import { deliverObservations } from "../outbox.js";
import { sendUploadedImage } from "../picked-images.js";
import { acquireRequestSlot, deferRequests } from "../rate-limiter.js";
import { reportUser } from "../sync/runs.js";
import { loadTabState, saveTabState } from "../tab-state.js";

/** @import { Photo } from "schema" */
/** @import { PageObservation } from "../../adapters/adapter.js" */
/** @import { Site } from "../sites.js" */
/** @import { SavedTabState } from "../tab-state.js" */

export const contentScriptHandlers = {
  /**
   * @param {undefined} _
   * @param {Site} site
   */
  loadTabState: (_, site) => loadTabState(site),

  /**
   * @param {{state: SavedTabState}} message
   * @param {Site} site
   */
  saveTabState: ({ state }, site) => saveTabState(site, state),

  /**
   * Queues `observation` for the account of `user`, and then the images of the photos in `uploads`.
   * @param {{user: string, observation: PageObservation, uploads?: {photoId: string, fileId: string}[]}} message
   * @param {Site} site
   */
  collect({ user, observation, uploads = [] }, site) {
    const account = getAccountId(site.origin, user);
    deliverObservations({ ...observation, account });
    for (const upload of uploads) sendUploadedImage(account, upload, site);
  },

  /**
   * Resolves to those of `photoIds`, in the account of `user`, whose image the daemon lacks.
   * @param {{user: string, photoIds: string[]}} message
   * @param {Site} site
   */
  async listMissingImages({ user, photoIds }, { origin }) {
    await deliverObservations();
    const request = { account: getAccountId(origin, user), photos: photoIds };
    return (await callDaemon("/v1/images/missing", request)).photos;
  },

  /**
   * Stores `photo` with its image in the account of `user`. It bypasses the outbox, where images would evict
   * records. After a failure the image is still missing, so the next page that shows it sends it again.
   * @param {{user: string, site: string, photo: Photo}} message
   * @param {Site} site
   */
  async collectImage({ user, site, photo }, { origin }) {
    await callDaemon("/v1/collect", { account: getAccountId(origin, user), site, photos: [photo] });
  },

  /**
   * Makes the daemon load the account of `user` and fit its models. The responses are discarded.
   * @param {{user: string, preloadsImageModel?: boolean}} message The image process starts beside the fit.
   * @param {Site} site
   */
  preloadAccount({ user, preloadsImageModel }, { origin }) {
    const account = getAccountId(origin, user);
    deliverObservations()
      .then(() => (preloadsImageModel ? callDaemon("/v1/images/preload", {}) : undefined))
      .then(() => callDaemon("/v1/suggest/audience", { account, photo: { id: "new", tags: ["photo"] } }))
      .then(() => callDaemon("/v1/suggest/groups", { account, friend: { id: "new" } }))
      .catch((error) => logBackgroundError("preloadAccount", error));
  },

  reportUser,
  acquireRequestSlot,
  deferRequests,
  recordHealth,
  recordPostedPhoto,
  logError: storeErrorSummary,
};
