"""The staff's work, through a real server. `scale` calls `lists` for the large store."""

import csv
import http.client
import io
import os
import re
import statistics
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import requests

import litfass
from benchmarks import inputs
from benchmarks.harness import LITFASS, Client, Server, milliseconds, serving_litfass
from litfass.staff.accounts import Accounts, Role
from litfass.stages import DUPLICATES
from litfass.store.writer import StoreWriter

_UPLOADED_AT_ONCE = 12  # As the page's script does.
_LISTS = [
    "", "objects", "objects?q=wien", "objects?level=restricted", "objects?lacks=record", "objects?lacks=date",
    "objects?lacks=creator", "objects?offset=200000", "duplicates", "log", "donations", "failed-files",
    "unmatched-rows", "items/ID",
]  # fmt: skip


class _Editor:
    def __init__(self, store: Path, server: Server) -> None:
        accounts = Accounts(store)
        name = f"editor {os.urandom(4).hex()}"
        accounts.add(name, Role.EDITOR)
        self._session = requests.Session()
        self._session.trust_env = False
        self._session.headers["Authorization"] = f"Bearer {accounts.issue(name, 'token')}"
        self._home = f"http://127.0.0.1:{server.port}/"

    def send(self, method: str, path: str, **options: Any) -> requests.Response:
        response = self._session.request(method, self._home + path, allow_redirects=False, **options)
        response.raise_for_status()
        return response

    def get(self, path: str) -> str:
        return self.send("GET", f"staff/{path}").content.decode("utf-8-sig")

    def set_levels(self, search: str, level: str) -> None:
        (digest,) = re.findall(r'name="digest" value="(\w+)"', self.get(f"objects?{search}"))
        self.send(
            "POST", f"staff/objects?{search}", data={"digest": digest, "new_level": level, "reason": "test"}
        )


@contextmanager
def _visitor(server: Server, uploads: Sequence[bytes]) -> Iterator[list[float]]:
    """One visitor who searches by picture without a pause. Gives the times of the searches."""
    times: list[float] = []
    stop = threading.Event()
    search = partial(Client(server.port).request, "/api/search")

    def keep_searching() -> None:
        while not stop.is_set():
            times.extend(milliseconds(search, [uploads[len(times) % len(uploads)]]))

    thread = threading.Thread(target=keep_searching)
    thread.start()
    try:
        yield times
    finally:
        stop.set()
        thread.join()


def donation(editor: _Editor, server: Server) -> dict[str, Any]:
    photos = inputs.jpegs(inputs.data("photos/queries"))
    uploads = [file.read_bytes() for file in photos[::10]]
    with _visitor(server, uploads) as usual:
        time.sleep(6)
    with _visitor(server, uploads) as meanwhile:
        started = time.perf_counter()
        number = (
            editor.send("POST", "staff/donations", data={"name": "test"}).headers["Location"].split("/")[-1]
        )
        for start in range(0, len(photos), _UPLOADED_AT_ONCE):
            files = [("image", (file.name, file.read_bytes())) for file in photos[start:][:_UPLOADED_AT_ONCE]]
            editor.send("POST", f"staff/donations/{number}/photos", files=files)
        while 'data-waiting="0"' not in editor.get(f"donations/{number}-progress?from={10**9}"):
            time.sleep(0.7)
        seconds = time.perf_counter() - started
    rows = list(csv.DictReader(io.StringIO(editor.get(f"donations/{number}.csv"))))
    return {
        "photos": len(rows),
        "seconds": round(seconds, 1),
        **Counter(row["verdict"] for row in rows),
        "beside_the_right_cover": sum(row["path"] == f"covers/{row['photo'][:3]}.jpg" for row in rows),
        "right_repeats": sum(row["repeat_of"][:3] == row["photo"][:3] for row in rows),
        "wrong_repeats": sum(row["repeat_of"][:3] not in ("", row["photo"][:3]) for row in rows),
        "search_ms": _spread(usual),
        "search_ms_meanwhile": _spread(meanwhile),
        "page_ms": round(statistics.median(milliseconds(editor.get, [f"donations/{number}"] * 5))),
    }


def _spread(times: Sequence[float]) -> str:
    return f"{statistics.median(times):.0f} (95th percentile {statistics.quantiles(times, n=20)[-1]:.0f})"


def takedowns(editor: _Editor, server: Server, store: Path, scratch: Path) -> dict[str, Any]:
    """From sending the request until a visitor gets 404, while `litfass index` adds a thousand posters."""
    source = inputs.write_jpegs(scratch / "arriving", 1000, inputs.SMALL_POSTER)
    command = [*LITFASS, "index", str(source), "--store", str(store)]
    times = []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as indexer:
        while indexer.poll() is None:
            (item,) = litfass.Collection(store).sample(1)
            started = time.perf_counter()
            editor.send("PUT", f"api/items/{item.id}/access", json={"level": "staff"})
            visitor = http.client.HTTPConnection("127.0.0.1", server.port)
            visitor.request("GET", f"/items/{item.id}/thumbnail.jpg")
            assert visitor.getresponse().status == 404
            times.append(time.perf_counter() - started)
            time.sleep(0.5)
    return {
        "count": len(times),
        "median_s": round(statistics.median(times), 2),
        "slowest_s": round(max(times), 2),
    }


def _link_copies(store: Path) -> None:
    """As if `litfass duplicates` had found that every twentieth item has a copy."""
    with StoreWriter.open(store) as writer, writer.change() as change:
        change.configure(replace(writer.state.configuration, duplicates=True))
        change.add_copies((serial, serial + 1) for serial in range(0, writer.state.serials - 1, 20))
        change.put_progress(DUPLICATES, writer.state.rows)


def lists(store: Path) -> dict[str, Any]:
    """Each list's time when nothing has changed, and straight after a correction, which no cache survives."""
    ids = [item.id for item in litfass.Collection(store).sample(100)]
    results: dict[str, Any] = {}
    _link_copies(store)
    with serving_litfass(store) as server:
        editor = _Editor(store, server)
        started = time.perf_counter()
        editor.set_levels("year_from=2017", "reading-room")
        restricted = litfass.Collection(store).status()["withheld"]
        results[f"levels of {restricted:,} objects"] = f"{time.perf_counter() - started:.1f} s"
        for path in _LISTS:
            first, again = [], []
            for _ in range(5):
                item_id = ids.pop()
                editor.send("POST", f"staff/items/{item_id}/record", data={"field:machine_read_text": "Wien"})
                once, twice = milliseconds(editor.get, [path.replace("ID", item_id)] * 2)
                first.append(once)
                again.append(twice)
            results[f"/staff/{path}"] = (
                f"{statistics.median(again):.0f} ms, {statistics.median(first):.0f} after a change"
            )
    return results


def run(scratch: Path) -> dict[str, Any]:
    source, store = scratch / "source", scratch / "store"
    source.mkdir()
    (source / "covers").symlink_to(inputs.data("photos/covers"))
    (source / "posters").symlink_to(inputs.data("posters"))
    litfass.index(source, store=store)
    with serving_litfass(store) as server:
        editor = _Editor(store, server)
        results = {"donation of held covers": donation(editor, server)}
        results["takedowns during a run"] = takedowns(editor, server, store, scratch)
    litfass.index(inputs.data("posters/historic"), store=scratch / "without")
    with serving_litfass(scratch / "without") as server:
        results["donation of new covers"] = donation(_Editor(scratch / "without", server), server)
    return results
