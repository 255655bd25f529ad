// Photo thumbnails, loaded in batches when they approach the viewport.

import { callDaemon } from "../../shared/daemon.js";
import { createElement, setChildren } from "../../shared/dom.js";
import { logError } from "../../shared/error-log.js";
import { createIcon } from "./icons.js";

/** How far outside the viewport a thumbnail starts to load. Chosen by judgement. */
const PRELOAD_MARGIN = "400px";
/** `MAX_THUMBNAILS_PER_REQUEST` in the schema. */
const MAX_BATCH_SIZE = 200;

/** Creates the thumbnail elements of one page. It caches the images until the page is left. */
export class ThumbnailLoader {
  #account;
  /** @type {Map<string, string>} WebP files in base64, by photo id. */
  #cache = new Map();
  /** @type {WeakMap<Element, string>} */
  #photoIds = new WeakMap();
  /** @type {Set<Element>} The elements for which the daemon returned no thumbnail. */
  #missingElements = new Set();
  #observer = new IntersectionObserver(
    (entries) => {
      const elements = entries.filter((entry) => entry.isIntersecting).map((entry) => entry.target);
      for (const element of elements) this.#observer.unobserve(element);
      while (elements.length) this.#loadBatch(elements.splice(0, MAX_BATCH_SIZE));
    },
    { rootMargin: PRELOAD_MARGIN },
  );

  /**
   * @param {string} account The owner of the photos.
   * @param {AbortSignal} signal Stops the loading.
   */
  constructor(account, signal) {
    this.#account = account;
    signal.addEventListener("abort", () => this.#observer.disconnect());
  }

  /**
   * Returns an element that shows a placeholder, and then the thumbnail of `photoId` if one is stored.
   * @param {string} photoId
   */
  createThumbnail(photoId) {
    const element = createElement("span", { className: "thumbnail" }, createIcon("photo"));
    this.#photoIds.set(element, photoId);
    if (!this.#renderCachedImage(element)) this.#observer.observe(element);
    return element;
  }

  /** Requests the missing thumbnails again, since the daemon has analysed more images. */
  retryMissing() {
    for (const element of this.#missingElements) if (element.isConnected) this.#observer.observe(element);
    this.#missingElements.clear();
  }

  /** @param {Element[]} elements If the request fails, they keep their placeholder. */
  async #loadBatch(elements) {
    const photos = elements.flatMap((element) => this.#photoIds.get(element) ?? []);
    const response = await callDaemon("/v1/thumbnails", { account: this.#account, photos }).catch((error) =>
      logError("loadThumbnails", error),
    );
    for (const [photoId, data] of Object.entries(response?.thumbnails ?? {})) this.#cache.set(photoId, data);
    for (const element of elements) if (!this.#renderCachedImage(element)) this.#missingElements.add(element);
  }

  /**
   * @param {Element} element
   * @returns {boolean} Whether the cache has its image. `alt` is empty, since the photo's title is adjacent.
   */
  #renderCachedImage(element) {
    const data = this.#cache.get(this.#photoIds.get(element) ?? "");
    if (data) setChildren(element, createElement("img", { alt: "", src: `data:image/webp;base64,${data}` }));
    return Boolean(data);
  }
}
