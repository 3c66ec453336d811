// Paint one frame: the dots, then the pictures, then the marked ones.
const DOT_UNITS = 1024;
const DOT_PIXELS = 640;
const UNMARKED_OPACITY = 0.5;

export class Painter {
  #dots = new Map(); // The tiles of the last frame, with their dots as a bitmap.

  constructor(canvas) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
    this.readColours();
  }

  readColours() {
    const style = getComputedStyle(this.canvas);
    this.quiet = style.color;
    this.accent = style.borderColor;
    this.#dots.clear();
  }

  /** `bitmaps` has those of the marks, and then those of the pictures. */
  paint(camera, { parts, marks, pictures, isMoving }, bitmaps) {
    const { context } = this;
    const ratio = this.canvas.width / camera.width;
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.clearRect(0, 0, camera.width, camera.height);
    context.globalAlpha = 1;
    context.imageSmoothingQuality = isMoving ? "low" : "medium";
    this.#paintDots(camera, parts);
    const opacity = marks.length ? UNMARKED_OPACITY : 1;
    pictures.forEach(({ box }, index) => this.#paintPicture(box, bitmaps[marks.length + index], opacity));
    context.strokeStyle = this.accent;
    marks.forEach(({ box }, index) => {
      this.#paintPicture(box, bitmaps[index], 1);
      const line = Math.max(box.width, box.height) < 40 ? 1.5 : 3;
      context.globalAlpha = 1;
      context.lineWidth = line;
      context.strokeRect(box.x - line / 2, box.y - line / 2, box.width + line, box.height + line);
    });
  }

  /** A plain sheet holds the place of a picture that hasn't arrived. */
  #paintPicture({ x, y, width, height }, bitmap, opacity) {
    const { context } = this;
    if (opacity < 1 || !bitmap) context.clearRect(x, y, width, height);
    context.globalAlpha = bitmap ? opacity : 0.2;
    context.fillStyle = this.quiet;
    if (bitmap) context.drawImage(bitmap, x, y, width, height);
    else context.fillRect(x, y, width, height);
  }

  #paintDots(camera, parts) {
    const before = this.#dots;
    this.#dots = new Map();
    for (const { zoom, x, y, up, tile } of parts) {
      if (!tile.dots.length || up > 1) continue;
      const bitmap = this.#dots.get(tile) ?? before.get(tile) ?? this.#bitmapOf(tile.dots);
      this.#dots.set(tile, bitmap);
      const source = DOT_PIXELS / 2 ** up;
      const side = camera.view.scale / 2 ** zoom;
      const corner = camera.toScreen([x / 2 ** zoom, y / 2 ** zoom]);
      this.context.drawImage(bitmap, (x % 2 ** up) * source, (y % 2 ** up) * source, source, source, ...corner, side, side);
    }
    for (const [tile, bitmap] of before) {
      if (!this.#dots.has(tile)) bitmap.close();
    }
  }

  /** A tile's dots are painted once, so that a frame only has to place a few bitmaps. */
  #bitmapOf(dots) {
    const canvas = new OffscreenCanvas(DOT_PIXELS, DOT_PIXELS);
    const context = canvas.getContext("2d");
    context.fillStyle = this.quiet;
    context.globalAlpha = 0.35;
    for (let index = 0; index < dots.length; index += 2) {
      context.beginPath();
      context.arc((dots[index] * DOT_PIXELS) / DOT_UNITS, (dots[index + 1] * DOT_PIXELS) / DOT_UNITS, 1.6, 0, 2 * Math.PI);
      context.fill();
    }
    return canvas.transferToImageBitmap();
  }
}
