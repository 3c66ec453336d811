// Mouse, touch and keyboard -> pan(dx, dy), zoom(factor, point), step(factor), reset() and tap(point, event).
// A point is [x, y] in the map's pixels.
const KEY_PIXELS = 80;
const TAP_PIXELS = 6;
const MOVES = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const FACTORS = { "+": 2, "=": 2, "-": 0.5 };

export function listen(map, { pan, zoom, step, reset, tap }) {
  const pointers = new Map();
  let travelled = 0;

  function pointOf({ clientX, clientY }) {
    const { left, top } = map.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  function measure() {
    const points = [...pointers.values()];
    const first = points[0];
    const last = points.at(-1);
    return { x: (first[0] + last[0]) / 2, y: (first[1] + last[1]) / 2, span: Math.hypot(first[0] - last[0], first[1] - last[1]) };
  }

  map.addEventListener("pointerdown", (event) => {
    if (event.isPrimary) pointers.clear();
    travelled = pointers.size ? Infinity : 0;
    if (event.button === 0) pointers.set(event.pointerId, pointOf(event));
  });

  map.addEventListener("pointermove", (event) => {
    // A context menu swallows the button's release.
    if (!event.buttons) pointers.delete(event.pointerId);
    if (!pointers.has(event.pointerId)) return;
    const before = measure();
    pointers.set(event.pointerId, pointOf(event));
    const after = measure();
    travelled += Math.hypot(after.x - before.x, after.y - before.y);
    if (travelled < TAP_PIXELS) return;
    // Only now, since a link gets no click from a pointer that has been captured.
    for (const pointerId of pointers.keys()) map.setPointerCapture(pointerId);
    pan(after.x - before.x, after.y - before.y);
    if (before.span && after.span) zoom(after.span / before.span, [after.x, after.y]);
  });

  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, ({ pointerId }) => pointers.delete(pointerId));
  }

  map.addEventListener("click", (event) => {
    const endsDrag = event.detail > 0 && travelled >= TAP_PIXELS;
    if (endsDrag) {
      event.preventDefault();
      event.stopPropagation();
    } else if (!event.target.closest("a, button")) {
      tap(pointOf(event), event);
    }
  }, { capture: true });

  map.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), pointOf(event));
  }, { passive: false });

  map.addEventListener("keydown", (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in MOVES) pan(MOVES[key][0] * KEY_PIXELS, MOVES[key][1] * KEY_PIXELS);
    else if (key in FACTORS) step(FACTORS[key]);
    else if (key === "Home" || key === "0") reset();
    else return;
    event.preventDefault();
  });
}
