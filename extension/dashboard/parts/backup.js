// Transfers a backup between the daemon and a file, in chunks.

import { callDaemon } from "../../shared/daemon.js";
import { logError } from "../../shared/error-log.js";
import { decodeBase64, encodeBase64 } from "./files.js";

// The size of an uploaded chunk. In base64 it is far below the limits on a request and an extension message.
const TRANSFER_CHUNK_BYTES = 4 * 2 ** 20;

/**
 * Deletes the daemon's temporary file. A failure is only logged: the daemon deletes it later by itself.
 * @param {string} transfer
 */
const endTransfer = (transfer) =>
  callDaemon("/v1/transfer/end", { transfer }).catch((error) => logError("endTransfer", error));

/**
 * Returns a backup that is encrypted under `passphrase`.
 * @param {string} passphrase
 */
export async function downloadBackup(passphrase) {
  const { transfer } = await callDaemon("/v1/backup/start", { passphrase });
  try {
    // The browser can keep a Blob on disk, unlike an array of bytes.
    const chunks = [];
    for (let offset = 0; ;) {
      const { data } = await callDaemon("/v1/transfer/read", { transfer, offset });
      if (!data) return new Blob(chunks);
      const chunk = new Blob([decodeBase64(data)]);
      chunks.push(chunk);
      offset += chunk.size;
    }
  } finally {
    await endTransfer(transfer);
  }
}

/**
 * Replaces the store with the backup in `file`, and returns the restored record counts.
 * @param {Blob} file
 * @param {string} passphrase
 */
export async function restoreBackup(file, passphrase) {
  const { transfer } = await callDaemon("/v1/restore/start", {});
  try {
    for (let offset = 0; offset < file.size; offset += TRANSFER_CHUNK_BYTES) {
      const data = await encodeBase64(file.slice(offset, offset + TRANSFER_CHUNK_BYTES));
      await callDaemon("/v1/transfer/write", { transfer, offset, data });
    }
    return await callDaemon("/v1/restore", { transfer, passphrase, replace: true });
  } finally {
    await endTransfer(transfer);
  }
}
