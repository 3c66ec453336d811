// The results page changes in place: the server renders it, and the history remembers each version.
import { say } from "./status.js";

const main = document.querySelector("main");
let latestRequest = 0;

async function fetchPage(url, body) {
  const response = await fetch(url, { method: "POST", body });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return { response, page };
}

function remember() {
  history.replaceState({ main: main.innerHTML }, "");
}

function show(html) {
  main.innerHTML = html;
  main.dispatchEvent(new Event("refreshed", { bubbles: true }));
}

/** Put a fresh page in place of this one, keeping the visitor's focus and open panels. */
function replaceWith({ response, page }, submitter) {
  const focused = submitter ?? document.activeElement;
  const open = [...main.querySelectorAll("details[id][open]")].map(({ id }) => id);
  const closed = [...main.querySelectorAll("details[id]:not([open])")].map(({ id }) => id);
  for (const id of [...open, ...closed]) page.getElementById(id)?.toggleAttribute("open", open.includes(id));
  const html = page.querySelector("main").innerHTML;
  history.pushState({ main: html }, "", response.url);
  show(html);
  if (submitter?.closest(".tile")) scrollTo(0, 0);
  const controls = [...main.querySelectorAll("button, select, input:not([type=hidden])")];
  const same = controls.filter(({ name }) => name && name === focused.name);
  (same.find(({ value }) => value === focused.value) ?? main).focus({ preventScroll: true });
}

function appendResults({ page }) {
  // The collection may have grown since the last page, and pushed a shown poster onto this one.
  const tiles = [...page.querySelectorAll("#results > li")].filter(({ dataset }) => !main.querySelector(`#results > [data-id="${dataset.id}"]`));
  main.querySelector("#results").append(...tiles);
  main.dispatchEvent(new Event("refreshed", { bubbles: true }));
  if (!page.querySelector("[name=more]")) main.querySelector("[name=more]").remove();
  tiles.find((tile) => tile.matches(".tile"))?.querySelector("a").focus({ preventScroll: true });
  remember();
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (form.id !== "query" || !("inPlace" in form.dataset) || submitter?.hasAttribute("formaction")) return;
  event.preventDefault();
  const appending = submitter?.name === "more";
  const body = new FormData(form, appending ? null : submitter);
  if (appending) body.set("offset", Number(body.get("offset")) + main.querySelectorAll("#results > .tile").length);
  const request = ++latestRequest;
  if (!history.state) remember();
  say("searching");
  try {
    const fetched = await fetchPage(form.getAttribute("action"), body);
    if (request !== latestRequest) return;
    if (appending && fetched.response.ok) appendResults(fetched);
    else replaceWith(fetched, submitter);
    say();
  } catch {
    say("offline");
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.form?.id === "query" && target.matches("select, [type=checkbox]")) target.form.requestSubmit();
});

document.addEventListener("input", ({ target }) => {
  if (target.matches(".blend input")) target.closest(".match").style.setProperty("--blend", target.value / 100);
});

addEventListener("popstate", ({ state }) => state?.main && show(state.main));

// On a phone the results come first, and the filters wait behind their heading.
if (matchMedia("(max-width: 50rem)").matches) main.querySelector("#filters")?.removeAttribute("open");

const [navigation] = performance.getEntriesByType("navigation");
const onlyCopyOfUpload = history.state?.main?.includes('name="carried"');
if (history.state?.main && (navigation?.type === "back_forward" || onlyCopyOfUpload)) show(history.state.main);
