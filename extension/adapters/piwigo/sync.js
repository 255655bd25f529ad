// The requests that read a whole Piwigo 17 gallery.

import { ApplyError } from "../adapter.js";
import { filterPresent, parseHtml, requireArray, requireId, requireValue, toOptionalText } from "../read.js";
import { getPhotoUrl } from "./albums.js";
import { getApiUrl, PAGE_SIZE, parseApiResult } from "./api.js";
import { getUsername } from "./forms.js";
import { ALBUM_TREE_URL, computeViewRule, parseAlbumTree, parseGalleryUser, parseGrants } from "./gallery.js";
import { isOwnPhoto, readFormPhoto, readFormPlacement, readSavedTags } from "./photos.js";
import { getGuest, parseGroups, parseUsers } from "./users.js";

/** @import { Collections, SyncDescription, SyncTask } from "../sync.js" */
/** @import { GalleryAlbum } from "./gallery.js" */
/** @import { PiwigoContext } from "./state.js" */

/** The `per_page` of requests for photos. Piwigo's default maximum is 500. */
const PHOTO_PAGE_SIZE = 200;

const PHOTO_FIELDS =
  "file,name,comment_raw,date_available,level,added_by,categories,tags,derivatives.xsmall,derivatives.medium";

/**
 * Returns the `itemCount` and `next` of a page with `rows`.
 * @param {unknown[]} rows
 * @param {number} pageSize
 * @param {SyncTask} task
 */
const describePage = (rows, pageSize, { page }) => ({
  itemCount: rows.length,
  next: rows.length < pageSize ? undefined : { page: page + 1 },
});

/**
 * Returns a collection that holds each of `records` as JSON, by id.
 * @param {{id: string}[]} records
 */
const serializeRecords = (records) =>
  Object.fromEntries(records.map((record) => [record.id, [JSON.stringify(record)]]));

/**
 * Returns the records in a `collection` that `serializeRecords` built.
 * @param {Collections[string]} collection
 */
const parseRecords = (collection) =>
  Object.values(collection).map((values) => JSON.parse(values.at(-1) ?? ""));

/** @param {any} row An image of the web service. Its date is in the server's time zone. */
const parsePostedAt = (row) => requireValue(row.date_available, "date_available").replace(" ", "T");

/** @param {any} row An image of the web service. The size `xsmall` can be disabled. */
const getThumbnailUrl = ({ derivatives }) =>
  new URL(requireValue((derivatives?.xsmall ?? derivatives?.medium)?.url, "thumbnail"), location.href).href;

