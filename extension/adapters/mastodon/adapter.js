// Mastodon 4.3 to 5.0. A person's id is their address, with the alias `id:<number>`.

import { reportDeletedPhotos } from "../deletions.js";
import { findRegisteredImages } from "../photo-images.js";
import { isSuccessStatus, queryElement } from "../read.js";
import { deferResponse } from "./accounts.js";
import { findPhotoTrigger, isKnownPick } from "./composer.js";
import { getInitialState, getOwnAccount } from "./initial-state.js";
import { parseListResponse, updateGroupMembers } from "./lists.js";
import { parseAccountResponse } from "./people.js";
import { parsePosts } from "./posts.js";
import { sync } from "./sync.js";
import { markUploadsPosted, recordUpload } from "./uploads.js";

/**
 * Captures the origin and the API path. Faster than `URL`, which matters since every timeline page is
 * matched.
 */
const API_URL_PATTERN = /^(.*?)\/api\/v\d\/([^?#]*)/;

/** @type {import("./state.js").MastodonAdapter} */
export const mastodon = {
  name: "mastodon",
  title: "Mastodon",
  testedVersion: "5.0.4",
  // The web client shares both limits. They are in the server's config/initializers/rack_attack.rb.
  rateLimits: [
    { requestCount: 300, windowMs: 5 * 60_000, pattern: /\/api\// },
    { requestCount: 300, windowMs: 15 * 60_000, pattern: /[?&](max|min|since)_id=/ },
  ],
  // A list is never an audience.
  get capabilities() {
    return /** @type {import("schema").SiteCapabilities} */ ({
      operations: ["view"],
      allow: ["public", "friends", "person"],
      deny: [],
      friends_name: "Followers",
      friends_open: !getOwnAccount()?.locked,
    });
  },
  requests:
    /\/api\/v[12]\/(accounts|lists|media|search|suggestions|follow_requests|statuses|timelines|notifications|trends|directory)/,

  matchesPage: () => Boolean(queryElement("#mastodon.app-holder") && queryElement("#initial-state")),

  getUserId: () => getOwnAccount()?.username.toLowerCase(),

  getSiteVersion: () => getInitialState().meta.version,

  parseResponse(exchange, context) {
    const [, origin, path] = API_URL_PATTERN.exec(exchange.url) ?? [];
    if (origin !== location.origin) return [];
    const statusId = /^statuses\/([\dA-Z]+)$/.exec(path)?.[1];
    // The author can open each of their posts, so status 404 means that it was deleted in another client.
    if (statusId && exchange.status === 404) return reportDeletedPhotos([statusId]);
    if (!isSuccessStatus(exchange.status)) return [];
    if (path.startsWith("media")) return recordUpload(exchange, context);
    if (path === "statuses" && exchange.method === "POST") markUploadsPosted(context);
    if (statusId && exchange.method === "DELETE") return reportDeletedPhotos([statusId]);
    if (statusId && exchange.method === "PUT") {
      // An edit can remove the last image.
      const observations = parsePosts(JSON.parse(exchange.responseBody), context);
      return observations.length ? observations : reportDeletedPhotos([statusId]);
    }
    if (/^(accounts$|statuses\/|timelines|notifications|trends|directory)/.test(path))
      return deferResponse(exchange.responseBody, context);
    if (/^lists|\/lists$/.test(path)) return parseListResponse(path, exchange, context);
    if (path === "statuses" || path === `accounts/${getOwnAccount()?.id}/statuses`)
      return parsePosts(JSON.parse(exchange.responseBody), context);
    return parseAccountResponse(path, exchange, context);
  },

  findPhotoImages: findRegisteredImages,
  findPhotoTrigger,
  isKnownPick,
  sync,
  updateGroupMembers,
  arrangeBatchSize: 100,
};
