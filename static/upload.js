// Search as soon as a picture is chosen, dropped or pasted.

import { go } from "./navigation.js";
import { complain, uploadLimit } from "./status.js";

function fits(files) {
  const isSmallEnough = files.reduce((size, file) => size + file.size, 0) <= uploadLimit;
  if (!isSmallEnough) complain("tooLarge", files);
  return isSmallEnough;
}

async function searchWith(files) {
  if (!fits(files)) return;
  const body = new FormData();
  for (const file of files) body.append("image", file);
  body.set("top", document.querySelector("select[name=top]")?.value ?? "");
  // Where a search has lost its picture, the form's address has the rest of it.
  const address = document.querySelector("form.upload")?.action ?? `${document.body.dataset.root}search`;
  if (await go(address, body)) {
    scrollTo(0, 0);
    document.querySelector("main").focus({ preventScroll: true });
  }
}

document.addEventListener("change", ({ target }) => {
  if (target.type !== "file" || !target.files.length) return;
  const files = [...target.files];
  // The results form holds a search, to which the picture is added.
  if (target.form.id !== "query") searchWith(files);
  else if (fits(files)) target.form.requestSubmit();
  target.value = ""; // Or it would be sent again with whatever comes next.
});

document.addEventListener("paste", ({ clipboardData }) => {
  if (clipboardData.files.length) searchWith([...clipboardData.files]);
});

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});

document.addEventListener("dragleave", ({ relatedTarget }) => {
  if (!relatedTarget) document.body.classList.remove("dragging");
});

document.addEventListener("drop", (event) => {
  document.body.classList.remove("dragging");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  searchWith([...event.dataTransfer.files]);
});
