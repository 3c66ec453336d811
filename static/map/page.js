// Draw the map: dots, a thumbnail in each cell that has room, and the highlighted results.
import { listen } from "./gestures.js";
import { createTiles, LARGEST_SCALE } from "./tiles.js";

const CELLS_PER_TILE = 4;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

const { root } = document.body.dataset;
const map = document.querySelector(".map");
const canvas = map.querySelector("canvas");
const context = canvas.getContext("2d");
const highlights = JSON.parse(map.dataset.highlights);
const { color: dotColour, borderColor: accent } = getComputedStyle(canvas);
const source = createTiles(root, dotColour, redraw);

const wholeScale = () => Math.min(canvas.clientWidth, canvas.clientHeight);
const view = history.state?.view ?? firstView(); // The centre from 0 to 1, and the whole map's side in pixels.
let shown = [];
let frame = 0;
let settling = 0;

function firstView() {
  const places = Object.values(highlights);
  if (!places.length) return { x: 0.5, y: 0.5, scale: wholeScale() };
  const [xs, ys] = [0, 1].map((axis) => places.map((place) => place[axis]));
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const span = clamp(1.4 * Math.max(right - left, bottom - top), 0.15, 1);
  return { x: (left + right) / 2, y: (top + bottom) / 2, scale: wholeScale() / span };
}

const toScreen = (x, y) => [(x - view.x) * view.scale + canvas.clientWidth / 2, (y - view.y) * view.scale + canvas.clientHeight / 2];
const toMap = (x, y) => [(x - canvas.clientWidth / 2) / view.scale + view.x, (y - canvas.clientHeight / 2) / view.scale + view.y];

/** As near its true place as it can be without leaving its cell, so that no two overlap. */
function place(poster, tileZoom, zoom) {
  const cells = CELLS_PER_TILE * 2 ** tileZoom;
  const side = Math.min(170, (0.78 * view.scale) / (CELLS_PER_TILE * 2 ** zoom));
  const size = poster.shape < 1 ? [side * poster.shape, side] : [side, side / poster.shape];
  const centre = poster.at.map((position, axis) => {
    const [start, margin] = [Math.floor(position * cells) / cells, (size[axis] / 2 + 2) / view.scale];
    return clamp(position, start + margin, start + 1 / cells - margin);
  });
  const [x, y] = toScreen(...centre);
  return [x - size[0] / 2, y - size[1] / 2, ...size];
}

function draw() {
  frame = 0;
  const { clientWidth: width, clientHeight: height } = canvas;
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  const { zoom, tiles } = source.covering(view.scale, [...toMap(0, 0), ...toMap(width, height)]);
  for (const tile of tiles.filter(({ dots }) => dots)) {
    const count = 2 ** tile.zoom;
    context.drawImage(tile.dots, ...toScreen(tile.x / count, tile.y / count), view.scale / count, view.scale / count);
  }
  shown = tiles
    .flatMap((tile) => tile.posters.map((poster) => ({ poster, box: place(poster, tile.zoom, zoom) })))
    .filter(({ box: [x, y, w, h] }) => x < width && y < height && x + w > 0 && y + h > 0);
  Object.assign(context, { strokeStyle: accent, lineWidth: 4 });
  for (const { poster, box } of shown) {
    const bitmap = source.thumbnail(poster.id);
    if (bitmap && poster.id in highlights) context.strokeRect(...box);
    if (bitmap) context.drawImage(bitmap, ...box);
  }
  Object.assign(context, { fillStyle: accent, strokeStyle: "#fff", lineWidth: 1.5 });
  for (const position of Object.values(highlights)) {
    context.beginPath();
    context.arc(...toScreen(...position), 5, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }
  clearTimeout(settling);
  settling = setTimeout(settle, 150);
}

/** Once the view rests: remember it for Back, and offer what is in it as links, for keyboards and screen readers. */
function settle() {
  history.replaceState({ view }, "");
  const list = map.querySelector(".in-view");
  if (list.contains(document.activeElement)) return;
  list.replaceChildren(...shown.map(({ poster }) => {
    const entry = document.createElement("li");
    entry.append(Object.assign(document.createElement("a"), { href: `${root}items/${poster.id}`, textContent: poster.title }));
    return entry;
  }));
}

function redraw() {
  frame ||= requestAnimationFrame(draw);
}

function pan(dx, dy) {
  view.x = clamp(view.x - dx / view.scale, 0, 1);
  view.y = clamp(view.y - dy / view.scale, 0, 1);
  redraw();
}

function zoom(factor, x, y) {
  const fixed = toMap(x, y);
  view.scale = clamp(view.scale * factor, 0.8 * wholeScale(), LARGEST_SCALE);
  const [nowX, nowY] = toScreen(...fixed);
  pan(x - nowX, y - nowY);
}

function glide(factor, x, y, steps = matchMedia("(prefers-reduced-motion)").matches ? 1 : 12) {
  zoom(factor ** (1 / steps), x, y);
  if (steps > 1) requestAnimationFrame(() => glide(factor ** (1 - 1 / steps), x, y, steps - 1));
}

const posterAt = (x, y) => shown.find(({ box }) => x >= box[0] && y >= box[1] && x <= box[0] + box[2] && y <= box[1] + box[3])?.poster;

listen(canvas, {
  pan,
  zoom,
  tap(x, y) {
    const poster = posterAt(x, y);
    if (poster) location.assign(`${root}items/${poster.id}`);
    else glide(2, x, y);
  },
});

canvas.addEventListener("mousemove", ({ offsetX, offsetY }) => {
  const poster = posterAt(offsetX, offsetY);
  canvas.title = poster?.title ?? "";
  canvas.style.cursor = poster ? "pointer" : "";
});

for (const button of map.querySelectorAll("[data-zoom]")) {
  button.addEventListener("click", () => glide(Number(button.dataset.zoom), canvas.clientWidth / 2, canvas.clientHeight / 2));
}

new ResizeObserver(() => {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  draw();
}).observe(canvas);
