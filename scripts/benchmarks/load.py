"""Sixteen clients at once: throughput, right answers while an indexer writes, and memory over time."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import litfass
from benchmarks import inputs
from benchmarks.harness import LITFASS, THESIS, Client, Server, private_mb, serving, serving_litfass
from benchmarks.upload import SEARCH
from litfass.demo import write_demo

_CLIENTS, _SECONDS, _SOAK_REQUESTS = 16, 8, 20_000


def _hammer(
    server: Server, uploads: Sequence[bytes], going_on: Callable[[int], bool]
) -> tuple[float, list[tuple[int, str]]]:
    """Answers a second, and each answer's upload with its first result. An error ends the benchmark."""

    def visit(number: int) -> list[tuple[int, str]]:
        client = Client(server.port)
        firsts: list[tuple[int, str]] = []
        while going_on(len(firsts)):
            upload = (number + len(firsts)) % len(uploads)
            firsts.append((upload, client.json(SEARCH, uploads[upload])["results"][0]["id"]))
        return firsts

    started = time.perf_counter()
    with ThreadPoolExecutor(_CLIENTS) as pool:
        answers = [answer for some in pool.map(visit, range(_CLIENTS)) for answer in some]
    return round(len(answers) / (time.perf_counter() - started), 1), answers


def compare(
    thesis: Server, ours: Server, uploads: Sequence[bytes], store: Path, scratch: Path
) -> dict[str, Any]:
    def throughput(server: Server) -> float:
        deadline = time.perf_counter() + _SECONDS
        return _hammer(server, uploads, lambda _: time.perf_counter() < deadline)[0]

    theirs, own = throughput(thesis), throughput(ours)
    expected = [ours.client.json(SEARCH, upload)["results"][0]["id"] for upload in uploads]
    write_demo(arriving := Path(tempfile.mkdtemp(dir=scratch)), 150)
    with subprocess.Popen(
        [*LITFASS, "index", arriving, "--store", store], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as indexer:
        _, answers = _hammer(ours, uploads, lambda _: indexer.poll() is None)
    if indexer.returncode or litfass.index(arriving, store=store).added:
        raise RuntimeError("the indexer didn't finish")
    return {
        "thesis_per_s": theirs,
        "litfass_per_s": own,
        "speedup": round(own / theirs, 2),
        "answers_while_indexing": len(answers),
        "wrong": sum(first != expected[upload] for upload, first in answers),
    }


def run(scratch: Path) -> dict[str, Any]:
    store, folder = scratch / "store", inputs.write_jpegs(scratch / "posters", 1000, inputs.SMALL_POSTER)
    litfass.index(folder, store=store)
    matrix = store / litfass.Collection(store).status()["descriptors"]["efficientnet-b0"]["matrix"]
    uploads = [file.read_bytes() for file in inputs.jpegs(folder)[:40]]
    with serving(*THESIS, "serve", matrix) as thesis, serving_litfass(store) as ours:
        results = compare(thesis, ours, uploads, store, scratch)
        memory = {"0": private_mb(ours.pid)}
        for quarter in range(1, 5):
            _hammer(ours, uploads, lambda done: done < _SOAK_REQUESTS / 4 / _CLIENTS)
            memory[str(quarter * _SOAK_REQUESTS // 4)] = private_mb(ours.pid)
    return {**results, "private_mb_after_requests": memory}
