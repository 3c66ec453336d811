// Fetch the tiles and thumbnails in view, and keep only the recently used ones.
const MAX_ZOOM = 13;
const TILE_PIXELS = 384; // A tile is shown at between this size and twice it.
const DOT_PIXELS = 512;

function recentlyUsed(capacity) {
  const entries = new Map();
  return (key, create) => {
    const entry = entries.get(key) ?? create?.();
    if (!entry) return undefined;
    entries.delete(key);
    entries.set(key, entry);
    if (entries.size > capacity) entries.delete(entries.keys().next().value);
    return entry;
  };
}

export const LARGEST_SCALE = 2 * TILE_PIXELS * 2 ** MAX_ZOOM;

export function createTiles(root, dotColour, onLoad) {
  const [tiles, thumbnails] = [recentlyUsed(160), recentlyUsed(900)];

  /** A tile's dots are painted once, so that a frame only has to place a few pictures. */
  function paintDots(dots) {
    const canvas = new OffscreenCanvas(DOT_PIXELS, DOT_PIXELS);
    const context = Object.assign(canvas.getContext("2d"), { fillStyle: dotColour, globalAlpha: 0.45 });
    for (let index = 0; index < dots.length; index += 2) {
      context.beginPath();
      context.arc((dots[index] * DOT_PIXELS) / 1024, (dots[index + 1] * DOT_PIXELS) / 1024, 1.8, 0, 2 * Math.PI);
      context.fill();
    }
    return canvas.transferToImageBitmap();
  }

  function load(tile) {
    const { zoom, x, y } = tile;
    fetch(`${root}map/${zoom}/${x}/${y}.json`)
      .then((response) => response.json())
      .then(({ dots, posters }) => onLoad(Object.assign(tile, { dots: dots.length ? paintDots(dots) : null, posters })))
      .catch(() => setTimeout(() => onLoad(Object.assign(tile, { failed: true })), 3000));
    return tile;
  }

  /** The tile, or while it loads, the nearest one above it that has arrived. */
  function best(zoom, x, y) {
    const own = tiles(`${zoom}/${x}/${y}`, () => load({ zoom, x, y }));
    if (own.failed) load(Object.assign(own, { failed: false }));
    for (let up = 0; up <= zoom; up++) {
      const tile = tiles(`${zoom - up}/${x >> up}/${y >> up}`);
      if (tile?.posters) return tile;
    }
    return undefined;
  }

  return {
    /** The loaded tiles that cover the rectangle, which is in map units from 0 to 1. */
    covering(scale, [left, top, right, bottom]) {
      const zoom = Math.max(0, Math.min(MAX_ZOOM, Math.floor(Math.log2(scale / TILE_PIXELS))));
      const index = (position) => Math.max(0, Math.min(2 ** zoom - 1, Math.floor(position * 2 ** zoom)));
      const found = new Set();
      for (let y = index(top); y <= index(bottom); y++) {
        for (let x = index(left); x <= index(right); x++) found.add(best(zoom, x, y));
      }
      found.delete(undefined);
      return { zoom, tiles: [...found] };
    },

    thumbnail(id) {
      return thumbnails(id, () => {
        const entry = {};
        fetch(`${root}items/${id}/thumbnail.jpg`, { priority: "low" })
          .then((response) => response.blob())
          .then((blob) => createImageBitmap(blob, { resizeHeight: 220, resizeQuality: "medium" }))
          .then((bitmap) => onLoad(Object.assign(entry, { bitmap })), () => {});
        return entry;
      }).bitmap;
    },
  };
}
