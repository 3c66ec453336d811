// Mouse, touch and keyboard -> pan(dx, dy), zoom(factor, x, y) and tap(x, y), in the canvas's pixels.
const KEY_PIXELS = 80;

export function listen(canvas, { pan, zoom, tap }) {
  const pointers = new Map();
  let travelled = 0;

  function measure() {
    const points = [...pointers.values()];
    const [first, last] = [points[0], points.at(-1)];
    return { x: (first[0] + last[0]) / 2, y: (first[1] + last[1]) / 2, span: Math.hypot(first[0] - last[0], first[1] - last[1]) };
  }

  canvas.addEventListener("pointerdown", ({ pointerId, offsetX, offsetY }) => {
    canvas.setPointerCapture(pointerId);
    travelled = pointers.size ? Infinity : 0;
    pointers.set(pointerId, [offsetX, offsetY]);
  });

  canvas.addEventListener("pointermove", ({ pointerId, offsetX, offsetY }) => {
    if (!pointers.has(pointerId)) return;
    const before = measure();
    pointers.set(pointerId, [offsetX, offsetY]);
    const after = measure();
    travelled += Math.hypot(after.x - before.x, after.y - before.y);
    pan(after.x - before.x, after.y - before.y);
    if (before.span && after.span) zoom(after.span / before.span, after.x, after.y);
  });

  canvas.addEventListener("pointerup", ({ pointerId, offsetX, offsetY }) => {
    if (pointers.delete(pointerId) && travelled < 6) tap(offsetX, offsetY);
  });
  canvas.addEventListener("pointercancel", ({ pointerId }) => pointers.delete(pointerId));

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), event.offsetX, event.offsetY);
  }, { passive: false });

  canvas.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    const factor = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(move || factor)) return;
    event.preventDefault();
    if (move) pan(move[0] * KEY_PIXELS, move[1] * KEY_PIXELS);
    else zoom(factor, canvas.clientWidth / 2, canvas.clientHeight / 2);
  });
}
