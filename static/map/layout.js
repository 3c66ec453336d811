// Where on the screen each picture and label goes, so that none covers another. A box is { x, y, width, height }.
import { clamp } from "../numbers.js";

export const LARGEST_PICTURE = 220;
const CELLS_PER_TILE = 8;
const LONE_PICTURE_SHARE = 1 / 32; // Of the whole map's side.
const SMALLEST_PICTURE = 14;
const LABEL_HEIGHT = 20;
const GAP = 2;
const SAME_LABEL_DISTANCE = 480;

export const overlap = (one, other, gap = 0) =>
  one.x < other.x + other.width + gap && other.x < one.x + one.width + gap &&
  one.y < other.y + other.height + gap && other.y < one.y + one.height + gap;

export const contains = (box, [x, y]) => overlap(box, { x, y, width: 0, height: 0 });

export const screenOf = (camera) => ({ x: 0, y: 0, width: camera.width, height: camera.height });

/** A cell of the grid with 2^level cells a side, less a margin. */
export function cellBox(camera, level, [column, row], margin) {
  const [x, y] = camera.toScreen([column / 2 ** level, row / 2 ** level]);
  const side = camera.view.scale / 2 ** level - 2 * margin;
  return { x: x + margin, y: y + margin, width: side, height: side };
}

/** The largest box of this shape in the room, as near to a point as it can be. */
export function fitted(shape, room, [x, y], largest = LARGEST_PICTURE) {
  const width = Math.min(room.width, room.height * shape, largest, largest * shape);
  const height = width / shape;
  return {
    x: clamp(x - width / 2, room.x, room.x + room.width - width),
    y: clamp(y - height / 2, room.y, room.y + room.height - height),
    width,
    height,
  };
}

/** What a part of the view shows of its tile's pictures or labels. A stand-in also has those of other parts. */
function within({ zoom, x, y, up }, things) {
  return up ? things.filter(({ at }) => Math.floor(at[0] * 2 ** zoom) === x && Math.floor(at[1] * 2 ** zoom) === y) : things;
}

/** The labels that have room, the best first. `widthOf` measures one. */
export function placeLabels(camera, parts, marks, widthOf) {
  const labels = parts.flatMap((part) => within(part, part.tile.labels));
  labels.sort((one, other) => one.tier - other.tier || other.score - one.score);
  const placed = [];
  for (const label of labels) {
    const [x, y] = camera.toScreen(label.at);
    const width = widthOf(label);
    const box = { x: clamp(x - width / 2, GAP, camera.width - width - GAP), y: y - LABEL_HEIGHT / 2, width, height: LABEL_HEIGHT };
    const isInView = x > 0 && x < camera.width && box.y > 0 && box.y + box.height < camera.height;
    const clashes = (other) => overlap(box, other.box, other.label?.text === label.text ? SAME_LABEL_DISTANCE : 2 * GAP);
    if (isInView && !placed.some(clashes) && !marks.some(clashes)) placed.push({ label, box });
  }
  return placed;
}

/** Each picture stays in its cell, and shrinks a little where a label needs the room. Marked ones go first. */
export function placePictures(camera, parts, marks, labels) {
  const screen = screenOf(camera);
  if (!parts.length) return [];
  // In an overview, a lone picture is no larger than the others. Further in, it grows.
  const cell = camera.view.scale / 2 ** parts[0].zoom / CELLS_PER_TILE - 2 * GAP;
  const largest = clamp(camera.view.scale * LONE_PICTURE_SHARE, cell, LARGEST_PICTURE);
  const marked = new Set(marks.map(({ picture }) => picture.id));
  const placed = [];
  for (const picture of parts.flatMap((part) => within(part, part.tile.pictures))) {
    let room = cellBox(camera, picture.level, picture.cell, GAP);
    if (!overlap(room, screen) || marked.has(picture.id)) continue;
    const point = camera.toScreen(picture.at);
    for (const label of labels) {
      if (overlap(room, label.box)) room = beside(room, label.box);
    }
    const box = fitted(picture.shape, room, point, largest);
    const isCovered = marks.some((mark) => overlap(box, mark.box, 2 * GAP));
    if (room.height >= SMALLEST_PICTURE && overlap(box, screen) && !isCovered) placed.push({ picture, box });
  }
  return placed;
}

/** The larger part of the room, above or below a label. */
function beside(room, label) {
  const top = label.y + label.height + GAP;
  const below = room.y + room.height - top;
  const above = label.y - GAP - room.y;
  return above > below ? { ...room, height: above } : { ...room, y: top, height: below };
}
