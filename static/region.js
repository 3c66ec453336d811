// Draw a box on a picture, by mouse, touch or keyboard, or click one of its outlined objects.
import { announce } from "./status.js";

const SMALLEST = 0.03;
const STEP = 0.025;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

// One box is drawn at a time: {picture, box: [x, y, width, height], anchor}.
let drawing = null;

function draw(box) {
  drawing.box = box;
  const [x, y, width, height] = box;
  const outline = `M${x} ${y}h${width}v${height}h${-width}z`;
  const svg = drawing.picture.querySelector("svg");
  if (!svg.querySelector(".crop-box")) svg.insertAdjacentHTML("beforeend", '<path class="crop-shade"/><path class="crop-box"/>');
  svg.querySelector(".crop-shade").setAttribute("d", `M0 0h1v1h-1z${outline}`);
  svg.querySelector(".crop-box").setAttribute("d", outline);
}

function stop() {
  drawing?.picture.classList.remove("cropping");
  drawing?.picture.querySelectorAll(".crop-shade, .crop-box").forEach((path) => path.remove());
  drawing = null;
  announce("");
}

function search() {
  const form = document.querySelector("#query");
  const { key } = drawing.picture.dataset;
  for (const old of form.querySelectorAll("[name=region]")) {
    if (old.value.startsWith(`${key}:`) || !old.value.includes(":")) old.remove();
  }
  const value = `${key}:${drawing.box.map((share) => Number(share.toFixed(3))).join(",")}`;
  const input = Object.assign(document.createElement("input"), { type: "hidden", name: "region", value });
  form.append(input);
  stop();
  form.requestSubmit();
  if (!("inPlace" in form.dataset)) setTimeout(() => input.remove()); // It must not linger after Back.
}

function position({ clientX, clientY }) {
  const { left, top, width, height } = drawing.picture.getBoundingClientRect();
  return [clamp((clientX - left) / width, 0, 1), clamp((clientY - top) / height, 0, 1)];
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.object) document.querySelectorAll(".objects [type=checkbox]")[target.dataset.object].click();
  const picture = target.closest("[data-crop]")?.closest(".example").querySelector(".croppable");
  if (!picture) return;
  drawing = { picture };
  Object.assign(picture, { tabIndex: -1, role: "application", ariaLabel: picture.dataset.hint });
  picture.classList.add("cropping");
  picture.focus();
  announce(picture.dataset.hint);
  draw([0.25, 0.25, 0.5, 0.5]);
});

document.addEventListener("pointerdown", (event) => {
  const picture = event.target.closest(".croppable");
  // A finger scrolls the page, until the visitor has asked to select.
  if (!picture || event.button || (event.pointerType === "touch" && !picture.matches(".cropping"))) return;
  drawing = { picture };
  drawing.anchor = position(event);
});

document.addEventListener("pointermove", (event) => {
  if (!drawing?.anchor) return;
  const [[x, y], [fromX, fromY]] = [position(event), drawing.anchor];
  const box = [Math.min(x, fromX), Math.min(y, fromY), Math.abs(x - fromX), Math.abs(y - fromY)];
  if (drawing.box || Math.min(box[2], box[3]) > SMALLEST) draw(box);
});

document.addEventListener("pointerup", () => {
  if (!drawing?.anchor) return;
  if (drawing.box && Math.min(drawing.box[2], drawing.box[3]) > SMALLEST) search();
  else stop();
});

document.addEventListener("pointercancel", stop);

document.addEventListener("keydown", (event) => {
  if (!drawing?.box || event.target !== drawing.picture) return;
  const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (event.key === "Enter") search();
  else if (event.key === "Escape") stop();
  else if (move) {
    const [x, y, width, height] = drawing.box;
    const [dx, dy] = move.map((direction) => direction * STEP);
    draw(
      event.shiftKey
        ? [x, y, clamp(width + dx, 2 * STEP, 1 - x), clamp(height + dy, 2 * STEP, 1 - y)]
        : [clamp(x + dx, 0, 1 - width), clamp(y + dy, 0, 1 - height), width, height],
    );
  } else return;
  event.preventDefault();
});
