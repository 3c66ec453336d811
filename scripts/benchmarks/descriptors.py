"""Each handcrafted descriptor on one core, and an L1 search beside a cosine one."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import inputs
from benchmarks.harness import median_ms
from litfass.descriptors import METHODS, load_describer, parse_spec, prepare_descriptor
from litfass.descriptors.registry import Network
from litfass.images import resize
from litfass.nearest import Space, Term, as_stored, rank


def run(_: Path) -> dict[str, Any]:
    small, large = (
        [resize(pixels, *size) for pixels in inputs.artwork(30)] for size in ((384, 256), (731, 1024))
    )
    results: dict[str, Any] = {}
    for name, method in METHODS.items():
        if not isinstance(method.compute, Network):
            describe = load_describer(prepare_descriptor(parse_spec(name)).recipe, None).describe
            results[name] = {
                "384x256_ms": median_ms(describe, small),
                "decoded_scan_ms": median_ms(describe, large),
            }
    matrix = as_stored(np.random.default_rng(0).random((300_000, 512), np.float32), "cosine")
    allowed = np.ones(len(matrix), bool)
    for distance in ("cosine", "l1", "l2"):
        queries = [[Term(Space(matrix, distance, allowed), matrix[[row]])] for row in range(20)]
        results[f"exact_{distance}_search_of_300000x512_ms"] = median_ms(
            partial(rank, allowed=allowed, count=20), queries
        )
    return results
