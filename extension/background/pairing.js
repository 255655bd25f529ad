// Obtains the daemon's URL and token: from the native host, or with a pairing code that the user entered once.

import { localizeTexts } from "../shared/daemon-texts.js";
import { createDaemonError, DaemonError, postJson } from "./http.js";
import { persistentStorage } from "./persistent-storage.js";

/** @import { ErrorResponse, ClaimResponse, Pairing } from "schema" */

const NATIVE_HOST = "org.whosees.pairing";
// The timeout of a handshake request, and how long a failed pairing attempt is reused. Chosen by judgement.
const HANDSHAKE_TIMEOUT_MS = 2000;
const FAILURE_COOLDOWN_MS = 3000;
// The timeout of the last handshake for a pairing by code, which has no native host to wait for a daemon that is
// restarting or leaving standby. A daemon that is not running refuses at once. Chosen by judgement.
const RESTART_TIMEOUT_MS = 20_000;

/** @type {Promise<Pairing> | undefined} */
let sharedAttempt;
/** @type {((extensionBuild: string | null) => void) | undefined} */
let handshakeListener;

/**
 * Call it before every request: after the daemon exits, any other program can bind its port.
 * @returns {Promise<Pairing>} The URL and token of a running daemon. Rejects with a DaemonError.
 */
export async function getVerifiedPairing() {
  const { pairing } = /** @type {{pairing?: Pairing}} */ (await chrome.storage.session.get("pairing"));
  const verification = pairing && (await verifyDaemon(pairing));
  // An update clears `storage.session`, so `findDaemon` has already tried to replace an outdated daemon.
  return pairing && (verification === "current" || verification === "outdated")
    ? pairing
    : getOrStartAttempt();
}

/** @param {typeof handshakeListener} listener Called after each handshake, with the extension's build on disk. */
export function setHandshakeListener(listener) {
  handshakeListener = listener;
}

/**
 * Challenges the server at `pairing.url` to prove that it knows `pairing.token`, which is not sent.
 * @param {Pairing} pairing
 * @param {number} [timeoutMs]
 * @returns {Promise<"current" | "outdated" | "otherServer" | "unreachable">} The first two are the daemon.
 */
async function verifyDaemon(pairing, timeoutMs = HANDSHAKE_TIMEOUT_MS) {
  const nonce = crypto.randomUUID();
  const response = await fetch(`${pairing.url}/v1/hello`, {
    method: "POST",
    body: JSON.stringify({ nonce }),
    signal: AbortSignal.timeout(timeoutMs),
    credentials: "omit",
    redirect: "error",
  }).catch(() => undefined);
  if (!response) return "unreachable";
  const body = await response.json().catch(() => undefined);
  if (body?.proof !== (await computeProof(pairing, nonce))) return "otherServer";
  handshakeListener?.(response.headers.get("Whosees-Extension-Build"));
  // Version 0.1.0 sends no such header.
  const daemonVersion = response.headers.get("Whosees-Version") ?? "";
  const order = daemonVersion.localeCompare(chrome.runtime.getManifest().version, "en", { numeric: true });
  return order < 0 ? "outdated" : "current";
}

/**
 * @param {Pairing} pairing
 * @param {string} nonce
 * @returns {Promise<string>} The HMAC-SHA-256 of `nonce` and the URL, keyed with the token, in hexadecimal.
 */
async function computeProof({ url, token }, nonce) {
  const encoder = new TextEncoder();
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", encoder.encode(token), algorithm, false, ["sign"]);
  const mac = new Uint8Array(await crypto.subtle.sign("HMAC", key, encoder.encode(`${nonce} ${url}`)));
  return Array.from(mac, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Ends the cooldown after a failure, for example because the user has fixed its cause. */
export function resetPairingAttempt() {
  sharedAttempt = undefined;
}

/** Callers share one attempt, and its failure during the cooldown, so that a busy page starts few native hosts. */
function getOrStartAttempt() {
  if (!sharedAttempt) {
    const attempt = findDaemon().then(async (pairing) => {
      await chrome.storage.session.set({ pairing });
      return pairing;
    });
    const endAttempt = () => sharedAttempt === attempt && resetPairingAttempt();
    attempt.then(endAttempt, () => setTimeout(endAttempt, FAILURE_COOLDOWN_MS));
    sharedAttempt = attempt;
  }
  return sharedAttempt;
}

/** @returns {Promise<Pairing>} The stored pairing if it is still valid, otherwise the native host's. */
async function findDaemon() {
  if (!(await chrome.permissions.contains({ origins: chrome.runtime.getManifest().host_permissions })))
    throw createDaemonError("no_permission", "noPermission");
  /** @type {Pairing | undefined} */
  const storedPairing = await persistentStorage.get("pairing");
  const verification = storedPairing && (await verifyDaemon(storedPairing, RESTART_TIMEOUT_MS));
  if (storedPairing && verification === "current") return storedPairing;

  // The native host starts the daemon if it is not running, and replaces an outdated one.
  /** @type {Pairing | ErrorResponse} */
  const response = await chrome.runtime.sendNativeMessage(NATIVE_HOST, {}).catch(() => {
    if (storedPairing && verification === "outdated") return storedPairing;
    if (verification === "otherServer") throw createDaemonError("port_taken", "portTaken");
    throw storedPairing
      ? createDaemonError("daemon_down", "daemonNotStarted")
      : createDaemonError("host_missing", "hostMissing");
  });
  if ("error" in response) throw new DaemonError(response.error.code, localizeTexts(response.error.message));
  return response;
}

/**
 * Exchanges `code` for a token and stores the pairing. The code is never sent; both sides prove that they know it.
 * @param {string} code The port and a base32 secret, as `whosees pair --code` prints them.
 */
export async function pairByCode(code) {
  const [, port, secret] = /^(\d{1,5})[\s-]+((?:[A-Z2-7][\s-]*){16})$/.exec(code.trim().toUpperCase()) ?? [];
  if (!secret) throw createDaemonError("bad_code", "codeMalformed");
  const url = `http://127.0.0.1:${port}`;
  const codePairing = { url, token: secret.replace(/[\s-]/g, "") };
  const proof = await computeProof(codePairing, "claim");
  /** @type {ClaimResponse} */
  const response = await postJson(`${url}/v1/pair/claim`, { proof }, {}, HANDSHAKE_TIMEOUT_MS);
  const pairing = { url, token: response.pairing?.token };
  if (response.proof !== (await computeProof(codePairing, `granted ${pairing.token}`)))
    throw createDaemonError("port_taken", "portTaken");
  await persistentStorage.set("pairing", pairing);
  resetPairingAttempt();
}
