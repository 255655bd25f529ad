// Bluesky's posts with images. Everyone can see them, and a threadgate says who may reply.

import { ApplyError } from "../adapter.js";
import { reportDeletedPhotos } from "../deletions.js";
import {
  createViewAccess,
  extractHashtags,
  filterPresent,
  findObjectsWithKey,
  requireArray,
  requireId,
  requireValue,
  toOptionalText,
} from "../read.js";
import { fetchRecord } from "./session.js";
import { buildGateRules, parseReplyRule, THREADGATE_COLLECTION, writeThreadgate } from "./threadgates.js";

/** @import { Photo, Rule } from "schema" */
/** @import { Access, AudienceUpdate, PageObservation } from "../adapter.js" */
/** @import { BlueskyContext } from "./state.js" */

const POST_COLLECTION = "app.bsky.feed.post";

/**
 * Returns a post's access. If `comment` is unknown it is empty, which discards a stored rule.
 * @param {Rule | undefined} comment Who may reply.
 * @returns {Access}
 */
const createAccess = (comment) => (comment ? { view: createViewAccess(["public"]), comment } : {});

/** @param {any} post A post record. */
const parseMentionedIds = (post) =>
  findObjectsWithKey(post.facets, "did").map(({ did }) => requireId(did, "mention's did"));

/**
 * Returns the post record `post` as a photo, or none if it has no image.
 * @param {string} uri
 * @param {any} post
 * @param {{record: any} | undefined} gate Undefined if unknown; without `record` if the post has no threadgate.
 * @returns {Photo[]}
 */
function parsePost(uri, post, gate) {
  const images = findObjectsWithKey(requireValue(post, "post's record").embed, "image");
  if (!images.length) return [];
  const text = toOptionalText(post.text);
  const people = parseMentionedIds(post);
  const photo = {
    id: uri,
    tags: [
      ...new Set(filterPresent([...(post.tags ?? []).map(toOptionalText), ...extractHashtags(text ?? "")])),
    ],
    text,
    alt: filterPresent(images.map(({ alt }) => toOptionalText(alt))).join("\n") || undefined,
    people,
    posted_at: toOptionalText(post.createdAt),
    // A reply is governed by the threadgate of its thread's root.
    access: post.reply
      ? { view: createViewAccess(["public"]) }
      : gate && createAccess(parseReplyRule(gate.record, people)),
    url: `${location.origin}/profile/${uri.split("/")[2]}/post/${uri.split("/")[4]}`,
  };
  return [photo];
}

/**
 * Returns the user's own image posts among the post views `posts`. The user's server inserts posts that are not
 * indexed yet. Those lack `viewer`, and also their threadgate.
 * @param {unknown} posts
 * @param {BlueskyContext} context
 * @returns {PageObservation[]}
 */
export function parsePostViews(posts, context) {
  const photos = requireArray(posts, "posts")
    .filter((post) => requireValue(post?.author?.did, "post's author") === context.user)
    .flatMap(({ uri, record, viewer, threadgate }) =>
      parsePost(requireId(uri, "post's uri"), record, viewer && { record: threadgate?.record }),
    );
  return photos.length ? [{ photos }] : [];
}

/**
 * Returns the image posts that `writes` create, the posts that they delete, and the changed reply rules.
 * @param {import("./adapter.js").Write[]} writes
 * @param {boolean} isBatch Whether they are one batch, in which the app sends a post with its threadgate.
 * @returns {PageObservation[]}
 */
export function parsePostWrites(writes, isBatch) {
  const postWrites = writes.filter(({ collection }) => collection === POST_COLLECTION);
  const gatesByPost = new Map(
    writes
      .filter(({ collection }) => collection === THREADGATE_COLLECTION)
      .map(({ uri, record }) => [uri.replace(THREADGATE_COLLECTION, POST_COLLECTION), record]),
  );
  const photos = postWrites.flatMap(({ uri, record }) =>
    record ? parsePost(uri, record, isBatch ? { record: gatesByPost.get(uri) } : undefined) : [],
  );
  // Whom an older post mentions is not known here. The app fetches the post after each change.
  const changedPhotos = [...gatesByPost]
    .filter(([id]) => !postWrites.some(({ uri }) => uri === id))
    .map(([id, gate]) => ({ id, access: createAccess(parseReplyRule(gate, undefined)) }));
  return [
    ...(photos.length ? [{ photos }] : []),
    ...(changedPhotos.length ? [{ photos: changedPhotos, known_only: true }] : []),
    ...reportDeletedPhotos(postWrites.filter(({ record }) => !record).map(({ uri }) => uri)),
  ];
}

/**
 * Sets who may reply to the post `photo`, and returns it as the user's repository then has it.
 * @param {AudienceUpdate} update
 * @param {BlueskyContext} context
 * @returns {Promise<PageObservation[]>}
 */
export async function updatePhotoAudience({ photo: { id }, access }, { user }) {
  const prefix = `at://${user}/${POST_COLLECTION}/`;
  if (!id.startsWith(prefix)) throw new ApplyError("audienceFixedOnSite");
  const rkey = id.slice(prefix.length);
  const post = (await fetchRecord(user, POST_COLLECTION, rkey))?.value;
  if (!post) return reportDeletedPhotos([id]);
  let gate = await fetchRecord(user, THREADGATE_COLLECTION, rkey);
  if (access) {
    if (post.reply || !access.comment) throw new ApplyError("audienceFixedOnSite");
    await writeThreadgate(id, gate, buildGateRules(access.comment, parseMentionedIds(post)));
    gate = await fetchRecord(user, THREADGATE_COLLECTION, rkey);
  }
  return [{ photos: parsePost(id, post, { record: gate?.value }) }];
}
