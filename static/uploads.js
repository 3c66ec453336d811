// The visitor's pictures, which this tab keeps for half an hour. An address names them by their keys.

import { storage } from "./storage.js";

const LIFETIME = 30 * 60 * 1000;
const PREFIX = `litfass-upload:${new URL(document.body.dataset.root, location).pathname}:`;
const PAGE = "page"; // The last results page, so that Reload has nothing to send.

const session = storage("sessionStorage");

// What that has no room for lasts only until the page is left. "Forget" on another page couldn't reach it.
const overflow = new Map();
addEventListener("pagehide", () => overflow.clear());

function entries() {
  const stored = Object.keys(session ?? {}).filter((name) => name.startsWith(PREFIX));
  return [...stored.map((name) => name.slice(PREFIX.length)), ...overflow.keys()].map((key) => [key, read(key)]);
}

function read(key) {
  return overflow.get(key) ?? JSON.parse(session?.getItem(PREFIX + key) ?? "null");
}

function write(key, entry) {
  remove(key);
  try {
    session.setItem(PREFIX + key, JSON.stringify(entry));
  } catch {
    overflow.set(key, entry);
  }
}

function remove(key) {
  overflow.delete(key);
  session?.removeItem(PREFIX + key);
}

export const keysIn = (address) => new URL(address, location).searchParams.getAll("upload");

export const hasUploads = () => entries().length > 0;

/** The tokens of an address's pictures, or null if one of them is gone. */
export function tokensOf(address) {
  const tokens = keysIn(address).map((key) => read(key)?.token);
  return tokens.every(Boolean) ? tokens : null;
}

/** Take the pictures out of a results page that has just arrived, and keep them and the page. */
export function keep(page, address) {
  const keys = keysIn(address);
  const fields = page.querySelectorAll("[name=carried]");
  if (!fields.length) return;
  remove(PAGE);
  fields.forEach((field, number) => {
    write(keys[number], { token: field.value, until: read(keys[number])?.until ?? Date.now() + LIFETIME });
    field.remove();
  });
  if (page.body.dataset.audience === "staff") return; // Their results must not outlast signing out.
  const until = Math.min(...keys.map((key) => read(key).until));
  write(PAGE, { address, edition: page.body.dataset.edition, html: page.documentElement.outerHTML, until });
}

/** The kept page, unless the collection, the language or who is looking has changed since. */
export function keptPage(address, edition) {
  const page = read(PAGE);
  return page?.address === address && page.edition === edition ? page.html : null;
}

/** Forget the pictures whose time is up, or all. Returns whether there were any. */
export function forget({ all = false } = {}) {
  const old = entries().filter(([, { until }]) => all || until <= Date.now());
  for (const [key] of old) remove(key);
  return old.length > 0;
}
