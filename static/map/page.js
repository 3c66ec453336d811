// The map's page: it joins the camera, the loaders, the layout and the controls.
import { Camera } from "./camera.js";
import { listen } from "./gestures.js";
import { contains, LARGEST_PICTURE, overlap, placeLabels, placePictures, screenOf } from "./layout.js";
import { Marks } from "./marks.js";
import { Labels, Links } from "./overlay.js";
import { Painter } from "./painter.js";
import { LARGEST_SCALE, Thumbnails, Tiles } from "./tiles.js";

const REST_MILLISECONDS = 120;

const { root } = document.body.dataset;
const page = document.querySelector(".map-page");
const map = page.querySelector(".map");
const canvas = map.querySelector("canvas");
const addressOf = (picture) => `${root}items/${picture.id}`;

const camera = new Camera(LARGEST_SCALE, moved);
const tiles = new Tiles(root, ".json", 3, redraw);
const labelTiles = new Tiles(root, `/labels.json?lang=${document.documentElement.lang}`, 1, redraw);
const thumbnails = new Thumbnails(root, redraw);
const loaders = [tiles, labelTiles, thumbnails];
const painter = new Painter(canvas);
const marks = new Marks(JSON.parse(map.dataset.highlights), camera);
const markLinks = new Links(map.querySelector(".map-marks"), addressOf);
const itemLinks = new Links(map.querySelector(".map-items"), addressOf);
const labelButtons = new Labels(map.querySelector(".map-labels"), ({ at }) => approach(at, 2));

let shown = []; // The marks and pictures of the last frame, each with its box.
let frame = 0;
let resting = 0;
let isMoving = false;
let hasView = false;

function redraw() {
  frame ||= requestAnimationFrame(draw);
}

function moved() {
  isMoving = true;
  map.classList.add("moving");
  map.ariaBusy = true;
  clearTimeout(resting);
  resting = setTimeout(rest, REST_MILLISECONDS);
  redraw();
}

function rest() {
  isMoving = false;
  history.replaceState({ ...history.state, view: camera.view }, ""); // For Back.
  redraw();
}

function draw() {
  cancelAnimationFrame(frame);
  frame = 0;
  const parts = tiles.covering(camera);
  const marked = marks.placed().filter(({ box }) => overlap(box, screenOf(camera)));
  const labels = placeLabels(camera, labelTiles.covering(camera, !isMoving), marked, (label) => labelButtons.widthOf(label));
  const pictures = placePictures(camera, parts, marked, labels);
  shown = [...marked, ...pictures];
  const bitmaps = thumbnails.of(shown.map(({ picture }) => picture));
  painter.paint(camera, { parts, marks: marked, pictures, isMoving }, bitmaps);
  labelButtons.update(labels);
  if (isMoving) return;
  markLinks.update(marked);
  itemLinks.update(pictures);
  showState();
}

function showState() {
  map.classList.remove("moving");
  map.ariaBusy = !loaders.every((loader) => loader.isComplete);
  showNotice("#map-failed", loaders.some((loader) => loader.hasFailures));
  showNotice("#map-empty", tiles.isComplete && !shown.length);
  page.querySelector("[data-action=in]").ariaDisabled = !hasMoreToShow();
}

function showNotice(selector, isShown) {
  const notice = page.querySelector(selector);
  if (!isShown && notice.contains(document.activeElement)) canvas.focus({ preventScroll: true });
  notice.hidden = !isShown;
}

/** Whether zooming in would part a crowded cell, or enlarge a picture. */
function hasMoreToShow() {
  const isSmall = ({ picture, box }) => Math.max(box.width, box.height) < (picture.level ? 0.9 : 0.35) * LARGEST_PICTURE;
  return !tiles.isComplete || shown.some((one) => one.picture.count > 1 || isSmall(one));
}

/** Zooming in stops before it would leave nothing in view. */
function mayZoomTo(view) {
  const staysInView = ({ picture }) => contains(screenOf(camera), camera.toScreen(picture.at, view));
  return view.scale <= camera.view.scale || !tiles.isComplete || (hasMoreToShow() && shown.some(staysInView));
}

function approach([x, y], factor) {
  camera.glide({ x, y, scale: camera.goal.scale * (hasMoreToShow() ? factor : 1) });
}

/** The buttons and keys zoom in on pictures near the middle, and prefer crowded cells. The very middle may be empty. */
function step(factor) {
  const { x, y, scale } = camera.goal;
  if (factor < 1 || !shown.length) return camera.glide({ x, y, scale: scale * factor });
  if (!hasMoreToShow()) return;
  const cost = ({ picture: { at, count } }) => Math.hypot(at[0] - x, at[1] - y) / Math.min(count ?? 8, 4);
  approach(shown.reduce((best, one) => (cost(one) < cost(best) ? one : best)).picture.at, factor);
}

/** A tap beside the pictures zooms in. One on a picture only comes here while its link is still on the way. */
function tap(point, event) {
  const hit = shown.find(({ box }) => contains(box, point));
  const closer = camera.zoomed(2, point);
  if (hit && (event.ctrlKey || event.metaKey || event.shiftKey)) open(addressOf(hit.picture), "_blank", "noopener");
  else if (hit) location.assign(addressOf(hit.picture));
  else if (mayZoomTo(closer)) camera.glide(closer);
}

function zoom(factor, point) {
  const view = camera.zoomed(factor, point);
  if (mayZoomTo(view)) camera.jump(view);
}

function retry() {
  for (const loader of loaders) loader.retry();
}

const actions = {
  in: () => step(2),
  out: () => step(0.5),
  reset: () => camera.glide(camera.whole),
  marked: () => camera.glide(marks.overview()),
  retry,
};

for (const button of page.querySelectorAll("[data-action]")) {
  button.addEventListener("click", actions[button.dataset.action]);
}
listen(map, { pan: (dx, dy) => camera.pan(dx, dy), zoom, step, reset: actions.reset, tap });
addEventListener("online", retry);

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  painter.readColours();
  redraw();
});

new ResizeObserver(() => {
  if (!canvas.clientWidth) return;
  camera.width = canvas.clientWidth;
  camera.height = canvas.clientHeight;
  canvas.width = Math.round(camera.width * devicePixelRatio);
  canvas.height = Math.round(camera.height * devicePixelRatio);
  if (!hasView) camera.jump(history.state?.view ?? (marks.pictures.length ? marks.overview() : camera.whole));
  hasView = true;
  draw();
}).observe(canvas);
