// The search on screen is its address. The server renders a whole page from that, and this swaps it in.

import { announce, complain, say, status } from "./status.js";
import { forget, hasUploads, keep, keptPage, keysIn, tokensOf } from "./uploads.js";

const PATIENCE = 150_000; // Longer than the server takes to give up on finding objects.
const EXPIRY_CHECK = 10_000;
const PHONE = matchMedia("(max-width: 50rem)");

const here = () => location.origin + location.pathname + location.search;
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

let shown = here();
let pending = null;

function show(page) {
  for (const panel of page.querySelectorAll("details[id]")) {
    const old = document.getElementById(panel.id);
    if (old) panel.open = old.open;
    else if (PHONE.matches) panel.open = false; // There, the results come first.
  }
  const messages = page.querySelector("#status");
  Object.assign(status.dataset, messages.dataset);
  messages.remove();

  document.title = page.title;
  document.documentElement.lang = page.documentElement.lang;
  Object.assign(document.body.dataset, page.body.dataset);
  for (const old of [...document.body.children]) if (old !== status) old.remove();
  status.before(...page.body.children);
  refresh();
}

function refresh() {
  document.querySelector("[data-forget]").hidden = !hasUploads();
  if (!tokensOf(here())) document.querySelector(".hero.awaiting")?.classList.remove("awaiting");
  document.dispatchEvent(new Event("refreshed"));
}

/** Ask for a page. Gives null if a later request has overtaken it, or if it failed and that has been said. */
async function ask(url, body) {
  pending?.abort();
  const request = (pending = new AbortController());
  const timer = setTimeout(() => request.abort("late"), PATIENCE);
  const files = body?.getAll("image").filter(({ name }) => name) ?? [];
  say("searching");
  try {
    const headers = { "X-Requested-With": "fetch" };
    const response = await fetch(url, { method: body ? "POST" : "GET", body, headers, signal: request.signal });
    const text = await response.text();
    if (response.ok) {
      say();
      return parse(text);
    }
    // A proxy's refusal isn't in our form.
    if (!response.headers.get("Content-Type")?.includes("json")) complain(response.status === 413 ? "tooLarge" : "offline", files);
    else announce(JSON.parse(text).error.text, { isProblem: true });
  } catch {
    if (pending === request) complain(request.signal.reason === "late" ? "late" : "offline", files);
  } finally {
    clearTimeout(timer);
    if (pending === request) pending = null;
  }
  return null;
}

export const isWaiting = () => pending !== null;

/** Send a search, and make its answer the page. Returns whether that happened. */
export async function go(url, body, { replace = false } = {}) {
  const page = await ask(url, body);
  if (!page) return false;
  const address = new URL(page.body.dataset.address, new URL(url, location)).href;
  keep(page, address);
  if (!replace) history.replaceState({ ...history.state, scrollY }, "");
  history[replace ? "replaceState" : "pushState"](null, "", address);
  show(page);
  return true;
}

/** Go to an address, with the pictures that it names. */
export function visit(address, options) {
  const tokens = tokensOf(address);
  if (!tokens?.length) return go(address, undefined, options);
  const body = new FormData();
  for (const token of tokens) body.append("carried", token);
  return go(address, body, options);
}

/** Put the address's search back on screen: from `html` if that was kept, or else from the server. */
async function restore(html) {
  const top = history.state?.scrollY;
  if (html) show(parse(html));
  else if (!(await visit(here(), { replace: true }))) return;
  if (top) scrollTo(0, top);
}

function abandonRequest() {
  pending?.abort();
  pending = null;
  say();
}

/** Take away what must no longer be seen: at once, and even without a connection. */
function clear() {
  abandonRequest();
  shown = null;
  document.querySelector("main").replaceChildren();
}

function startAfresh() {
  clear();
  location.reload();
}

function expire({ all = false } = {}) {
  if (all) abandonRequest(); // Its answer would bring a picture back.
  if (!forget({ all })) return;
  if (tokensOf(here())) refresh();
  else startAfresh();
}

/** The browser has kept this page as it was, but the visitor may since have signed out, or chosen otherwise. */
function returnToPage() {
  forget();
  const language = document.cookie.match(/(?:^|; )lang=(\w+)/)?.[1] ?? document.documentElement.lang;
  const isCurrent = tokensOf(here()) && document.body.dataset.audience === "public" && language === document.documentElement.lang;
  if (isCurrent) refresh();
  else startAfresh();
}

addEventListener("popstate", () => {
  if (here() === shown && !keysIn(here()).length && !pending) return; // Only the fragment has changed.
  if (here() === shown && location.hash) return;
  forget();
  clear();
  if (location.pathname.endsWith("/search")) restore();
  else location.reload();
});

document.addEventListener("click", ({ target }) => target.closest("[data-forget]") && expire({ all: true }));
document.addEventListener("refreshed", () => (shown = here()));
addEventListener("pagehide", () => history.replaceState({ ...history.state, scrollY }, ""));
addEventListener("pageshow", ({ persisted }) => persisted && returnToPage());
document.addEventListener("visibilitychange", () => expire());
setInterval(() => expire(), EXPIRY_CHECK);

// Forward may have been pressed before this script had arrived.
const [loaded] = performance.getEntriesByType("navigation");
if (loaded && new URL(loaded.name).pathname !== location.pathname) startAfresh();

forget();
if (PHONE.matches) document.querySelector("#filters")?.removeAttribute("open");
refresh();
if (document.querySelector(".hero.awaiting")) restore(keptPage(here(), document.body.dataset.edition));
