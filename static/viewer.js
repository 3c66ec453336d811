// An item's picture in OpenSeadragon, with its object's other pictures a key away.

import { clamp } from "./numbers.js";
import { complain } from "./status.js";

const ZOOM_STEP = 1.6;
const SMALLEST_REGION = 0.012; // Of the picture. A search needs a few pixels of its preview.

const plate = document.querySelector(".viewer");
const button = (action) => plate.querySelector(`[data-action=${action}]`);

const viewer = OpenSeadragon({
  element: plate.querySelector(".tiles"),
  drawer: "canvas",
  showNavigationControl: false,
  maxZoomPixelRatio: 2,
  minZoomImageRatio: 1,
  visibilityRatio: 0.8,
  animationTime: matchMedia("(prefers-reduced-motion)").matches ? 0 : 0.5,
  tileRetryMax: 3,
  gestureSettingsMouse: { clickToZoom: false, dblClickToZoom: true },
});
Object.assign(viewer.canvas, { role: "application", ariaLabel: plate.dataset.label });

/** Until the first tile is there, and if none comes, the preview shows. */
async function open() {
  const { info } = plate.dataset;
  plate.classList.remove("open");
  const response = await fetch(info).catch(() => null);
  if (!response?.ok || info !== plate.dataset.info) return;
  // The server may not know the address under which a proxy shows it.
  viewer.open({ ...(await response.json()), id: new URL(info, location).href.replace(/\/info\.json$/, "") });
  viewer.addOnceHandler("tile-loaded", () => plate.classList.add("open"));
}

/** Swap everything but the viewer for another picture's page, so that full screen stays. */
async function turnTo(link) {
  if (!link) return;
  const response = await fetch(link.href).catch(() => null);
  if (!response?.ok) return complain("offline");
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of page.querySelectorAll("[data-part]")) document.querySelector(`[data-part=${part.dataset.part}]`).replaceWith(part);
  Object.assign(plate.dataset, page.querySelector(".viewer").dataset);
  Object.assign(document.body.dataset, page.body.dataset);
  document.title = page.title;
  history.replaceState(null, "", response.url);
  document.dispatchEvent(new Event("refreshed"));
  viewer.close();
  viewer.canvas.focus({ preventScroll: true });
  open();
}

function zoom(factor) {
  viewer.viewport.zoomBy(factor).applyConstraints();
}

const actions = {
  in: () => zoom(ZOOM_STEP),
  out: () => zoom(1 / ZOOM_STEP),
  whole: () => viewer.viewport.goHome(),
  full: () => (document.fullscreenElement ? document.exitFullscreen() : plate.requestFullscreen()),
};

button("full").hidden = !document.fullscreenEnabled;
document.addEventListener("fullscreenchange", () => (button("full").ariaPressed = Boolean(document.fullscreenElement)));

plate.addEventListener("click", (event) => {
  actions[event.target.closest("[data-action]")?.dataset.action]?.();
  const link = event.target.closest("a[rel]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  turnTo(link);
});

const turn = (way) => () => turnTo(plate.querySelector(`a[rel=${way}]`));
const keys = { "+": actions.in, "=": actions.in, "-": actions.out, 0: actions.whole, f: actions.full, PageUp: turn("prev"), PageDown: turn("next") };

// Only the arrows are left to OpenSeadragon. Its other keys assume an American keyboard, and turn and mirror the picture.
viewer.addHandler("canvas-key", (event) => {
  const { key, ctrlKey, metaKey, altKey } = event.originalEvent;
  event.preventDefaultAction = !key.startsWith("Arrow");
  if (ctrlKey || metaKey || altKey || !keys[key]) return;
  event.originalEvent.preventDefault();
  keys[key]();
});

// The box was drawn in shares of the viewer, and must become shares of the picture.
plate.addEventListener("regionchosen", (event) => {
  const frame = event.target.getBoundingClientRect();
  const picture = pictureOnScreen();
  const [x, y, width, height] = event.detail.box;
  const across = (share) => clamp((frame.x + share * frame.width - picture.x) / picture.width, 0, 1);
  const down = (share) => clamp((frame.y + share * frame.height - picture.y) / picture.height, 0, 1);
  const [left, right, top, bottom] = [across(x), across(x + width), down(y), down(y + height)];
  if (left === right || top === bottom) return event.preventDefault(); // It lies beside the picture.
  const size = [right - left, bottom - top].map((side) => Math.max(side, SMALLEST_REGION));
  event.detail.box = [Math.min(left, 1 - size[0]), Math.min(top, 1 - size[1]), ...size];
}, true);

function pictureOnScreen() {
  if (!plate.matches(".open")) return plate.querySelector("img").getBoundingClientRect();
  const { x, y, width, height } = viewer.viewport.viewportToViewerElementRectangle(viewer.world.getItemAt(0).getBounds(true));
  const origin = viewer.canvas.getBoundingClientRect();
  return { x: origin.x + x, y: origin.y + y, width, height };
}

open();
