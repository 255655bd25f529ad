// Identifiers that are derived from a site's origin.

/** The match pattern of the optional host permission for every web site. */
export const ALL_SITES_PATTERN = "*://*/*";

/**
 * @param {string} origin
 * @returns {string} The host and a slash, with which the id of every account on the site starts.
 */
export const getAccountPrefix = (origin) => `${new URL(origin).host.replace(/^www\./, "")}/`;

/**
 * @param {string} origin
 * @param {string} user The site's id of the signed-in user.
 * @returns {string} The daemon's id of that account.
 */
export const getAccountId = (origin, user) => `${getAccountPrefix(origin)}${user}`;

/**
 * Firefox supports no port in a match pattern, so `isSiteEnabled` distinguishes two sites on one host.
 * @param {string} origin
 * @returns {string} A match pattern for every URL on the origin's host.
 */
export function toMatchPattern(origin) {
  const { protocol, hostname } = new URL(origin);
  return `${protocol}//${hostname}/*`;
}
