// An unencrypted key-value store that survives a browser restart and that content scripts cannot access.
// In Firefox they can read and write `storage.local`, but no browser gives them the extension's IndexedDB.

// Existing installations have their data under these names.
const DATABASE_NAME = "whosees";
const STORE_NAME = "vault";

/** @type {Promise<IDBDatabase> | undefined} */
let database;

function openDatabase() {
  const request = indexedDB.open(DATABASE_NAME);
  request.onupgradeneeded = () => request.result.createObjectStore(STORE_NAME);
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest} createRequest
 * @returns {Promise<any>} The request's result, once the transaction has committed.
 */
async function runTransaction(mode, createRequest) {
  database ??= openDatabase();
  const transaction = (await database).transaction(STORE_NAME, mode);
  const request = createRequest(transaction.objectStore(STORE_NAME));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export const persistentStorage = {
  /** @param {string} key */
  get: (key) => runTransaction("readonly", (store) => store.get(key)),

  /**
   * @param {string} key
   * @param {unknown} value
   */
  set: (key, value) => runTransaction("readwrite", (store) => store.put(value, key)),
};
