// Choose a region of a picture, by mouse, touch or keyboard, or pick one of its outlined objects.

import { clamp } from "./numbers.js";
import { announce } from "./status.js";

const SMALLEST = 0.03;
const STEP = 0.025;
const TAP_PIXELS = 8;
const OFFERED = [0.25, 0.25, 0.5, 0.5];

// One box at a time: {picture, box: [x, y, width, height], press}, in shares of the picture's element.
let choosing = null;

function draw(box) {
  choosing.box = box;
  const [x, y, width, height] = box;
  const outline = `M${x} ${y}h${width}v${height}h${-width}z`;
  const svg = choosing.picture.querySelector("svg");
  if (!svg.querySelector(".crop-box")) svg.insertAdjacentHTML("beforeend", '<path class="crop-shade"/><path class="crop-box"/>');
  svg.querySelector(".crop-shade").setAttribute("d", `M0 0h1v1h-1z${outline}`);
  svg.querySelector(".crop-box").setAttribute("d", outline);
}

function moveTo(x, y) {
  const [, , width, height] = choosing.box;
  draw([clamp(x, 0, 1 - width), clamp(y, 0, 1 - height), width, height]);
}

function begin(picture) {
  choosing = { picture };
  Object.assign(picture, { tabIndex: -1, role: "application", ariaLabel: picture.dataset.hint });
  picture.classList.add("cropping");
  picture.focus();
  announce(matchMedia("(pointer: coarse)").matches ? picture.dataset.touchHint : picture.dataset.hint);
  draw(OFFERED);
}

function cancel() {
  choosing?.picture.classList.remove("cropping");
  choosing?.picture.querySelectorAll(".crop-shade, .crop-box").forEach((path) => path.remove());
  choosing = null;
  announce("");
}

/** The box stays until the next page comes, so that nothing moves under the visitor's finger. */
function search() {
  const { picture, box } = choosing;
  // A zoomed viewer shows only a part of its picture, and corrects the box.
  const chosen = new CustomEvent("regionchosen", { detail: { box }, cancelable: true });
  if (!picture.dispatchEvent(chosen)) return;

  const form = document.querySelector("#query");
  const { key } = picture.dataset;
  for (const old of form.querySelectorAll("[name=region]")) {
    if (!old.value.startsWith(`${key}:`) && old.value.includes(":")) continue;
    if (old.type === "checkbox") old.checked = false;
    else old.remove();
  }
  const value = `${key}:${chosen.detail.box.map((share) => Number(share.toFixed(3))).join(",")}`;
  const input = Object.assign(document.createElement("input"), { type: "hidden", name: "region", value });
  form.append(input);
  announce("");
  form.requestSubmit();
  setTimeout(() => input.remove()); // It must not linger after a failure, or after Back.
}

function position({ clientX, clientY }) {
  const { left, top, width, height } = choosing.picture.getBoundingClientRect();
  return [clamp((clientX - left) / width, 0, 1), clamp((clientY - top) / height, 0, 1)];
}

function isWellInside([x, y], box) {
  if (!box) return false;
  const [left, top, width, height] = box;
  return [(x - left) / width, (y - top) / height].every((share) => share > 0.08 && share < 0.92);
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.object && !choosing) document.querySelectorAll(".objects [type=checkbox]")[target.dataset.object].click();
  if (target.closest("[data-accept]") && choosing) search();
  if (target.closest("[data-cancel]")) cancel();
  if (target.closest("[data-crop]")) begin(target.closest(".example").querySelector(".croppable"));
});

document.addEventListener("pointerdown", (event) => {
  const picture = event.target.closest(".croppable");
  // A finger scrolls the page, until the visitor has asked to select.
  if (!picture || event.button || (event.pointerType === "touch" && !picture.matches(".cropping"))) return;
  if (choosing?.picture !== picture) choosing = { picture };
  const at = position(event);
  choosing.press = { at, pixels: [event.clientX, event.clientY], box: choosing.box, moves: isWellInside(at, choosing.box) };
});

document.addEventListener("pointermove", (event) => {
  const press = choosing?.press;
  if (!press) return;
  press.isDrag ||= Math.hypot(event.clientX - press.pixels[0], event.clientY - press.pixels[1]) > TAP_PIXELS;
  if (!press.isDrag) return;
  const [x, y] = position(event);
  const [fromX, fromY] = press.at;
  if (press.moves) moveTo(press.box[0] + x - fromX, press.box[1] + y - fromY);
  else draw([Math.min(x, fromX), Math.min(y, fromY), Math.abs(x - fromX), Math.abs(y - fromY)]);
});

// A tap accepts the box, a drag within it has moved it, and any other drag has drawn a new one.
document.addEventListener("pointerup", () => {
  const press = choosing?.press;
  if (!press) return;
  choosing.press = null;
  const hasDrawn = press.isDrag && !press.moves && Math.min(choosing.box[2], choosing.box[3]) > SMALLEST;
  if (hasDrawn || (press.moves && !press.isDrag)) search();
  else if (!press.box) cancel();
  else if (!press.moves) draw(press.box);
});

document.addEventListener("pointercancel", () => choosing?.press && cancel());
document.addEventListener("refreshed", () => choosing && cancel());

document.addEventListener("keydown", (event) => {
  if (!choosing?.box || event.target !== choosing.picture) return;
  const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (event.key === "Enter") search();
  else if (event.key === "Escape") cancel();
  else if (move) {
    const [x, y, width, height] = choosing.box;
    const [dx, dy] = move.map((direction) => direction * STEP);
    if (event.shiftKey) draw([x, y, clamp(width + dx, 2 * STEP, 1 - x), clamp(height + dy, 2 * STEP, 1 - y)]);
    else moveTo(x + dx, y + dy);
  } else return;
  event.preventDefault();
});

// An object's name and its outline light up together.
for (const kind of ["pointerover", "focusin"]) {
  document.addEventListener(kind, ({ target }) => {
    const { object, names } = target.closest("[data-object], [data-names]")?.dataset ?? {};
    for (const part of document.querySelectorAll("[data-object], [data-names]")) {
      part.classList.toggle("lit", (part.dataset.object ?? part.dataset.names) === (object ?? names));
    }
  });
}
