// The tiles and thumbnails in view.
import { clamp } from "../numbers.js";
import { Loader } from "./loader.js";

const MAX_ZOOM = 13;
const TILE_PIXELS = 448; // A tile is shown at between this size and twice it.
const FINE_OVERVIEW_PIXELS = 576; // From here on the overview has four tiles, or small clusters would share a picture.
const THUMBNAIL_PIXELS = 224 * Math.min(devicePixelRatio, 1.5);

export const LARGEST_SCALE = 4 * TILE_PIXELS * 2 ** MAX_ZOOM;

export class Tiles extends Loader {
  /** `ending` follows a tile's numbers in its address, and so chooses between its pictures and its labels. */
  constructor(root, ending, atOnce, onChange) {
    super({ capacity: 120, atOnce, onChange, read: (response) => response.json(), isProvisional: (tile) => tile.provisional });
    this.root = root;
    this.ending = ending;
  }

  /** The parts of the view, each with its tile. Until that has arrived, the nearest one above it stands in. */
  covering(camera, mayFetch = true) {
    const { scale } = camera.view;
    const zoom = clamp(Math.floor(Math.log2(scale / TILE_PIXELS)), scale < FINE_OVERVIEW_PIXELS ? 0 : 1, MAX_ZOOM);
    const index = (position) => clamp(Math.floor(position * 2 ** zoom), 0, 2 ** zoom - 1);
    const [left, top] = camera.toMap([0, 0]).map(index);
    const [right, bottom] = camera.toMap([camera.width, camera.height]).map(index);
    const wanted = [];
    const parts = [];
    for (let y = top; y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        wanted.push(this.#address(zoom, x, y));
        const found = this.#nearest(zoom, x, y);
        if (found) parts.push({ zoom, x, y, ...found });
      }
    }
    this.want(mayFetch ? wanted : []);
    return parts;
  }

  #address(zoom, x, y) {
    return `${this.root}map/${zoom}/${x}/${y}${this.ending}`;
  }

  #nearest(zoom, x, y) {
    for (let up = 0; up <= zoom; up++) {
      const tile = this.get(this.#address(zoom - up, x >> up, y >> up));
      if (tile) return { tile, up };
    }
    return null;
  }
}

export class Thumbnails extends Loader {
  constructor(root, onChange) {
    super({ capacity: 700, atOnce: 4, onChange, priority: "low", read: decode });
    this.root = root;
  }

  /** Each picture's bitmap, where it has arrived. */
  of(pictures) {
    const addresses = pictures.map(({ id }) => `${this.root}items/${id}/thumbnail.jpg`);
    this.want(addresses);
    return addresses.map((address) => this.get(address));
  }
}

/** Reduced once, to spare memory and each frame's time. */
async function decode(response) {
  const full = await createImageBitmap(await response.blob());
  const factor = THUMBNAIL_PIXELS / Math.max(full.width, full.height);
  if (factor >= 1) return full;
  const reduced = await createImageBitmap(full, { resizeWidth: Math.ceil(full.width * factor), resizeQuality: "medium" });
  full.close();
  return reduced;
}
