// In-memory fakes of the browser APIs and the daemon, for the background script's modules.

import { createHmac } from "node:crypto";

export const ENABLED_ORIGIN = "https://hub.example";
const PAIRING = { url: "http://127.0.0.1:1", token: "token" };

/**
 * Installs `chrome`, `location` and `fetch`. Call it before importing a background module.
 * `handleRequest(path, body)` returns the daemon's `[status, body]`. Returns the items of `storage.session`.
 */
export async function installFakeBrowser(handleRequest, initialItems = {}) {
  const items = { pairing: PAIRING, ...initialItems };
  globalThis.location = new URL("chrome-extension://id/background/main.js");
  globalThis.chrome = {
    alarms: { get: async () => undefined, create() {} },
    i18n: { getMessage: (key) => key },
    permissions: { contains: async () => true },
    runtime: { getManifest: () => ({ version: "0" }) },
    tabs: { sendMessage: async () => null },
    storage: {
      session: {
        get: async () => structuredClone(items),
        set: async (changes) => void Object.assign(items, structuredClone(changes)),
        remove: async (key) => void delete items[key],
      },
    },
  };
  globalThis.fetch = async (url, options) => {
    const [path, request] = [new URL(url).pathname, JSON.parse(options.body)];
    if (path === "/v1/hello") {
      const proof = createHmac("sha256", PAIRING.token)
        .update(`${request.nonce} ${PAIRING.url}`)
        .digest("hex");
      return Response.json({ proof });
    }
    const [status, body] = handleRequest(path, request);
    return Response.json(body, { status });
  };
  const { persistentStorage } = await import("../../extension/background/persistent-storage.js");
  persistentStorage.get = async (key) => (key === "sites" ? [ENABLED_ORIGIN] : undefined);
  return items;
}
