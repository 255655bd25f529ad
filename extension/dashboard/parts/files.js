// File downloads and base64 conversion.

import { createElement } from "../../shared/dom.js";

/**
 * Saves the concatenation of `parts` as a download called `name`.
 * @param {string} name
 * @param {BlobPart[]} parts
 */
export function downloadFile(name, ...parts) {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  createElement("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Returns the content of `blob` in base64.
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
export const encodeBase64 = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(new Blob([blob]));
  });

/**
 * Returns the bytes that the base64 `text` encodes.
 * @param {string} text
 */
export const decodeBase64 = (text) => Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
