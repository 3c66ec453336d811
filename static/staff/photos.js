// Send a donation's photos, a few to a request, however they were chosen or dropped.
import { uploadLimit } from "../status.js";
import { ask, pause } from "./asking.js";

const BATCH_BYTES = Math.min(8e6, uploadLimit / 2);
const BATCH_FILES = 12;
const FORM_BYTES = 2000;
const ATTEMPTS = 4;
const CLUTTER = /^\.|\.(db|ini|xmp|aae)$/i; // Hidden files, and those that systems and cameras put beside photos.

const form = document.querySelector("#photos");
const waiting = [];
let isSending = false;

function complain(text) {
  document.querySelector("#refused").append(Object.assign(document.createElement("li"), { textContent: text }));
}

function nextBatch() {
  const batch = [waiting.shift()];
  let size = batch[0].size;
  while (waiting.length && batch.length < BATCH_FILES && (size += waiting[0].size) <= BATCH_BYTES) batch.push(waiting.shift());
  return batch;
}

async function sendBatch(batch) {
  const body = new FormData();
  body.set("csrf_token", form.elements.csrf_token.value);
  for (const file of batch) body.append("image", file);
  for (let attempt = 1; ; attempt++) {
    try {
      return await ask(form.action, body);
    } catch (error) {
      if (error.status < 500 || attempt === ATTEMPTS) throw error;
      await pause(1000 * attempt);
    }
  }
}

async function send(files) {
  const { tooLarge, notSent } = document.querySelector("#refused").dataset;
  const sending = document.querySelector("#sending");
  const bar = sending.querySelector("progress");
  if (!isSending) document.querySelector("#refused").replaceChildren();
  for (const file of files.toSorted((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }))) {
    if (file.size + FORM_BYTES > uploadLimit) complain(`${file.name}: ${tooLarge}`);
    else if (!CLUTTER.test(file.name)) waiting.push(file);
  }
  if (isSending) return;
  isSending = true;
  sending.hidden = false;
  for (let sent = 0; waiting.length; ) {
    Object.assign(bar, { max: sent + waiting.length, value: sent });
    const batch = nextBatch();
    try {
      await sendBatch(batch);
    } catch (error) {
      const left = [...batch, ...waiting.splice(0)];
      complain(error.message);
      if (error.status !== 400) complain(`${notSent} ${left[0].name}${left.length > 1 ? ` … ${left.at(-1).name}` : ""}`);
    }
    sent += batch.length;
    dispatchEvent(new Event("photosadded"));
  }
  isSending = false;
  sending.hidden = true;
}

/** A file in a subfolder is named with that. */
async function filesOf(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [new File([file], entry.fullPath.split("/").slice(2).join("/") || file.name)];
  }
  const reader = entry.createReader();
  const files = [];
  // A reader gives a folder's entries in portions.
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const child of some.filter(({ name }) => !CLUTTER.test(name))) files.push(...(await filesOf(child)));
  }
  return files;
}

if (form) {
  form.elements.image.addEventListener("change", ({ target }) => {
    send([...target.files]);
    target.value = "";
  });
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || document.body.classList.remove("dragging"));
  addEventListener("drop", async (event) => {
    document.body.classList.remove("dragging");
    const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
    if (!items.length) return;
    event.preventDefault();
    const found = items.map((item) => (item.webkitGetAsEntry() ? filesOf(item.webkitGetAsEntry()) : [item.getAsFile()]));
    send((await Promise.all(found)).flat());
  });
  addEventListener("beforeunload", (event) => isSending && event.preventDefault());
}
