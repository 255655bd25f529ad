// The audience control, with Hubzilla's hazards: the audience lives in script and reaches the form only after
// a click in it; "custom" starts empty; empty is public; and "only me" needs the list to have loaded.

import { delegateEvent, getElement, openDialog, sendRequest } from "./page.js";

const FIELDS = {
  allow_gid: "group_allow[]",
  allow_cid: "contact_allow[]",
  deny_gid: "group_deny[]",
  deny_cid: "contact_deny[]",
};

const form = /** @type {HTMLFormElement | null} */ (document.querySelector(".acl-form:has(#dbtn-acl)"));
/** @type {Record<string, string[]>} */
const lists = {};
/** @type {string[]} */
const owner = [];

export function writeFields() {
  for (const field of document.querySelectorAll(".acl-field")) field.remove();
  for (const [list, name] of Object.entries(FIELDS)) {
    for (const value of lists[list]) {
      form?.append(
        Object.assign(document.createElement("input"), {
          type: "hidden",
          className: "acl-field",
          name,
          value,
        }),
      );
    }
  }
}

/** @param {boolean} [custom] */
function renderControl(custom = false) {
  const chosen = Object.values(lists).flat();
  const alone = chosen.length === 1 && (lists.allow_gid[0] ?? (lists.allow_cid[0] === owner[0] && "onlyme"));
  const select = getElement("acl-select");
  select.value = custom ? "custom" : chosen.length ? alone || "custom" : "public";
  getElement("dbtn-acl").textContent = `Audience: ${select.selectedOptions[0].text}`;
  getElement("acl-list-content").hidden = select.value !== "custom";
  for (const button of getElement("acl-list-content").querySelectorAll("button")) {
    button.ariaPressed = lists[button.dataset.list].includes(
      decodeURIComponent(button.parentElement.id.slice(1)),
    );
  }
}

/** @param {{type: string, xid: string, name: string, self?: string}} item */
function addItem({ type, xid, name, self }) {
  if (self) owner.push(xid);
  const row = Object.assign(document.createElement("div"), {
    id: type + xid,
    className: `acl-list-item row ${self ?? ""}`,
  });
  row.innerHTML = `<span>${name}</span>
    <button type="button" class="acl-button-show" data-list="allow_${type}id">Allow</button>
    <button type="button" class="acl-button-hide" data-list="deny_${type}id">Don't allow</button>`;
  getElement("acl-list-content").append(row);
}

if (form) {
  for (const list of Object.keys(FIELDS)) lists[list] = JSON.parse(form.dataset[list] ?? "[]");
  renderControl();
  delegateEvent(".acl-form", "click", writeFields);
  delegateEvent(".acl-form", "focusin", writeFields);
  delegateEvent("#dbtn-acl", "click", () => openDialog(getElement("aclModal")));
  delegateEvent("#acl-select", "change", ({ value }) => {
    for (const list of Object.keys(FIELDS)) lists[list] = [];
    if (value === "onlyme") lists.allow_cid = [...owner];
    else if (value !== "public" && value !== "custom") lists.allow_gid = [value];
    renderControl(value === "custom");
    writeFields();
  });
  delegateEvent(".acl-list-item button", "click", (button) => {
    const id = decodeURIComponent(button.parentElement.id.slice(1));
    const wasOn = lists[button.dataset.list].includes(id);
    for (const list of Object.keys(FIELDS)) lists[list] = lists[list].filter((otherId) => otherId !== id);
    if (!wasOn) lists[button.dataset.list].push(id);
    renderControl(true);
    writeFields();
  });
  sendRequest("POST", "acl", new URLSearchParams({ start: "0", count: "15000" })).then(({ items }) => {
    items.forEach(addItem);
    renderControl();
  });
}
