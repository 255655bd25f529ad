// Decides which trigger gets the one popup, when the user adds a friend while a draft has a photo.

/** @import { FriendTrigger, PhotoTrigger, SuggestionTrigger } from "../adapters/adapter.js" */

export class TriggerSelector {
  /** @type {string | undefined} */
  #friendKey;
  #draftJson = "";
  #prefersFriend = false;

  /**
   * @param {FriendTrigger | undefined} friendTrigger
   * @param {PhotoTrigger | undefined} photoTrigger
   * @param {string} [closedKey] The key of the trigger whose popup the user has closed.
   * @returns {SuggestionTrigger | undefined} The one that appeared or changed last, unless it was closed.
   */
  selectTrigger(friendTrigger, photoTrigger, closedKey) {
    const draftJson = JSON.stringify([photoTrigger?.key, photoTrigger?.photo, photoTrigger?.attachments]);
    if (friendTrigger?.key !== this.#friendKey) this.#prefersFriend = true;
    else if (photoTrigger && (draftJson !== this.#draftJson || closedKey === this.#friendKey))
      this.#prefersFriend = false;
    this.#friendKey = friendTrigger?.key;
    this.#draftJson = draftJson;
    return this.#prefersFriend ? (friendTrigger ?? photoTrigger) : photoTrigger;
  }
}
