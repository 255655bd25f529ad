// The requests that read a whole diaspora* account.

import { ApplyError } from "../adapter.js";
import { createViewAccess, requireArray, requireId, requireValue } from "../read.js";
import { findIdWithPrefix } from "../write.js";
import { parseAspect, parsePerson } from "./aspects.js";
import { getGon, parseGon } from "./gon.js";
import { filterOwnPhotoPosts, parsePost } from "./posts.js";

/** @import { SyncDescription, SyncStep } from "../sync.js" */
/** @import { DiasporaContext } from "./state.js" */
/** @typedef {SyncStep<DiasporaContext>} Step */

// The page sizes that the server fixes.
const CONTACTS_PAGE_SIZE = 25;
const STREAM_PAGE_SIZE = 15;
const HEADERS = { Accept: "application/json" };

/** Returns the request for a page that says who is signed in, and lists their aspects. */
const createSessionRequest = () => ({ url: "/contacts" });

/**
 * Returns the aspects in the page `html`, or undefined if it was served to a visitor or another user.
 * @param {string} html
 */
function parseOwnAspects(html) {
  const { user } = parseGon(requireValue(html.match(/window\.gon=\{\};(.*?)<\/script>/s)?.[1], "gon"));
  if (user?.guid !== getGon().user.guid) return undefined;
  return requireArray(user.aspects, "gon.user.aspects").map(parseAspect);
}

/**
 * Returns the aspects in the page `html`. Throws `ApplyError` unless it was served to the user.
 * @param {string} html
 */
function requireOwnAspects(html) {
  const aspects = parseOwnAspects(html);
  if (!aspects) throw new ApplyError("siteSessionEnded");
  return aspects;
}

/**
 * Returns the `max_time` that just includes `post`. It is in whole seconds, and exclusive.
 * @param {{created_at: string}} post
 */
const getMaxTime = ({ created_at }) =>
  Math.floor(Date.parse(requireValue(created_at, "post's created_at")) / 1000) + 1;

/**
 * Returns the `max_time` of the stream's page after `posts`, if there can be one. It repeats the last second,
 * which may have more posts, unless that second filled the page.
 * @param {any[]} posts
 * @param {number} [maxTime] This page's.
 */
function getNextMaxTime(posts, maxTime = Infinity) {
  if (posts.length < STREAM_PAGE_SIZE) return undefined;
  return Math.min(getMaxTime(posts.at(-1)), maxTime - 1);
}

/** @type {Step} */
const aspects = {
  stage: "friends",
  createRequest: createSessionRequest,
  parse({ text }) {
    const groups = requireOwnAspects(text).map((aspect) => ({ ...aspect, members: [] }));
    const aspectIds = groups.map(({ id }) => id);
    return {
      observations: [{ groups }],
      itemCount: groups.length,
      tasks: [{ step: "contacts", page: 1, aspectIds }],
    };
  },
};

/** @type {Step} A row has the contact's whole profile and all their aspects. */
const contacts = {
  stage: "friends",
  createRequest: ({ page }) => ({ url: `/contacts.json?set=all&page=${page}`, headers: HEADERS }),
  parse({ text }, { page, aspectIds }) {
    const rows = requireArray(JSON.parse(text), "contacts");
    const friends = rows.map((row) => parsePerson(requireValue(row.person, "contact's person")));
    const memberships = rows.flatMap((row, index) =>
      requireArray(row.aspect_memberships, "aspect_memberships").map(({ aspect }) => ({
        ...parseAspect(aspect),
        friendId: friends[index].id,
      })),
    );
    // The response does not name its user, but another user's has other aspects.
    if (memberships.length && !memberships.some(({ id }) => aspectIds.includes(id)))
      throw new ApplyError("siteSessionEnded");
    const groups = Array.from(
      Map.groupBy(memberships, ({ id }) => id),
      ([id, members]) => ({ id, name: members[0].name, members: members.map(({ friendId }) => friendId) }),
    );
    return {
      observations: [{ friends, groups }],
      itemCount: rows.length,
      next: rows.length < CONTACTS_PAGE_SIZE ? undefined : { page: page + 1 },
    };
  },
};

/** @type {Step} */
const startPosts = {
  stage: "photos",
  createRequest: createSessionRequest,
  parse({ text }, { attempt }) {
    requireOwnAspects(text);
    return { observations: [], itemCount: 1, tasks: [{ step: "posts", attempt }] };
  },
};

/** @type {Step} */
const posts = {
  stage: "photos",
  createRequest: ({ maxTime }) => ({
    url: `/people/${getGon().user.guid}/stream.json${maxTime ? `?max_time=${maxTime}` : ""}`,
    headers: HEADERS,
  }),
  parse({ text }, { attempt, maxTime }) {
    const allPosts = requireArray(JSON.parse(text), "posts");
    const photoPosts = filterOwnPhotoPosts(allPosts);
    const nextMaxTime = getNextMaxTime(allPosts, maxTime);
    const limitedPosts = photoPosts.filter((post) => post.public !== true);
    return {
      observations: [{ photos: photoPosts.map((post) => parsePost(post)) }],
      itemCount: allPosts.length,
      next: nextMaxTime ? { maxTime: nextMaxTime } : undefined,
      tasks: nextMaxTime ? [] : [{ step: "confirmPosts", attempt }],
      // The smaller sizes are square crops.
      thumbnails: photoPosts.flatMap(({ guid, photos: [{ sizes }] }) =>
        sizes?.large ? [{ photoId: guid, url: new URL(sizes.large, location.href).href }] : [],
      ),
      collections: {
        limitedPosts: Object.fromEntries(limitedPosts.map((post) => [post.guid, [`${getMaxTime(post)}`]])),
      },
    };
  },
};

