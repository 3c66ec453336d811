"""Kill the indexer 100 times at random moments, and compare the store with a clean build's."""

import random
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

import litfass
from benchmarks import inputs
from benchmarks.harness import LITFASS
from litfass.indexing.maintenance import verify_store

_KILLS = 100


def run(scratch: Path) -> dict[str, Any]:
    folder, chance = inputs.write_jpegs(scratch / "posters", 300, inputs.SMALL_POSTER), random.Random(0)
    litfass.index(folder, store=scratch / "clean")

    def answers(store: Path) -> list[Any]:
        collection = litfass.Collection(store)
        return [collection.search(file).to_json() for file in inputs.jpegs(folder)[::20]]

    expected, kills, builds, differing, shrank = answers(scratch / "clean"), 0, 0, 0, 0
    while kills < _KILLS:
        store, held = scratch / f"store{builds}", 0
        while True:
            with subprocess.Popen(
                [*LITFASS, "index", folder, "--store", store],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            ) as indexer:
                with suppress(subprocess.TimeoutExpired):
                    indexer.wait(chance.uniform(0.2, 1.9) if kills < _KILLS else None)
                    break
                indexer.kill()
            kills += 1
            if held or (store / "matrices").exists():
                shrank += (now := len(litfass.Collection(store))) < held
                held = now
        builds += 1
        differing += answers(store) != expected or bool(verify_store(store, repair=False))
    return {
        "kills": kills,
        "builds": builds,
        "builds_unlike_the_clean_one": differing,
        "times_items_were_lost": shrank,
    }
