// Matches the files that the site received with the photos that it reports afterwards, also on the next page.
// A wrong match would teach one picture with another's audience, so an ambiguous file matches nothing.

import { AttachmentTracker } from "./attachments.js";
import { getFileRecord, isImageFile } from "./file-inspection.js";

/** @import { Photo } from "schema" */
/** @import { AdapterContext, PhotoTrigger } from "../adapters/adapter.js" */

/**
 * `time` is when the site received the file. `id` is absent if its name is ambiguous. `photoId` is the site's id
 * of the attachment that it became.
 * @typedef {{id?: string, name?: string, photoId?: string, time: number}} SubmittedFile
 */

// The most recent uploads that are kept, how long after its draft was last seen a post may be reported, and how
// far the site's clock may lag. All are chosen by judgement.
const MAX_SUBMITTED_FILES = 400;
const POST_RESPONSE_TIMEOUT_MS = 60_000;
const MAX_CLOCK_SKEW_MS = 60_000;

export class SubmittedFiles {
  #context;
  /** @type {AttachmentTracker<File>} */
  #attachments = new AttachmentTracker();
  /** @type {{id: string, time: number, expiryTime: number} | undefined} The draft's first known attachment. */
  #attachment;

  /** @param {Pick<AdapterContext, "tabState" | "updateTabState">} context */
  constructor(context) {
    this.#context = context;
  }

  /** @param {File[]} files The files of one pick, which the page has received. */
  addPick(files) {
    this.#attachments.addPick(files, location.pathname);
    const filesByName = Map.groupBy(files.filter(isImageFile), (file) => file.name);
    if (!filesByName.size) return;
    const newFiles = Array.from(filesByName, ([name, [file, ...namesakes]]) => ({
      id: namesakes.length ? undefined : getFileRecord(file).id,
      name,
      time: Date.now(),
    }));
    this.#saveFiles([
      ...this.#getSavedFiles().filter(({ name }) => !filesByName.has(name ?? "")),
      ...newFiles,
    ]);
  }

  /**
   * @param {Pick<PhotoTrigger, "attachments">} composer The open composer.
   * @returns {File[]} The picked files that may be in its draft.
   */
  updateDraft({ attachments }) {
    const { files, matches } = this.#attachments.matchFiles(attachments, location.pathname);
    const images = matches
      .filter(({ file }) => isImageFile(file))
      .map(({ file, photoId }) => ({ id: getFileRecord(file).id, photoId, time: Date.now() }));
    // A site may empty its draft before the response to the post arrives.
    if (attachments?.length === 0) this.#expireAttachment();
    else this.#attachment = images[0] && { ...images[0], expiryTime: Infinity };
    const savedFiles = this.#getSavedFiles();
    const newImages = images.filter(
      ({ photoId }) => photoId && !savedFiles.some((file) => file.photoId === photoId),
    );
    if (newImages.length) this.#saveFiles([...savedFiles, ...newImages]);
    return files;
  }

  /** Starts the timeout of the draft's attachment, because its composer has closed. */
  closeDraft() {
    this.#attachments.clearUnlistedFiles();
    this.#expireAttachment();
  }

  /**
   * @param {Photo[]} photos The photos of one observation.
   * @param {boolean} isWriteResponse Whether they come from the response to a request that is not a GET.
   * @returns {{photoId: string, fileId: string}[]} The photos that were just posted from a picked file.
   */
  matchPhotos(photos, isWriteResponse) {
    const savedFiles = this.#getSavedFiles();
    const filesByName = new Map(savedFiles.map((file) => [file.name, file]));
    const filesByPhotoId = new Map(savedFiles.map((file) => [file.photoId, file]));
    const matches = photos.flatMap((photo) => {
      const namesake = filesByName.get(photo.file_name ?? "");
      const file =
        filesByPhotoId.get(photo.id) ??
        (namesake && isPostedSince(photo, namesake.time) ? namesake : undefined);
      return file?.id ? [{ photoId: photo.id, fileId: file.id }] : [];
    });
    const attachment = this.#attachment;
    if (matches.length || !attachment || !isWriteResponse || photos.length !== 1) return matches;
    if (Date.now() > attachment.expiryTime || !isPostedSince(photos[0], attachment.time - MAX_CLOCK_SKEW_MS))
      return [];
    this.#attachment = undefined;
    return [{ photoId: photos[0].id, fileId: attachment.id }];
  }

  #expireAttachment() {
    if (this.#attachment?.expiryTime === Infinity)
      this.#attachment.expiryTime = Date.now() + POST_RESPONSE_TIMEOUT_MS;
  }

  #getSavedFiles() {
    return this.#context.tabState.submittedFiles ?? [];
  }

  /** @param {SubmittedFile[]} files Oldest first. */
  #saveFiles(files) {
    this.#context.updateTabState({ submittedFiles: files.slice(-MAX_SUBMITTED_FILES) });
  }
}

/**
 * @param {Photo} photo
 * @param {number} time In milliseconds since the epoch.
 */
const isPostedSince = ({ posted_at }, time) => Date.parse(posted_at ?? "") >= time;
