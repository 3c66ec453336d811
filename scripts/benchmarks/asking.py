"""How well descriptions, feedback and machine-read lettering find pictures."""

import csv
import re
import statistics
from pathlib import Path
from typing import Any
from urllib.parse import quote

import litfass
from benchmarks import inputs
from benchmarks.harness import milliseconds, private_mb, serving_litfass
from benchmarks.phrases import WANG_CLASSES


def descriptions(store: Path) -> dict[str, Any]:
    litfass.index(inputs.data("wang"), store=store, descriptors=["siglip2"], identify=False)
    hits: dict[str, list[bool]] = {"english": [], "german": []}
    with serving_litfass(store) as server:
        server.client.request("/api/search?text=warm+up")

        def ask(question: tuple[str, str, str]) -> None:
            name, language, text = question
            results = server.client.json(f"/api/search?top=20&text={quote(text)}")["results"]
            hits[language] += [result["path"].startswith(name) for result in results]

        times = milliseconds(
            ask,
            [(name, *pair) for name, texts in WANG_CLASSES.items() for pair in zip(hits, texts, strict=True)],
        )
        precisions = {f"{language}_p_at_20": statistics.mean(own) for language, own in hits.items()}
        return {
            **precisions,
            "median_ms": round(statistics.median(times), 1),
            "private_mb": private_mb(server.pid),
        }


def feedback(store: Path) -> list[float]:
    """P@20 in each round. The visitor marks three more right results and three wrong ones each time.

    Marked items leave the results, so none is counted twice, and the right ones grow scarcer.
    """
    litfass.index(inputs.data("textures"), store=store, identify=False)
    collection, rounds = litfass.Collection(store), [[] for _ in range(6)]  # type: ignore[var-annotated]
    for start in (
        collection.search(sort="added", top=1000).results[::12]
        + collection.search(sort="added", offset=1000, top=200).results[::12]
    ):
        like, unlike, folder = [start.id], [], start.path.partition("/")[0] + "/"  # type: ignore[var-annotated]
        for precisions in rounds:
            results = collection.search(item=like, unlike=unlike, top=20, identify=False).results
            precisions.append(statistics.mean(result.path.startswith(folder) for result in results))
            like += [result.id for result in results if result.path.startswith(folder)][:3]
            unlike += [result.id for result in results if not result.path.startswith(folder)][:3]
    return [round(statistics.mean(precisions), 3) for precisions in rounds]


def lettering(store: Path) -> dict[str, int]:
    """No catalogue is imported. Many captions translate or describe the poster rather than quote it."""
    folder = inputs.data("posters/historic")
    litfass.index(folder, store=store, identify=False, ocr=True)
    collection = litfass.Collection(store)
    with (folder / "metadata.csv").open(encoding="utf-8") as file:
        titles = {row["file"]: row["title"] for row in csv.DictReader(file) if row["title"]}

    def finds(words: str, path: str) -> bool:
        return any(
            result.path == path and result.why == ["lettering"]
            for result in collection.search(q=words).results
        )

    return {
        "captioned": len(titles),
        "found_by_a_title_word": sum(
            any(finds(word, path) for word in re.findall(r"\w{4,}", title)) for path, title in titles.items()
        ),
        "found_by_the_whole_title": sum(finds(title, path) for path, title in titles.items()),
    }


def run(scratch: Path) -> dict[str, Any]:
    return {
        "descriptions": descriptions(scratch / "wang"),
        "feedback_p_at_20": feedback(scratch / "textures"),
        "lettering": lettering(scratch / "historic"),
    }
