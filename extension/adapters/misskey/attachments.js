// Gives each image in the post form a key that lasts while the client renames, compresses and uploads it.

import { queryElement } from "../read.js";

/** @import { Attachment } from "../adapter.js" */
/** @import { MisskeyContext } from "./state.js" */

/**
 * Returns the attachment of each of `thumbnails`. Must be called on each scan, also with none.
 * @param {HTMLElement[]} thumbnails The result of `findThumbnails`.
 * @param {MisskeyContext} context
 * @returns {Attachment[]}
 */
export function trackAttachments(thumbnails, { documentState }) {
  const previous = documentState.attachments ?? new Map();
  // An upload replaces a picked file's thumbnail with one from the drive, in one DOM update.
  const uploaded = Array.from(previous).flatMap(([source, attachment]) =>
    typeof source === "string" || thumbnails.includes(source) ? [] : [attachment],
  );
  documentState.attachments = new Map(
    thumbnails.map((thumbnail) => {
      const fileId = thumbnail.dataset.id;
      const source = fileId ?? thumbnail;
      // A picked file gets no `fileName`, since the client may show it under another name.
      const createAttachment = () =>
        fileId
          ? (uploaded.shift() ?? { key: fileId, fileName: queryElement("img", thumbnail)?.title || fileId })
          : { key: String(Math.random()) };
      return [source, previous.get(source) ?? createAttachment()];
    }),
  );
  return [...documentState.attachments.values()];
}
