import assert from "node:assert/strict";
import test from "node:test";
import { localizeTexts } from "../../extension/shared/daemon-texts.js";

const useMessages = (messages) => {
  globalThis.chrome = { i18n: { getMessage: (key) => messages[key] ?? "" } };
};
const createText = (code, parameters = {}, text = "English") => ({ text, code, parameters });
const createList = (items, conjunction) => createText("intl_list", { items, conjunction }, "A, B and C");

test("nested texts, plurals and numbers are localized at any depth of a response", () => {
  useMessages({
    language: "de",
    daemon_public: "Öffentlich",
    daemon_last: "{count} Fotos: {names}",
    daemon_last_one: "Ein Foto: {names}",
  });
  const names = () => createList([createText("public"), "Bea", "Cy"], "and");
  const reasons = [1, 1200].map((count) => createText("last", { count, names: names() }));
  assert.deepEqual(localizeTexts({ groups: [{ reasons, url: null }] }), {
    groups: [
      { reasons: ["Ein Foto: Öffentlich, Bea und Cy", "1.200 Fotos: Öffentlich, Bea und Cy"], url: null },
    ],
  });
});

test("a user's string is not expanded", () => {
  useMessages({ language: "fr", daemon_except: "{allowed}, sauf {denied}" });
  const text = createText("except", { allowed: "{denied} $& $1", denied: "{allowed}" });
  assert.equal(localizeTexts(text), "{denied} $& $1, sauf {allowed}");
});

test("the daemon's text is used in English, and for a code without a message", () => {
  useMessages({ language: "en" });
  assert.equal(localizeTexts(createList(["A", "B", "C"], "and")), "A, B and C");
  useMessages({ language: "es" });
  assert.equal(localizeTexts(createText("newer_code", { count: 1 })), "English");
});

test("lists, paragraphs, dates and capitals follow the language", () => {
  useMessages({ language: "ja" });
  assert.equal(localizeTexts(createList(["A", "B"], "")), "A、B");
  assert.equal(localizeTexts(createText("intl_sentences", { items: ["一。", "二。"] })), "一。二。");
  assert.equal(localizeTexts(createText("intl_date", { date: "2026-07-04" })), "2026/07/04");
  useMessages({ language: "fr" });
  assert.equal(localizeTexts(createText("intl_capitalized", { text: "âge 20" })), "Âge 20");
});

test("profile attributes with the names of a text's fields are left as they are", () => {
  useMessages({ language: "de" });
  const attributes = { text: ["a"], code: ["b"], parameters: ["c"] };
  assert.deepEqual(localizeTexts(structuredClone(attributes)), attributes);
});
