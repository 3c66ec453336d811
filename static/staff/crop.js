// Drag a box on the scan to fill in the margins, and see the margins as a box.

const form = document.querySelector("#crop form");
const scan = document.querySelector(".scan");
const sides = ["left", "top", "right", "bottom"].map((name) => form?.elements[name]);
let anchor = null;

function outline() {
  const [left, top, right, bottom] = sides.map(({ value }) => Number(value));
  const box = `M${left} ${top}H${100 - right}V${100 - bottom}H${left}z`;
  scan.querySelector(".crop-shade").setAttribute("d", `M0 0h100v100h-100z${box}`);
  scan.querySelector(".crop-box").setAttribute("d", box);
}

function position({ clientX, clientY }) {
  const { left, top, width, height } = scan.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height].map((share) => Math.min(100, Math.max(0, 100 * share)));
}

if (form) {
  form.addEventListener("input", outline);
  scan.addEventListener("pointerdown", (event) => {
    if (event.button || event.pointerType === "touch") return; // A finger scrolls.
    anchor = position(event);
    scan.setPointerCapture(event.pointerId);
  });
  scan.addEventListener("pointermove", (event) => {
    if (!anchor) return;
    const [[x, y], [fromX, fromY]] = [position(event), anchor];
    if (Math.min(Math.abs(x - fromX), Math.abs(y - fromY)) < 5) return;
    const margins = [Math.min(x, fromX), Math.min(y, fromY), 100 - Math.max(x, fromX), 100 - Math.max(y, fromY)];
    sides.forEach((input, side) => (input.value = margins[side].toFixed(1)));
    outline();
  });
  scan.addEventListener("lostpointercapture", () => (anchor = null));
}