/** @type {SyncDescription<PiwigoContext>} */
export const sync = {
  initialTasks: [
    { step: "session" },
    { step: "groups", page: 0 },
    { step: "users", page: 0 },
    { step: "albums" },
    { step: "permissions" },
    { step: "photos", page: 0 },
    { step: "incompleteAlbums" },
  ],

  checkResponse({ url }) {
    if (new URL(url).pathname.endsWith("/identification.php")) throw new ApplyError("siteSessionEnded");
  },

  steps: {
    session: {
      stage: "friends",
      createRequest: () => ({ url: getApiUrl("session.getStatus") }),
      parse({ text }) {
        if (requireValue(parseApiResult(text).username, "username") !== getUsername())
          throw new ApplyError("siteSessionEnded");
        return { observations: [], itemCount: 1 };
      },
    },

    groups: {
      stage: "friends",
      createRequest: ({ page }) => ({ url: getApiUrl("groups.getList", { per_page: PAGE_SIZE, page }) }),
      parse({ text }, task) {
        const rows = parseApiResult(text).groups;
        const groups = parseGroups(rows).map((group, index) => ({
          ...group,
          members: [],
          automatic: rows[index].is_default === "true",
        }));
        return { observations: [{ groups }], ...describePage(groups, PAGE_SIZE, task) };
      },
    },

    users: {
      stage: "friends",
      createRequest: ({ page }) => ({ url: getApiUrl("users.getList", { per_page: PAGE_SIZE, page }) }),
      parse({ text }, task, context) {
        const rows = requireArray(parseApiResult(text).users, "users");
        const { friends, groups } = parseUsers(rows, context);
        const ownIds = rows.filter(({ username }) => username === getUsername()).map(({ id }) => String(id));
        return {
          observations: [{ friends, groups: groups.map(({ id, members }) => ({ id, members })) }],
          collections: { users: serializeRecords(rows.map(parseGalleryUser)), owner: { id: ownIds } },
          ...describePage(rows, PAGE_SIZE, task),
        };
      },
    },

    albums: {
      stage: "photos",
      createRequest: () => ({ url: ALBUM_TREE_URL }),
      parse({ text }) {
        const albums = parseAlbumTree(text);
        return {
          observations: [],
          collections: { albums: serializeRecords(albums) },
          itemCount: albums.length,
        };
      },
    },

    permissions: {
      stage: "photos",
      createRequest: () => ({ url: getApiUrl("permissions.getList") }),
      parse({ text }) {
        const grants = parseGrants(parseApiResult(text).categories);
        return { observations: [], collections: { grants }, itemCount: Object.keys(grants).length };
      },
    },

    // Omits the albums and photos that the user may not open, although they are an administrator.
    photos: {
      stage: "photos",
      collections: ["owner"],
      createRequest: ({ page }) => ({
        url: getApiUrl("categories.getImages", {
          display: PHOTO_FIELDS,
          order: "id",
          per_page: PHOTO_PAGE_SIZE,
          page,
        }),
      }),
      parse({ text }, task, _, { owner }) {
        const { images, paging } = parseApiResult(text);
        const rows = requireArray(images, "images").map((row) => ({
          ...row,
          id: requireId(row.id, "photo's id"),
        }));
        const ownRows = rows.filter((row) => owner.id.includes(requireId(row.added_by, "added_by")));
        const photos = ownRows.map((row) => ({
          id: row.id,
          text: filterPresent([row.name, row.comment_raw].map(toOptionalText)).join("\n") || undefined,
          tags: filterPresent(requireArray(row.tags, "tags").map(({ name }) => toOptionalText(name))),
          file_name: toOptionalText(row.file),
          posted_at: parsePostedAt(row),
          url: getPhotoUrl(row.id),
        }));
        const albumsByPhoto = Object.fromEntries(
          rows.map((row) => [row.id, requireArray(row.categories, "categories").map(({ id }) => String(id))]),
        );
        const levelsByOwnPhoto = Object.fromEntries(
          ownRows.map(({ id, level }) => [id, [requireId(level, "level")]]),
        );
        return {
          observations: [{ photos }],
          thumbnails: ownRows.map((row) => ({ photoId: row.id, url: getThumbnailUrl(row) })),
          collections: { albumsByPhoto, levelsByOwnPhoto },
          totalCount: Number(paging.total_count),
          ...describePage(rows, PHOTO_PAGE_SIZE, task),
        };
      },
    },

    incompleteAlbums: {
      stage: "photos",
      collections: ["albums", "albumsByPhoto"],
      parse(_response, _task, _context, { albums, albumsByPhoto }) {
        const listed = Map.groupBy(Object.values(albumsByPhoto).flat(), (albumId) => albumId);
        const tasks = parseRecords(albums)
          .filter(({ id, photoCount }) => photoCount !== (listed.get(id)?.length ?? 0))
          .map(({ id }) => ({ step: "albumPhotos", albumId: id, page: 0 }));
        return { observations: [], tasks: [...tasks, { step: "audiences" }] };
      },
    },

    albumPhotos: {
      stage: "photos",
      collections: ["albumsByPhoto"],
      createRequest: ({ albumId, page }) => ({
        url: getApiUrl("categories.getAdminImages", { cat_id: albumId, per_page: PHOTO_PAGE_SIZE, page }),
      }),
      parse({ text }, task, _, { albumsByPhoto }) {
        const { images, paging } = parseApiResult(text);
        const rows = requireArray(images, "images");
        const tasks = rows
          .filter(({ id }) => !albumsByPhoto[id])
          .map((row) => ({
            step: "hiddenPhoto",
            id: requireId(row.id, "photo's id"),
            postedAt: parsePostedAt(row),
            thumbnailUrl: getThumbnailUrl(row),
          }));
        return {
          observations: [],
          tasks,
          collections: { albumsByPhoto: Object.fromEntries(rows.map(({ id }) => [id, [task.albumId]])) },
          totalCount: Number(paging.total_count),
          ...describePage(rows, PHOTO_PAGE_SIZE, task),
        };
      },
    },

    // Only its edit page says who added a photo that the user may not open.
    hiddenPhoto: {
      stage: "photos",
      createRequest: ({ id }) => ({ url: getPhotoUrl(id) }),
      parse({ text }, { id, postedAt, thumbnailUrl }) {
        const page = parseHtml(text);
        if (!isOwnPhoto(page)) return { observations: [], itemCount: 1 };
        const photo = { ...readFormPhoto(page), id, tags: readSavedTags(page), posted_at: postedAt };
        return {
          observations: [{ photos: [{ ...photo, url: getPhotoUrl(id) }] }],
          thumbnails: [{ photoId: id, url: thumbnailUrl }],
          collections: { levelsByOwnPhoto: { [id]: [readFormPlacement(page).level] } },
          itemCount: 1,
        };
      },
    },

    audiences: {
      stage: "photos",
      collections: ["owner", "users", "albums", "grants", "albumsByPhoto", "levelsByOwnPhoto"],
      parse(_response, _task, context, { owner, users, albums, grants, albumsByPhoto, levelsByOwnPhoto }) {
        /** @type {Map<string, GalleryAlbum>} */
        const albumsById = new Map(parseRecords(albums).map((album) => [album.id, album]));
        const gallery = {
          ownId: owner.id[0],
          guestId: getGuest(context).id,
          users: parseRecords(users),
          albums: albumsById,
          grants,
        };
        const photos = Object.entries(levelsByOwnPhoto).map(([id, [level]]) => ({
          id,
          album: albumsById.get(albumsByPhoto[id][0])?.name,
          access: { view: computeViewRule(albumsByPhoto[id], Number(level), gallery) },
        }));
        return { observations: [{ photos }] };
      },
    },
  },
};
