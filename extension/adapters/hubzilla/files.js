// The files app, which lists each directory's photos with their audiences.

import {
  filterPresent,
  getText,
  queryElement,
  queryElements,
  requireElement,
  requireValue,
} from "../read.js";
import { getSavedAccess } from "./audience.js";
import { buildPhotoUrl, toChosenAlbum } from "./photos.js";

/** @import { Photo } from "schema" */
/** @import { HubzillaContext } from "./state.js" */

/**
 * Returns the photos in the directory at `path`, from its page `root`. The tile view has no audiences.
 * @param {ParentNode} root
 * @param {string} path URL-encoded, such as `/cloud/ada/2027-01`.
 * @param {HubzillaContext} context
 * @returns {Photo[]}
 */
export function parseDirectoryPhotos(root, path, context) {
  const album = toChosenAlbum(decodeURIComponent(path.split("/").slice(3).join("/").replace(/\/$/, "")));
  /** @param {string} id */
  const describePhoto = (id) => ({ id, album, url: buildPhotoUrl(id, context), gone: false });

  // Only a file that the site could decode has a tile image or an embed code.
  const tiles = queryElements("a.file_link:has(img[src^='photo/'])", root).map((link) => {
    const source = requireElement("img", link).getAttribute("src");
    const id = requireValue(source?.match(/^photo\/([\w-]+)-\d$/)?.[1], "tile's photo id");
    return { ...describePhoto(id), file_name: link.title };
  });
  const forms = queryElements(
    "form[id^=attach_edit_form_]:has([id^=embed-code-input-][value^='[zmg]'])",
    root,
  );
  const rows = forms.map((form) => {
    const code = requireElement("[id^=attach-code-input-]", form).getAttribute("value");
    const row = requireValue(form.closest("tr")?.previousElementSibling, "file's row");
    // In the channel's time zone, which the page does not name.
    const modifiedTime = Date.parse(getText(row.lastElementChild) ?? "");
    return {
      ...describePhoto(requireValue(code?.match(/\]([\w-]+),/)?.[1], "file's hash")),
      file_name: getText(queryElement("a.file_link", row)),
      estimated_posted_at: modifiedTime ? new Date(modifiedTime).toISOString() : undefined,
      access: getSavedAccess(form, context),
    };
  });
  return [...tiles, ...rows];
}

/**
 * Returns the paths of the directories that the page `root` lists.
 * @param {ParentNode} root
 */
export const parseSubdirectoryPaths = (root) =>
  filterPresent(
    queryElements("a.file_link[data-type='multipart/mixed']", root).map((link) => link.getAttribute("href")),
  );

/**
 * Returns the id and modification time of each file in `xml`, a WebDAV listing. Its ETag is a file's id.
 * @param {string} xml
 * @returns {Photo[]}
 */
export function parseFileDates(xml) {
  const listing = requireElement("multistatus", new DOMParser().parseFromString(xml, "text/xml"));
  return queryElements("response", listing).flatMap((file) => {
    const id = getText(queryElement("getetag", file))?.replaceAll('"', "");
    const time = Date.parse(getText(queryElement("getlastmodified", file)) ?? "");
    return id && time ? [{ id, posted_at: new Date(time).toISOString() }] : [];
  });
}
