// The visitor's own list of posters, kept in this browser.
import { say } from "./status.js";

const KEY = `litfass-list:${new URL(document.body.dataset.root, location).pathname}`;
const LONGEST = 900;

const kept = () => JSON.parse(localStorage.getItem(KEY) ?? "[]");

function mark() {
  const ids = kept();
  document.querySelector("#list-count").textContent = ids.length ? `(${ids.length})` : "";
  for (const button of document.querySelectorAll("[data-keep]")) button.ariaPressed = ids.includes(button.dataset.keep);
}

async function showList() {
  const place = document.querySelector("#kept");
  if (!place) return;
  const response = await fetch("list", { method: "POST", body: new URLSearchParams(kept().map((id) => ["id", id])) });
  place.replaceWith(new DOMParser().parseFromString(await response.text(), "text/html").querySelector("#kept"));
  mark();
}

document.addEventListener("click", ({ target }) => {
  const id = target.closest("[data-keep]")?.dataset.keep;
  if (!id) return;
  const ids = kept();
  if (ids.length >= LONGEST && !ids.includes(id)) return say("listFull");
  localStorage.setItem(KEY, JSON.stringify(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]));
  mark();
  showList();
});

document.addEventListener("refreshed", mark);
addEventListener("storage", mark);
addEventListener("pageshow", () => {
  mark();
  showList();
});