/** @type {Step} A visitor gets the stream too, without the limited posts. They must not count as deleted. */
const confirmPosts = {
  stage: "photos",
  createRequest: createSessionRequest,
  parse({ text }, { attempt }) {
    const ownAspects = parseOwnAspects(text);
    return {
      observations: [],
      itemCount: 1,
      tasks: ownAspects ? [] : [{ step: "startPosts", attempt: attempt + 1 }],
      collections: { aspects: { ids: ownAspects?.map(({ id }) => id) ?? [] } },
    };
  },
};

/** @type {Step} One task for each month, so that a later sync repeats only the months that changed. */
const limitedPosts = {
  stage: "photos",
  collections: ["limitedPosts", "aspects"],
  parse(_response, _task, _context, collections) {
    const aspectIds = collections.aspects.ids?.toSorted() ?? [];
    const sortedPosts = Object.entries(collections.limitedPosts)
      .map(([guid, [maxTime]]) => ({ guid, maxTime: Number(maxTime), aspectIds: [] }))
      .sort((a, b) => b.maxTime - a.maxTime || a.guid.localeCompare(b.guid));
    const postsByMonth = Map.groupBy(sortedPosts, ({ maxTime }) =>
      new Date(maxTime * 1000).toISOString().slice(0, "YYYY-MM".length),
    );
    const tasks = Array.from(postsByMonth.values(), (posts) => ({
      step: "aspectStream",
      posts,
      aspectIds,
      aspectIndex: 0,
      maxTime: posts[0].maxTime,
    }));
    return { observations: [], tasks: aspectIds.length ? tasks : [] };
  },
};

/**
 * @type {Step} A limited post does not name its aspects, but is in the stream of each. That stream has other
 * people's posts too, so each request skips ahead to the next post in question.
 */
const aspectStream = {
  stage: "audiences",
  createRequest: ({ aspectIds, aspectIndex, maxTime }) => ({
    url: `/aspects.json?a_ids[]=${aspectIds[aspectIndex]}&max_time=${maxTime}`,
    headers: HEADERS,
  }),
  parse({ text }, task) {
    const { aspectIds, aspectIndex } = task;
    const stream = requireArray(JSON.parse(text), "posts");
    const guids = new Set(stream.map(({ guid }) => requireId(guid, "post's guid")));
    /** @type {{guid: string, maxTime: number, aspectIds: string[]}[]} */
    const posts = task.posts.map((/** @type {any} */ post) =>
      guids.has(post.guid) ? { ...post, aspectIds: [...post.aspectIds, aspectIds[aspectIndex]] } : post,
    );
    const nextMaxTime = getNextMaxTime(stream, task.maxTime) ?? -Infinity;
    const nextPost = posts.find(({ guid, maxTime }) => maxTime <= nextMaxTime && !guids.has(guid));
    const page = { observations: [], itemCount: stream.length };
    if (nextPost) return { ...page, next: { posts, maxTime: nextPost.maxTime } };
    if (aspectIndex + 1 < aspectIds.length)
      return { ...page, next: { posts, aspectIndex: aspectIndex + 1, maxTime: posts[0].maxTime } };

    // A post whose aspects were all deleted still has its recipients, who are unknown.
    const photos = posts
      .filter((post) => post.aspectIds.length)
      .map((post) => {
        const isForAll = new Set(post.aspectIds).size === aspectIds.length;
        const subjects = isForAll ? ["friends"] : post.aspectIds.map((id) => `group:${id}`);
        return { id: post.guid, access: { view: createViewAccess(subjects) } };
      });
    return { ...page, observations: [{ photos }], tasks: [{ step: "restoreSelection", posts }] };
  },
};

/** @type {Step} Reading an aspect's stream selects that aspect for the session, so the user's choice is put back. */
const restoreSelection = {
  stage: "audiences",
  createRequest() {
    const selectedAspects = requireArray(getGon().user.aspects, "gon.user.aspects").filter(
      ({ selected }) => selected,
    );
    const query = selectedAspects.map(({ id }) => `a_ids[]=${id}&`).join("");
    return { url: `/aspects.json?${query}max_time=1`, headers: HEADERS };
  },
  parse: () => ({ observations: [] }),
};

/** @type {Step} */
const profile = {
  stage: "profiles",
  createRequest: ({ guid }) => ({ url: `/people/${guid}.json`, headers: HEADERS }),
  parse: ({ text }) => ({ observations: [{ friends: [parsePerson(JSON.parse(text))] }] }),
};

/** @type {SyncDescription<DiasporaContext>} */
export const sync = {
  initialTasks: [{ step: "aspects" }, { step: "startPosts", attempt: 1 }, { step: "limitedPosts" }],
  steps: {
    aspects,
    contacts,
    startPosts,
    posts,
    confirmPosts,
    limitedPosts,
    aspectStream,
    restoreSelection,
    profile,
  },
  getFriendTasks(friend) {
    const guid = findIdWithPrefix({ id: friend.id, aliases: friend.aliases ?? [] }, "guid:");
    return guid ? [{ step: "profile", friendId: friend.id, guid }] : [];
  },
};
