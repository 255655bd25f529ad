// Advice for photos that are picked, dropped or pasted on an extension page, for the selected account.

import { isImageFile, MAX_IMAGE_BYTES, readAsBase64 } from "../content/file-inspection.js";
import { createAdvice, createCheckedFileItem } from "../popup/guard-views.js";
import { createReasonList, createWarning } from "../popup/views.js";
import { callDaemon } from "../shared/daemon.js";
import { createElement, getElement, getMessage, setChildren } from "../shared/dom.js";
import { accountSelect } from "./accounts.js";

/** @import { Photo } from "schema" */
/** @import { Child } from "../shared/dom.js" */

let queryController = new AbortController();
/** @type {File[]} The files whose advice is shown. */
let shownFiles = [];

/**
 * @param {File} file
 * @returns {Promise<{photo: Photo, thumbnail?: string | null} | {error: string}>} `error` is for the user.
 */
async function inspectFile(file) {
  if (!isImageFile(file)) return { error: getMessage("fileNotImage") };
  if (file.size > MAX_IMAGE_BYTES) return { error: getMessage("fileTooLarge") };
  const { keywords, has_gps, caption, embedding, thumbnail } = await callDaemon("/v1/inspect/image", {
    image: await readAsBase64(file),
    analyze: true,
  });
  return {
    photo: { id: "new", file_name: file.name, keywords, has_gps, alt: caption, embedding },
    thumbnail,
  };
}

/**
 * @param {File[]} files
 * @param {AbortSignal} signal Skips the files that are not inspected yet.
 * @returns {Promise<Child[]>} The check of each file, and the advice for all of them.
 */
async function checkFiles(files, signal) {
  const inspections = [];
  for (const file of files) {
    signal.throwIfAborted();
    inspections.push(await inspectFile(file));
  }
  const photos = inspections.flatMap((inspection) => ("photo" in inspection ? [inspection.photo] : []));
  const [first, ...rest] = photos;
  const account = accountSelect.value || undefined;
  const response = first && (await callDaemon("/v1/guard/check", { photos: [first, ...rest], account }));
  const items = inspections.map((inspection, index) => {
    const file_name = files[index].name;
    if ("error" in inspection) return createCheckedFileItem({ file_name }, { reasons: [inspection.error] });
    const { photo, thumbnail } = inspection;
    const reasons = response?.verdicts[photos.indexOf(photo)].reasons;
    return createCheckedFileItem(
      { file_name, analysis: photo.embedding ? "done" : "failed" },
      { reasons, thumbnail },
    );
  });
  return [
    createElement("ul", { className: "checked-files" }, ...items),
    ...(response ? [...createAdvice(response), createReasonList(response.suggestion.reasons)] : []),
  ];
}

/** @param {FileList | File[] | null | undefined} fileList Replaces the photos whose advice is shown, unless it is empty. */
export async function showPhotoAdvice(fileList) {
  if (!fileList?.length) return;
  shownFiles = Array.from(fileList);
  queryController.abort();
  queryController = new AbortController();
  const { signal } = queryController;
  const output = setChildren(getElement("photo-advice"), getMessage("lookingAtPicture"));
  const children = await checkFiles(shownFiles, signal).catch((error) => [createWarning(error.message)]);
  if (!signal.aborted) setChildren(output, ...children).scrollIntoView({ block: "nearest" });
}

/** Shows advice for files that are dropped or pasted anywhere on this page, and again if the account changes. */
export function acceptPhotos() {
  accountSelect.addEventListener("change", () => showPhotoAdvice(shownFiles));
  window.addEventListener(
    "dragover",
    (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
  );
  window.addEventListener("drop", (event) => {
    if (event.dataTransfer?.files.length) event.preventDefault();
    showPhotoAdvice(event.dataTransfer?.files);
  });
  window.addEventListener("paste", (event) => showPhotoAdvice(event.clipboardData?.files));
}
