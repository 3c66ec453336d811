// The visitor's own list of items, kept in this browser.

import { complain } from "./status.js";
import { storage } from "./storage.js";

const KEY = `litfass-list:${new URL(document.body.dataset.root, location).pathname}`;
const AWAY = `${KEY}:away`; // Those of its items that the site didn't show last time. They may return.
const LONGEST = 900;

const stored = storage("localStorage");
const read = (key) => JSON.parse(stored?.getItem(key) ?? "[]");
let latestRequest = 0;

function mark() {
  const ids = read(KEY);
  const away = read(AWAY);
  const count = ids.filter((id) => !away.includes(id)).length;
  document.querySelector("#list-count").textContent = count ? `(${count})` : "";
  for (const button of document.querySelectorAll("[data-keep][aria-pressed]")) button.ariaPressed = ids.includes(button.dataset.keep);

  // On the list's own page, a removed item keeps its place, with a way back.
  for (const tile of document.querySelectorAll("#kept .tile")) tile.classList.toggle("removed", !ids.includes(tile.dataset.id));
  for (const field of document.querySelectorAll("#kept [name=id]")) field.disabled = !ids.includes(field.value);
  for (const link of document.querySelectorAll("#kept [data-similar]")) {
    const named = new URL(link.dataset.similar, location).searchParams.getAll("item");
    link.search = new URLSearchParams(named.filter((id) => ids.includes(id)).map((id) => ["item", id]));
  }
}

async function showList() {
  if (!document.querySelector("#kept")) return;
  const request = ++latestRequest;
  const body = new URLSearchParams(read(KEY).map((id) => ["id", id]));
  const response = await fetch("list", { method: "POST", body }).catch(() => null);
  const html = response?.ok ? await response.text().catch(() => "") : "";
  if (request !== latestRequest) return;

  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("#kept");
  document.querySelector("#list-failed").hidden = Boolean(fresh);
  if (!fresh) return;
  fresh.classList.remove("awaiting");
  document.querySelector("#kept").replaceWith(fresh);
  stored?.setItem(AWAY, fresh.dataset.away);
  mark();
}

function update() {
  mark();
  showList();
}

document.addEventListener("click", ({ target, detail }) => {
  if (target.closest("#list-failed button")) showList();
  const id = target.closest("[data-keep]")?.dataset.keep;
  if (!id || detail > 1) return; // A double click counts once.
  if (!stored) return complain("noStorage");
  const ids = read(KEY);
  if (ids.length >= LONGEST && !ids.includes(id)) return complain("listFull");
  stored.setItem(KEY, JSON.stringify(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]));
  stored.setItem(AWAY, JSON.stringify(read(AWAY).filter((other) => other !== id)));
  mark();
});

document.addEventListener("refreshed", mark);
addEventListener("storage", ({ key }) => (key === KEY ? update() : mark()));
addEventListener("pageshow", update);
