// A donation's page: follow the check, save each decision as it is made, and print.
import { announce } from "../status.js";
import { ask, pause } from "./asking.js";
import "./photos.js";

const donation = document.querySelector("#donation");
let isFollowing = false;
let hasNews = false;

/** Fetch the rows from the first that may have changed. A row keeps its form, in which somebody may be typing. */
async function refresh() {
  const rows = donation.querySelector("#rows");
  const from = rows.querySelector('[data-verdict=""]')?.dataset.number ?? Number(rows.lastElementChild?.dataset.number ?? 0) + 1;
  const fresh = document.createElement("template");
  fresh.innerHTML = await ask(`${donation.dataset.progress}?from=${from}`);
  const summary = fresh.content.querySelector("#summary");
  donation.querySelector("#summary").replaceChildren(...summary.children);
  for (const row of fresh.content.querySelectorAll("#rows > li")) {
    const old = document.getElementById(row.id);
    if (!old) rows.append(row);
    else if (old.dataset.verdict !== row.dataset.verdict) {
      [...row.children].slice(0, -1).forEach((cell, index) => old.children[index].replaceWith(cell));
      old.dataset.verdict = row.dataset.verdict;
    }
  }
}

async function follow() {
  if (isFollowing) return;
  isFollowing = true;
  while (hasNews || donation.querySelector('[data-verdict=""]')) {
    hasNews = false;
    try {
      await refresh();
    } catch (error) {
      if (error.status < 500) {
        announce(error.message);
        break;
      }
      hasNews = true; // The server may be restarting.
    }
    await pause(700);
  }
  isFollowing = false;
}

// One after another, so that the last word is the one that stays.
let saving = Promise.resolve();

function save(form) {
  const result = form.querySelector("output");
  const body = new FormData(form);
  form.querySelector(".printed").textContent = body.get("note");
  result.value = "…";
  saving = saving.then(async () => {
    try {
      await ask(form.action, body);
      if (new FormData(form).get("note") === body.get("note")) delete form.dataset.unsaved;
      Object.assign(result, { value: donation.dataset.saved, className: "note" });
    } catch (error) {
      Object.assign(result, { value: `${donation.dataset.unsaved}: ${error.message}`, className: "note unsaved" });
    }
  });
}

donation.addEventListener("input", ({ target }) => (target.form.dataset.unsaved = "1"));
donation.addEventListener("change", ({ target }) => save(target.form));
donation.addEventListener("submit", (event) => {
  event.preventDefault();
  save(event.target);
});
addEventListener("beforeunload", (event) => donation.querySelector("form[data-unsaved]") && event.preventDefault());

document.querySelector("#print").addEventListener("click", async () => {
  const images = [...donation.querySelectorAll("img")];
  for (const image of images) image.loading = "eager";
  await Promise.allSettled(images.map((image) => image.decode()));
  print();
});

addEventListener("photosadded", () => {
  hasNews = true;
  follow();
});
follow();
