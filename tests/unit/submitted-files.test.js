import assert from "node:assert/strict";
import { test } from "node:test";
import { getFileRecord } from "../../extension/content/file-inspection.js";
import { SubmittedFiles } from "../../extension/content/submitted-files.js";

globalThis.location = new URL("https://hub.example/home");
const OLD_DATE = "2020-01-01T00:00:00Z";

const createSubmittedFiles = (tabState = {}) =>
  new SubmittedFiles({ tabState, updateTabState: (changes) => Object.assign(tabState, changes) });
const createFiles = (...names) => names.map((name) => new File([], name));
const createPhoto = (fields) => ({ id: "p", posted_at: new Date().toISOString(), ...fields });
const getIds = (...files) => files.map((file) => getFileRecord(file).id);
const getMatchedIds = (submittedFiles, photos, isWriteResponse = true) =>
  submittedFiles.matchPhotos(photos, isWriteResponse).map(({ fileId }) => fileId);
const getDraftNames = (submittedFiles, attachments) =>
  submittedFiles.updateDraft({ attachments }).map(({ name }) => name);

test("an upload matches a new photo with its name, also on the tab's next page", () => {
  const [tabState, files] = [{}, createFiles("a.jpg")];
  createSubmittedFiles(tabState).addPick(files);
  const nextPage = createSubmittedFiles(tabState);
  assert.deepEqual(getMatchedIds(nextPage, [createPhoto({ file_name: "a.jpg" })], false), getIds(...files));
  assert.deepEqual(getMatchedIds(nextPage, [createPhoto({ file_name: "b.jpg" })]), []);
  assert.deepEqual(getMatchedIds(nextPage, [createPhoto({ file_name: "a.jpg", posted_at: OLD_DATE })]), []);
});

test("a name that stands for several files matches only the latest, or none within one pick", () => {
  const submittedFiles = createSubmittedFiles();
  for (const fileCount of [1, 1, 2]) {
    const files = createFiles(...Array(fileCount).fill("image.jpg"));
    submittedFiles.addPick(files);
    const expectedIds = fileCount === 1 ? getIds(...files) : [];
    assert.deepEqual(getMatchedIds(submittedFiles, [createPhoto({ file_name: "image.jpg" })]), expectedIds);
  }
});

test("a composer's only attachment matches the next new post, once", () => {
  const [submittedFiles, files] = [createSubmittedFiles(), createFiles("a.jpg")];
  submittedFiles.addPick(files);
  submittedFiles.updateDraft({});
  assert.deepEqual(getMatchedIds(submittedFiles, [createPhoto()], false), []);
  assert.deepEqual(getMatchedIds(submittedFiles, [createPhoto({ posted_at: OLD_DATE })]), []);
  assert.deepEqual(getMatchedIds(submittedFiles, [createPhoto(), createPhoto()]), []);
  assert.deepEqual(getMatchedIds(submittedFiles, [createPhoto()]), getIds(...files));
  assert.deepEqual(getMatchedIds(submittedFiles, [createPhoto()]), []);
});

test("several unlisted attachments, and that of an abandoned composer, match nothing", (context) => {
  context.mock.timers.enable({ apis: ["Date"], now: Date.now() });
  const submittedFiles = createSubmittedFiles();
  submittedFiles.addPick(createFiles("a.jpg", "b.jpg"));
  submittedFiles.updateDraft({});
  assert.deepEqual(getMatchedIds(submittedFiles, [createPhoto()]), []);
  submittedFiles.closeDraft();
  submittedFiles.addPick(createFiles("c.jpg"));
  assert.deepEqual(getDraftNames(submittedFiles), ["c.jpg"]);
  submittedFiles.closeDraft();
  context.mock.timers.tick(60_001);
  assert.deepEqual(getMatchedIds(submittedFiles, [createPhoto()]), []);
});

test("a removed attachment stops counting, and is not learned with the post", () => {
  const [submittedFiles, files] = [createSubmittedFiles(), createFiles("a.jpg", "b.jpg")];
  const attachments = files.map(({ name }) => ({ key: name, fileName: name }));
  submittedFiles.addPick(files);
  assert.deepEqual(getDraftNames(submittedFiles, attachments), ["a.jpg", "b.jpg"]);
  submittedFiles.closeDraft();
  assert.deepEqual(getDraftNames(submittedFiles, attachments.slice(1)), ["b.jpg"]);
  assert.deepEqual(getMatchedIds(submittedFiles, [createPhoto()]), getIds(files[1]));
});

test("attachments without names are exact for single picks, and otherwise count but are not learned", () => {
  const submittedFiles = createSubmittedFiles();
  const [restored, first, second, third] = ["0", "1", "2", "3"].map((key) => ({ key }));
  assert.deepEqual(getDraftNames(submittedFiles, [restored]), []);
  submittedFiles.addPick(createFiles("a.jpg"));
  assert.deepEqual(getDraftNames(submittedFiles, [restored]), []);
  assert.deepEqual(getDraftNames(submittedFiles, [restored, first]), ["a.jpg"]);
  submittedFiles.addPick(createFiles("b.jpg", "c.jpg"));
  submittedFiles.updateDraft({ attachments: [first, second, third] });
  assert.deepEqual(getDraftNames(submittedFiles, [third]), ["b.jpg", "c.jpg"]);
  assert.deepEqual(getMatchedIds(submittedFiles, [createPhoto()]), []);
});

test("an attachment's photo id matches on the tab's next page", () => {
  const [tabState, files] = [{}, createFiles("a.jpg")];
  const submittedFiles = createSubmittedFiles(tabState);
  submittedFiles.addPick(files);
  submittedFiles.updateDraft({ attachments: [{ key: "1", photoId: "7" }] });
  assert.deepEqual(getMatchedIds(createSubmittedFiles(tabState), [{ id: "7" }], false), getIds(...files));
});
