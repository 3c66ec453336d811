// Search as soon as a picture is chosen, dropped or pasted.
import { say, uploadLimit } from "./status.js";

function field(properties) {
  return Object.assign(document.createElement("input"), properties);
}

function send(form, files) {
  if ([...files].reduce((size, file) => size + file.size, 0) > uploadLimit) return say("tooLarge");
  say("searching");
  // The results form holds a query, to which the picture is added in place.
  if (form.id === "query") form.requestSubmit();
  else form.submit();
}

function searchWith(files) {
  const form = Object.assign(document.createElement("form"), {
    method: "post",
    action: `${document.body.dataset.root}search`,
    enctype: "multipart/form-data",
    hidden: true,
  });
  form.append(field({ type: "file", name: "image", multiple: true, files }));
  const top = document.querySelector("select[name=top]");
  if (top) form.append(field({ name: "top", value: top.value }));
  document.body.append(form);
  send(form, files);
}

document.addEventListener("change", ({ target }) => {
  if (target.type === "file" && target.files.length) send(target.form, target.files);
});

// After Back, the last picture would otherwise be sent again along with the next.
addEventListener("pageshow", () => {
  for (const input of document.querySelectorAll("input[type=file]")) input.value = "";
});

document.addEventListener("paste", ({ clipboardData }) => {
  if (clipboardData.files.length) searchWith(clipboardData.files);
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
  searchWith(event.dataTransfer.files);
});
