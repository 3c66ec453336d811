"""Read and work the public pages."""

from contextlib import contextmanager

RESULTS = "#results > .tile"


def shown(page):
    return page.locator(RESULTS).evaluate_all("tiles => tiles.map(tile => tile.dataset.id)")


def choose(page, files):
    page.locator("input[type=file]").first.set_input_files(files)


@contextmanager
def searched(page):
    """Wait until the block has had a script put another page in place."""
    page.evaluate("document.querySelector('footer').dataset.old = 1")
    yield
    page.locator("footer:not([data-old])").wait_for(state="attached")


def touch(page, *steps):
    """Each step is the places of all fingers."""
    session = page.context.new_cdp_session(page)
    kinds = ["touchStart", *["touchMove"] * (len(steps) - 1), "touchEnd"]
    for kind, points in zip(kinds, [*steps, []], strict=True):
        session.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]}
        )
