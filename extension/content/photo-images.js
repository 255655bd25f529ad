// Sends small copies of the user's photos, taken from images that the page has already loaded.

import { logError } from "../shared/error-log.js";
import { sendContentScriptMessage } from "../shared/messaging.js";

/** @import { PhotoImage } from "../adapters/adapter.js" */
/** @typedef {PhotoImage & {sourceUrl: string}} QueuedImage `sourceUrl` is what the element showed when queued. */

// A copy's longer side. At 4:3 the shorter one then exceeds the image model's input size.
const MAX_COPY_SIDE_PIXELS = 384;
// The remaining constants are chosen by judgement.
const JPEG_QUALITY = 0.85;
// A smaller image is an icon or a placeholder.
const MIN_SOURCE_SIDE_PIXELS = 64;
// Drawing decodes the image on the main thread, so a larger one would block the page noticeably.
const MAX_SOURCE_PIXELS = 4_200_000;
const MAX_BATCH_SIZE = 100;
const IDLE_TIMEOUT_MS = 1000;

/** Copies and sends one image at a time, in idle periods. Each photo is attempted once for each document. */
export class PhotoImageSender {
  #user;
  #site;
  /** @type {Set<string>} The ids of the photos that were ever queued. */
  #queuedIds = new Set();
  /** @type {QueuedImage[]} */
  #queue = [];
  /** @type {WeakSet<HTMLImageElement>} */
  #loadingElements = new WeakSet();
  #isSending = false;
  #isClosed = false;

  /**
   * @param {string} user The signed-in user, who owns the photos.
   * @param {string} site The adapter's name.
   */
  constructor(user, site) {
    this.#user = user;
    this.#site = site;
  }

  /**
   * Queues each of `images` as soon as the page has loaded it.
   * @param {PhotoImage[]} images
   */
  addImages(images) {
    for (const image of images) {
      const { photo, element } = image;
      if (this.#queuedIds.has(photo.id) || this.#loadingElements.has(element)) continue;
      if (!element.complete) this.#addAfterLoad(image);
      else if (hasUsableSize(element)) {
        this.#queuedIds.add(photo.id);
        this.#queue.push({ ...image, sourceUrl: element.currentSrc });
      }
    }
    if (this.#queue.length && !this.#isSending) this.#sendQueue();
  }

  /** Discards the queue, and sends nothing more. */
  close() {
    this.#isClosed = true;
  }

  /** @param {PhotoImage} image Its element is still loading. */
  #addAfterLoad(image) {
    const { element } = image;
    const { src } = element;
    const handleLoad = () => {
      this.#loadingElements.delete(element);
      if (element.src === src) this.addImages([image]);
    };
    this.#loadingElements.add(element);
    element.addEventListener("load", handleLoad, { once: true });
  }

  async #sendQueue() {
    this.#isSending = true;
    while (this.#queue.length && !this.#isClosed)
      await this.#sendBatch(this.#queue.splice(0, MAX_BATCH_SIZE)).catch((error) =>
        logError("sendPhotoImages", error),
      );
    this.#isSending = false;
  }

  /** @param {QueuedImage[]} images Only those that the daemon lacks are copied. */
  async #sendBatch(images) {
    const [user, site] = [this.#user, this.#site];
    const photoIds = images.map(({ photo }) => photo.id);
    const missingIds = new Set(await sendContentScriptMessage("listMissingImages", { user, photoIds }));
    for (const { photo, element, sourceUrl } of images.filter(({ photo }) => missingIds.has(photo.id))) {
      await new Promise((resolve) => requestIdleCallback(resolve, { timeout: IDLE_TIMEOUT_MS }));
      // A page may reuse an element for another photo.
      const image = element.complete && element.currentSrc === sourceUrl && (await copyImage(element));
      if (this.#isClosed) return;
      if (image) await sendContentScriptMessage("collectImage", { user, site, photo: { ...photo, image } });
    }
  }
}

/** @param {HTMLImageElement} element */
const hasUsableSize = ({ naturalWidth: width, naturalHeight: height }) =>
  Math.min(width, height) >= MIN_SOURCE_SIDE_PIXELS && width * height <= MAX_SOURCE_PIXELS;

/**
 * Reads the pixels of `element`, without a request.
 * @param {HTMLImageElement} element A loaded image.
 * @returns {Promise<string | undefined>} A scaled JPEG in base64. Undefined if another origin's image taints
 *   the canvas.
 */
async function copyImage(element) {
  return encodeScaledImage(element, element.naturalWidth, element.naturalHeight);
}

/**
 * @param {CanvasImageSource} source
 * @param {number} width Of `source`, in pixels.
 * @param {number} height
 * @returns {string | undefined} A scaled JPEG in base64. Undefined if `source` taints the canvas.
 */
export function encodeScaledImage(source, width, height) {
  const scale = Math.min(1, MAX_COPY_SIDE_PIXELS / Math.max(width, height));
  const canvas = document.createElement("canvas");
  canvas.width = Math.ceil(width * scale);
  canvas.height = Math.ceil(height * scale);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  // JPEG has no transparency, and dark text on a transparent background must stay visible.
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingQuality = "high";
  context.drawImage(source, 0, 0, canvas.width, canvas.height);
  try {
    return canvas.toDataURL("image/jpeg", JPEG_QUALITY).split(",")[1];
  } catch (error) {
    if (/** @type {Error} */ (error).name === "SecurityError") return undefined;
    throw error;
  }
}
