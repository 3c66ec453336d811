"""Time every command, page and API call on one store. `scale` calls this for the large one."""

import csv
import random
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import litfass
from benchmarks import inputs, map_frames
from benchmarks.harness import LITFASS, execute, median_ms, private_mb, serving_litfass
from litfass.demo import draw_poster
from litfass.store.writer import StoreWriter

_STEMS = (
    "Kriegs Straßen Sommer Volks Kunst Gewerbe Theater Wahl Reise Musik Kinder Stadt Winter Sport Film Garten"
)
_ENDINGS = (
    "anleihe bahn fest ausstellung verein spiele woche schau lotterie konzert ball messe hilfe tage haus"
)


def _write_catalogue(file: Path, paths: list[str]) -> None:
    """Titles of six words: compounds, 50,000 rare words, and "Wien" in a third of them."""
    chance = random.Random(0)
    compounds = [stem + ending for stem in _STEMS.split() for ending in _ENDINGS.split()]
    rare = ["".join(chance.choices("aeioubdfgklmnprstöü", k=chance.randint(4, 11))) for _ in range(50_000)]
    with file.open("w", newline="", encoding="cp1252") as output:
        writer = csv.writer(output, delimiter=";")
        writer.writerow(["Dateiname", "Titel", "Künstler", "Datum", "Signatur", "Druckerei", "Notiz"])
        for number, path in enumerate(paths):
            title = [
                chance.choice(compounds),
                *chance.choices(rare, k=4),
                chance.choice(("Wien", "Graz", "Linz")),
            ]
            date = chance.choice(("{}", "[um {}]", "03.05.{}", "o. J.")).format(chance.randint(1880, 2020))
            creator, printer = (" ".join(chance.choices(rare[:size], k=2)).title() for size in (140, 20))
            writer.writerow(
                [
                    path,
                    " ".join(title),
                    creator,
                    date,
                    f"P-{number:07}",
                    printer,
                    " ".join(chance.choices(rare, k=8)),
                ]
            )


def measure(store: Path, scratch: Path) -> dict[str, Any]:
    work, results = Path(tempfile.mkdtemp(dir=scratch)), {}
    with StoreWriter.open(store) as writer:
        _write_catalogue(
            work / "catalogue.csv",
            [file.path.decode() for file in writer.files(writer.state.sources).values()],
        )
    for folder, first in (("one", 5000), ("hundred", 5001)):
        (work / folder).mkdir()
        for number in range(first, 5001 if folder == "one" else 5101):
            draw_poster(number).image.save(work / folder / f"{work.name}-{number}.jpg", comment=work.name)
    photo = inputs.data("photos/queries/002-canon.jpg")
    commands: dict[str, list[object]] = {
        "index: add 1": ["index", work / "one"],
        "index: add 100": ["index", work / "hundred"],
        "index --metadata": [
            "index",
            work / "one",
            "--metadata",
            work / "catalogue.csv",
            "--facet",
            "Druckerei",
        ],
        "map": ["map", "--again"],
        "status": ["status"],
        "search IMAGE": ["search", photo],
        "search -q": ["search", "-q", "anleihe"],
        "verify": ["verify", "--no-repair"],
    }
    for name, arguments in commands.items():
        done = execute(*LITFASS, *arguments, "--store", store)
        results[name] = f"{done.seconds:.1f} s, {done.peak_mb} MB"

    ids = [item.id for item in litfass.Collection(store).sample(15)]
    gets = [
        "/", "/items/ID", "/items/ID/thumbnail.jpg", "/search", "/search?ask=anleihe", "/search?item=ID", "/map",
        "/map/0/0/0.json", "/duplicates", "/search.csv?q=anleihe&top=1000", "/healthz", "/api/items/ID",
        "/api/search?q=anleihe&facets=1", "/api/search?q=wien&facets=1", "/api/search?colour=c8372d:60&colour=1b1b1b:40",
        *(f"/api/search?item=ID&identify=0{more}" for more in ("", "&year_from=1914&year_to=1918", "&offset=5000", "&rerank=1", "&centre=1")),
        "/api/search?item=ID",
    ]  # fmt: skip
    with serving_litfass(store) as server:
        results["serve: ready"] = f"{server.ready_seconds} s"
        for path in gets:
            results[f"GET {path}"] = (
                f"{median_ms(server.client.request, [path.replace('ID', one) for one in ids]):.1f} ms"
            )
        for path in ("/api/search?identify=0", "/api/search", "/search"):
            results[f"POST {path}"] = (
                f"{median_ms(partial(server.client.request, path), [photo.read_bytes()] * 15):.1f} ms"
            )
        results["serve: private memory"] = f"{private_mb(server.pid)} MB"
        results["map page: frame"] = map_frames.measure(server.port)
    return results


def run(scratch: Path) -> dict[str, Any]:
    litfass.index(inputs.write_jpegs(scratch / "posters", 1000, inputs.SMALL_POSTER), store=scratch / "store")
    return measure(scratch / "store", scratch)
