// The marked items. Each is drawn at every zoom, in a cell of its own, as near to its true place as is free.
import { clamp } from "../numbers.js";
import { cellBox, fitted } from "./layout.js";

const LARGE_CELL = 88;
const SMALL_CELL = 18;
const SHARE_OF_VIEW = 0.3;

export class Marks {
  #cells = new Map(); // By level.

  /** `surroundings` is the least width in map units that the first view shows. */
  constructor(pictures, camera, surroundings = 0.2) {
    this.pictures = pictures;
    this.camera = camera;
    const { width, height } = bounds(pictures.map(({ at }) => at));
    this.extent = [Math.max(width, surroundings), Math.max(height, surroundings)];
  }

  placed() {
    const { camera, pictures } = this;
    if (!pictures.length) return [];
    const level = this.#level(camera.view.scale);
    const margin = clamp(camera.view.scale / 2 ** level / 12, 2, 4); // For the frame.
    return this.#cellsAt(level).map((cell, index) => {
      const room = cellBox(camera, level, cell, margin);
      const centre = [room.x + room.width / 2, room.y + room.height / 2];
      return { picture: pictures[index], box: fitted(pictures[index].shape, room, centre) };
    });
  }

  /** The closest view that shows them all. */
  overview() {
    const { camera } = this;
    for (let scale = this.#closestScale(); ; scale *= 0.96) {
      const level = this.#level(scale);
      const { x, y, width, height } = bounds(this.#cellsAt(level));
      const cell = scale / 2 ** level;
      const fits = (width + 1) * cell <= camera.width && (height + 1) * cell <= camera.height;
      if (fits || scale < 0.73 * camera.whole.scale) {
        return { x: (x + (width + 1) / 2) / 2 ** level, y: (y + (height + 1) / 2) / 2 ** level, scale };
      }
    }
  }

  #closestScale() {
    const { width, height, whole } = this.camera;
    return Math.max(whole.scale, 0.85 * Math.min(width / this.extent[0], height / this.extent[1]));
  }

  /** Many marks start small, so that all fit, and grow as the visitor zooms in. */
  #level(scale) {
    const side = this.camera.whole.scale;
    const first = clamp(side * Math.sqrt(SHARE_OF_VIEW / this.pictures.length), SMALL_CELL, Math.min(LARGE_CELL, side / 6));
    const least = clamp(first * Math.sqrt(scale / this.#closestScale()), first, LARGE_CELL);
    const roomForAll = Math.ceil(Math.log2(this.pictures.length) / 2);
    return Math.max(roomForAll, Math.floor(Math.log2(scale / least)));
  }

  #cellsAt(level) {
    if (!this.#cells.has(level)) {
      const taken = new Set();
      this.#cells.set(level, this.pictures.map(({ at }) => takeNearestCell(at, 2 ** level, taken)));
    }
    return this.#cells.get(level);
  }
}

function bounds(points) {
  const xs = points.map(([x]) => x);
  const ys = points.map(([, y]) => y);
  const x = Math.min(...xs);
  const y = Math.min(...ys);
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/** Search ever larger squares around the point, in a grid of `size` cells a side. */
function takeNearestCell(at, size, taken) {
  const [x, y] = at.map((position) => position * size - 0.5);
  const around = (centre, reach) =>
    Array.from({ length: 2 * reach + 1 }, (_, step) => Math.round(centre) - reach + step).filter((index) => index >= 0 && index < size);
  for (let reach = 1; ; reach *= 2) {
    let best = { distance: Infinity };
    for (const column of around(x, reach)) {
      for (const row of around(y, reach)) {
        const distance = (column - x) ** 2 + (row - y) ** 2;
        if (distance < best.distance && !taken.has(row * size + column)) best = { distance, column, row };
      }
    }
    if (best.distance <= reach ** 2) {
      taken.add(best.row * size + best.column);
      return [best.column, best.row];
    }
  }
}
