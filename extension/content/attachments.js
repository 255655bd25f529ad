// Matches the attachments that an adapter finds in a draft with the files that the page received. A composer's
// trigger opens only after its first attachment has been picked, so recent picks are kept for it.

/** @import { Attachment } from "../adapters/adapter.js" */

// How long a site may take to show a picked file in its composer. Chosen by judgement.
const RECENT_PICK_TTL_MS = 120_000;

/** @template {{name: string}} F A file. */
export class AttachmentTracker {
  /** @type {{files: F[], time: number, path: string, matchCount: number}[]} The picks that await attachments. */
  #recentPicks = [];
  /** @type {Map<string, F[]>} By attachment key: its file, or all the files that it may be. */
  #candidatesByKey = new Map();
  /** @type {F[]} The files of a composer that does not list its attachments. */
  #unlistedFiles = [];

  /**
   * @param {F[]} files The files of one pick, which the page has received.
   * @param {string} path The page's path.
   */
  addPick(files, path) {
    this.#recentPicks = this.#getRecentPicks(path);
    this.#recentPicks.push({ files, time: Date.now(), path, matchCount: 0 });
  }

  /**
   * @param {Attachment[] | undefined} attachments Those of the draft. If unknown, every recent pick counts.
   * @param {string} path The page's path.
   * @returns {{files: F[], matches: {file: F, photoId?: string}[]}} `files` may be in the draft; those of
   *   `matches` certainly are.
   */
  matchFiles(attachments, path) {
    this.#recentPicks = this.#getRecentPicks(path);
    if (!attachments) {
      this.#unlistedFiles.push(...this.#recentPicks.splice(0).flatMap(({ files }) => files));
      const files = [...this.#unlistedFiles];
      // Of several files, any may have been removed.
      return { files, matches: files.length === 1 ? [{ file: files[0] }] : [] };
    }
    const isUnmatched = (/** @type {Attachment} */ { key }) => !this.#candidatesByKey.has(key);
    for (const attachment of attachments.filter(isUnmatched)) this.#matchByName(attachment);
    this.#matchByOrder(attachments.filter((attachment) => isUnmatched(attachment) && !attachment.fileName));
    const entries = attachments.map(({ key, photoId }) => ({
      candidates: this.#candidatesByKey.get(key) ?? [],
      photoId,
    }));
    return {
      files: [...new Set(entries.flatMap(({ candidates }) => candidates))],
      matches: entries.flatMap(({ candidates, photoId }) =>
        candidates.length === 1 ? [{ file: candidates[0], photoId }] : [],
      ),
    };
  }

  /** Forgets the files of a composer that has closed, and that did not list its attachments. */
  clearUnlistedFiles() {
    this.#unlistedFiles = [];
  }

  /** @param {string} path */
  #getRecentPicks(path) {
    return this.#recentPicks.filter(
      (pick) =>
        pick.matchCount < pick.files.length &&
        pick.path === path &&
        Date.now() - pick.time < RECENT_PICK_TTL_MS,
    );
  }

  /** @param {Attachment} attachment */
  #matchByName({ key, fileName }) {
    const hasName = (/** @type {F} */ file) => file.name === fileName;
    const pick = this.#recentPicks.findLast(({ files }) => files.some(hasName));
    if (!pick) return;
    const candidates = pick.files.filter(hasName);
    this.#candidatesByKey.set(key, candidates);
    if (candidates.length === 1) pick.files = pick.files.filter((file) => !hasName(file));
  }

  /**
   * Uploads end in any order, and a site may refuse a file, so each attachment may be any file that awaits one.
   * @param {Attachment[]} attachments New ones, without file names.
   */
  #matchByOrder(attachments) {
    const candidates = this.#recentPicks.flatMap(({ files }) => files);
    for (const { key } of attachments) {
      // An attachment from before the picks, as in a restored draft, must not take a later pick's file.
      this.#candidatesByKey.set(key, candidates);
      const pick = this.#recentPicks.find(({ files, matchCount }) => matchCount < files.length);
      if (pick) pick.matchCount++;
    }
  }
}
