"""A large store's daily work: a night with nothing changed, a takedown, and compaction. `scale` calls this."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

import litfass
from benchmarks import synthetic
from benchmarks.harness import LITFASS, execute, serving_litfass
from litfass.store.writer import StoreWriter

_REMOVED = 900


def _write_files(store: Path) -> list[Path]:
    """Give the synthetic items files with the size and time that the store has for them."""
    folder = synthetic.folder_of(store)
    with StoreWriter.open(store) as writer:
        sources = [
            source.number for source in writer.state.sources.values() if source.location == str(folder)
        ]
        files = [folder / file.path.decode() for file in writer.files(sources).values()]
    for file in files:
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(b"x")
        os.utime(file, ns=(0, 0))
    os.sync()
    return files


def measure(store: Path) -> dict[str, str]:
    def timed(*arguments: object) -> str:
        done = execute(*LITFASS, *arguments, "--store", store)
        return f"{done.seconds:.1f} s, {done.peak_mb} MB"

    files = _write_files(store)
    timed("index")  # After a migration, the first run reads the tables again.
    results = {"index: nothing changed": timed("index"), "index --dry-run": timed("index", "--dry-run")}
    with serving_litfass(store) as server:
        item = litfass.Collection(store).sample(1)[0]
        started = time.perf_counter()
        results["withhold"] = timed("withhold", item.id)
        with suppress(RuntimeError):  # It is raised for the 404.
            server.client.request(f"/api/items/{item.id}")
            raise AssertionError("the server still shows a withheld item")
        results["withhold: until the server answers 404"] = f"{time.perf_counter() - started:.1f} s"
    results["release"] = timed("release", item.id)
    for file in files[-_REMOVED:]:
        file.unlink()
    results[f"index: {_REMOVED} removed"] = timed("index")
    results["compact"] = timed("compact")
    for box in {file.parent for file in files}:
        shutil.rmtree(box)
    return results
