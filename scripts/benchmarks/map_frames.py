"""The time between the map's frames in Chromium, while it zooms in and pans."""

import shutil

import numpy as np
from playwright.sync_api import sync_playwright

_FLIGHT = """async () => {
  const canvas = document.querySelector("canvas"), box = canvas.getBoundingClientRect(), times = [];
  for (let frame = 0; frame < 400; frame++) {
    const [clientX, clientY] = [box.left + box.width * (0.5 + 0.1 * Math.sin(frame / 20)), box.top + box.height / 2];
    canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: frame < 250 ? -9 : 9, clientX, clientY, bubbles: true, cancelable: true }));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times;
}"""


def measure(port: int) -> str:
    if not (chromium := shutil.which("chromium")):
        return "Chromium isn't installed"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 1360, "height": 900}
        )
        page.goto(f"http://127.0.0.1:{port}/map")
        page.wait_for_selector(".map[aria-busy=false]")
        median, slow = np.percentile(np.diff(page.evaluate(_FLIGHT)), [50, 95])
    return f"{median:.1f} ms, 95th percentile {slow:.1f} ms"
