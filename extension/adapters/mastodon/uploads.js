// The files that were uploaded for a draft. The composer shows only their previews.

import { requireId, toOptionalText } from "../read.js";

/** @import { HttpExchange } from "../adapter.js" */
/** @import { MastodonContext, Upload } from "./state.js" */

/**
 * Records the attachment in a successful request that uploads, polls or describes it. Returns no observations.
 * @param {HttpExchange} exchange
 * @param {MastodonContext} context
 */
export function recordUpload({ method, body, responseBody }, { documentState }) {
  if (method === "DELETE") return [];
  const media = JSON.parse(responseBody);
  const id = requireId(media.id, "attachment's id");
  documentState.uploads ??= new Map();
  documentState.uploads.set(id, {
    ...documentState.uploads.get(id),
    ...(method === "POST" && { fileName: toOptionalText(new URLSearchParams(body).get("file")) }),
    previewUrl: toOptionalText(media.preview_url),
    description: toOptionalText(media.description),
  });
  return [];
}

/**
 * Marks all uploads as no longer part of the draft.
 * @param {MastodonContext} context
 */
export function markUploadsPosted({ documentState }) {
  for (const upload of documentState.uploads?.values() ?? []) upload.isPosted = true;
}

/**
 * Returns the attachments of the draft. If a preview is hidden, every upload since the last post counts, since
 * it is unknown which of them was removed.
 * @param {(string | undefined)[]} previewUrls One for each attachment; undefined if its preview is hidden.
 * @param {MastodonContext} context
 * @returns {(Upload & {key: string})[]}
 */
export function listDraftUploads(previewUrls, { documentState }) {
  const uploads = Array.from(documentState.uploads ?? [], ([key, upload]) => ({ key, ...upload }));
  if (previewUrls.includes(undefined)) return uploads.filter(({ isPosted }) => !isPosted);
  return previewUrls.map(
    (url) => uploads.find(({ previewUrl }) => previewUrl === url) ?? { key: String(url) },
  );
}
