import { bluesky } from "./bluesky/adapter.js";
import { diaspora } from "./diaspora/adapter.js";
import { facebook } from "./facebook.js";
import { flickr } from "./flickr.js";
import { friendica } from "./friendica/adapter.js";
import { hubzilla } from "./hubzilla/adapter.js";
import { mastodon } from "./mastodon/adapter.js";
import { misskey } from "./misskey/adapter.js";
import { piwigo } from "./piwigo/adapter.js";
import { x } from "./x.js";

/**
 * Every site adapter. The first whose `matchesPage` is true handles the page.
 * @type {import("./adapter.js").Adapter<any, any>[]}
 */
export const ADAPTERS = [
  bluesky,
  facebook,
  flickr,
  x,
  hubzilla,
  friendica,
  mastodon,
  misskey,
  diaspora,
  piwigo,
];
