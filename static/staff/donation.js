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

async function send(form) {
  const body = new FormData(form);
  await ask(form.action, body);
  for (const name of ["choice", "note"]) form.elements[`was_${name}`].value = body.get(name);
  if (["choice", "note"].every((name) => form.elements[name].value === body.get(name))) delete form.dataset.unsaved;
}

function save(form) {
  const result = form.querySelector("output");
  const { saved, unsaved, retrying } = donation.dataset;
  form.querySelector(".printed").textContent = form.elements.note.value;
  if (!result.matches(".unsaved")) result.value = "…";
  saving = saving.then(async () => {
    try {
      await send(form);
      Object.assign(result, { value: saved, className: "note" });
    } catch (error) {
      const isRefused = error.status < 500;
      Object.assign(result, { value: `${unsaved}: ${isRefused ? error.message : retrying}`, className: "note unsaved" });
      if (!isRefused) setTimeout(save, 3000, form);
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

document.querySelector("#shown").addEventListener("change", ({ target }) => (donation.dataset.shown = target.value));

addEventListener("photosadded", () => {
  hasNews = true;
  follow();
});
follow();
