// Which part of the map is in view. Map units run from 0 to 1, and the scale is the whole map's side in pixels.
import { clamp } from "../numbers.js";

const GLIDE_MILLISECONDS = 260;

export class Camera {
  view = { x: 0.5, y: 0.5, scale: 1 };
  width = 1;
  height = 1;
  #goal = null;
  #frame = 0;

  constructor(largestScale, onMove) {
    this.largestScale = largestScale;
    this.onMove = onMove;
  }

  get whole() {
    return { x: 0.5, y: 0.5, scale: Math.min(this.width, this.height) };
  }

  /** Where a glide is going, so that quick clicks add up. */
  get goal() {
    return this.#goal ?? this.view;
  }

  toScreen([x, y], view = this.view) {
    return [(x - view.x) * view.scale + this.width / 2, (y - view.y) * view.scale + this.height / 2];
  }

  toMap([x, y], view = this.view) {
    return [(x - this.width / 2) / view.scale + view.x, (y - this.height / 2) / view.scale + view.y];
  }

  /** The view after zooming about a point of the screen. */
  zoomed(factor, [x, y], view = this.view) {
    const fixed = this.toMap([x, y], view);
    const { scale } = this.#bounded({ ...view, scale: view.scale * factor });
    return { x: fixed[0] - (x - this.width / 2) / scale, y: fixed[1] - (y - this.height / 2) / scale, scale };
  }

  pan(dx, dy) {
    const { x, y, scale } = this.view;
    this.jump({ x: x - dx / scale, y: y - dy / scale, scale });
  }

  jump(view) {
    cancelAnimationFrame(this.#frame);
    this.#goal = null;
    this.view = this.#bounded(view);
    this.onMove();
  }

  glide(view) {
    if (matchMedia("(prefers-reduced-motion)").matches) return this.jump(view);
    const from = this.view;
    const to = this.#bounded(view);
    const started = performance.now();
    const step = () => {
      const time = (performance.now() - started) / GLIDE_MILLISECONDS;
      if (time >= 1) return this.jump(to);
      const eased = 1 - (1 - time) ** 2;
      const mix = (start, end) => start + (end - start) * eased;
      // Mixing the width in view, rather than the scale, keeps every point on a straight path.
      this.view = { x: mix(from.x, to.x), y: mix(from.y, to.y), scale: 1 / mix(1 / from.scale, 1 / to.scale) };
      this.#frame = requestAnimationFrame(step);
      this.onMove();
    };
    cancelAnimationFrame(this.#frame);
    this.#goal = to;
    step();
  }

  #bounded({ x, y, scale }) {
    return { x: clamp(x, 0, 1), y: clamp(y, 0, 1), scale: clamp(scale, 0.7 * this.whole.scale, this.largestScale) };
  }
}
