// What the daemon found in each picked file, and its copy without metadata. Each file is inspected once, and
// one at a time.

import { logError } from "../shared/error-log.js";
import { sendGuardMessage } from "../shared/messaging.js";

/**
 * The image model's result for a file. `failed`: the file, the model or the request failed.
 * @typedef {"done" | "noModel" | "modelUnsupported" | "notImage" | "tooLarge" | "failed"} AnalysisStatus
 *
 * @typedef {{analysis: AnalysisStatus, keywords?: string[], caption?: string | null, has_gps?: boolean}} Inspection
 *
 * `id` is the key of the file's embedding and thumbnail in the background script. `copy` has no metadata, and
 * replaces the file when its hold ends.
 * @typedef {{id: string, inspection?: Inspection, copy?: File}} FileRecord
 */

// MAX_IMAGE_BYTES of the schema. In base64 it also fits in the 64 MiB of an extension message.
export const MAX_IMAGE_BYTES = 47 * 2 ** 20;
// Some systems report no media type for these formats.
const UNTYPED_IMAGE_NAME_PATTERN = /\.(avif|heic|heif|hif|jpe?g|png|webp)$/i;

/** @type {WeakMap<File, FileRecord>} A copy shares the record of its original. */
const records = new WeakMap();
/** @type {Promise<unknown>} */
let lastInspection = Promise.resolve();

/**
 * Whether `file` is a raster image, by its media type or name.
 * @param {File} file
 */
export const isImageFile = ({ type, name }) =>
  (type.startsWith("image/") && type !== "image/svg+xml") || UNTYPED_IMAGE_NAME_PATTERN.test(name);

/**
 * @param {File} file
 * @returns {FileRecord} The same object on each call.
 */
export function getFileRecord(file) {
  const record = records.get(file) ?? { id: crypto.getRandomValues(new Uint32Array(2)).join("-") };
  records.set(file, record);
  return record;
}

/**
 * Sets the `inspection` of the file's record, after those that were queued earlier. Never rejects.
 * @param {File} file
 * @param {{isHeld: boolean, isNeeded: () => boolean}} options A held file also gets its `copy`, if the user
 *   always removes the location. `isNeeded` is called at the file's turn.
 * @returns {Promise<unknown>}
 */
export function queueInspection(file, { isHeld, isNeeded }) {
  const record = getFileRecord(file);
  lastInspection = lastInspection.then(async () => {
    if (!record.inspection && isNeeded()) record.inspection = await inspectFile(file, isHeld);
  });
  return lastInspection;
}

/**
 * @param {File} file
 * @param {boolean} isHeld
 * @returns {Promise<Inspection>} Never rejects.
 */
async function inspectFile(file, isHeld) {
  if (!isImageFile(file)) return { analysis: "notImage" };
  if (file.size > MAX_IMAGE_BYTES) return { analysis: "tooLarge" };
  try {
    const message = { fileId: getFileRecord(file).id, image: await readAsBase64(file), isHeld };
    const { copy, ...inspection } = await sendGuardMessage("inspectImage", message);
    if (copy) setCopy(file, copy);
    return inspection;
  } catch (error) {
    logError("inspectFile", error);
    return { analysis: "failed" };
  }
}

/**
 * Sets the `copy` of the file's record. Rejects if the daemon cannot make one.
 * @param {File} file An image.
 */
export async function removeMetadata(file) {
  const record = getFileRecord(file);
  if (record.copy) return;
  setCopy(file, await sendGuardMessage("removeMetadata", { image: await readAsBase64(file) }));
  record.inspection &&= { ...record.inspection, has_gps: false };
}

/**
 * @param {File} file
 * @param {string} image The content of the copy, in base64.
 */
function setCopy(file, image) {
  const record = getFileRecord(file);
  const { name, type, lastModified } = file;
  record.copy = new File([Uint8Array.fromBase64(image)], name, { type, lastModified });
  records.set(record.copy, record);
}

/**
 * @param {File} file
 * @returns {Promise<string>} The content of `file`. It is encoded off the page's main thread.
 */
export const readAsDataUrl = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve(String(reader.result)));
    reader.addEventListener("error", () => reject(reader.error));
    reader.readAsDataURL(file);
  });

/**
 * @param {File} file
 * @returns {Promise<string>} The content of `file`, in base64.
 */
export const readAsBase64 = async (file) => (await readAsDataUrl(file)).split(",").at(-1) ?? "";
