// Other channels' profiles and connection lists.

import { filterPresent, getText, queryElement, queryElements, toAttributes } from "../read.js";

/** @import { PageObservation } from "../adapter.js" */
/** @import { HubzillaContext } from "./state.js" */

/** How many visited profiles the tab state keeps. Chosen by judgement. */
const MAX_CACHED_PROFILES = 10;

const SELECTOR_BY_ATTRIBUTE = {
  city: ".vcard .p-locality",
  country: ".vcard .p-country-name",
  hometown: ".vcard .p-hometown",
  gender: ".vcard .p-gender",
  age: "#aprofile-age dd",
  birthday: "#aprofile-birthday dd",
  employer: "#aprofile-work dd",
  school: "#aprofile-education dd",
  interests: "#aprofile-tags a",
};

/**
 * Returns the profile fields on the page `root` of a channel.
 * @param {ParentNode} root
 */
export const parseProfileFields = (root) => ({
  attributes: toAttributes(
    Object.fromEntries(
      Object.entries(SELECTOR_BY_ATTRIBUTE).map(([name, selector]) => [
        name,
        queryElements(selector, root).map(getText),
      ]),
    ),
  ),
  bio: getText(queryElement("#aprofile-about dd", root)),
});

/**
 * Returns the hashes of the connections that the page or fragment `root` of a channel lists.
 * @param {ParentNode} root
 */
export const parseConnectionHashes = (root) =>
  filterPresent(
    queryElements("#contact-block .contact-block-link, .contact-entry-photo-wrapper a", root).map((link) =>
      URL.parse(link.getAttribute("href") ?? "", location.origin)?.searchParams.get("hash"),
    ),
  );

/**
 * Parses the page of the channel `nickname`. The daemon stores it only for a friend; the tab state caches it
 * in case they become one.
 * @param {string} nickname
 * @param {HubzillaContext} context
 * @returns {PageObservation[]}
 */
export function parseProfilePage(nickname, context) {
  const connectionHashes = parseConnectionHashes(document);
  const { attributes, bio } = parseProfileFields(document);
  if (!connectionHashes.length && !Object.keys(attributes).length) return [];

  const id = `${location.origin}/channel/${nickname}`;
  const profiles = context.tabState.profiles ?? [];
  const cachedProfile = profiles.find((profile) => profile.id === id);
  const mutuals = [...new Set([...(cachedProfile?.mutuals ?? []), ...connectionHashes])];
  const friend = {
    id,
    attributes: { ...cachedProfile?.attributes, ...attributes },
    // Hidden connections mean that the mutual friends are unknown, not empty.
    mutuals: mutuals.length ? mutuals : undefined,
    bio: bio ?? cachedProfile?.bio,
  };
  if (JSON.stringify(friend) !== JSON.stringify(cachedProfile)) {
    context.updateTabState({
      profiles: [friend, ...profiles.filter((profile) => profile !== cachedProfile)].slice(
        0,
        MAX_CACHED_PROFILES,
      ),
    });
  }
  return [{ friends: [friend], known_only: true }];
}
