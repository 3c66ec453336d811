"""`litfass status`."""

import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import click

from litfass.cli.common import json_option, print_json, print_table, store_option

if TYPE_CHECKING:
    from litfass.search.status import Status
    from litfass.store.unfinished import Unfinished

_HOW_TO_ADD = {
    "identify": ("Identification", "litfass index --identify"),
    "text": ("Search by description", "litfass index --siglip2"),
    "colour": ("Search by colour", "litfass index --descriptor palette"),
    "lettering": ("Lettering", "litfass index --ocr"),
    "duplicates": ("Duplicates", "litfass index --duplicates"),
    "map": ("Map", "litfass index --map"),
}


@click.command()
@store_option
@click.option("--restricted", is_flag=True, help="List each picture that isn't public, and why.")
@json_option
def status(store: Path | None, restricted: bool, as_json: bool) -> None:
    """Show what a store holds, and how its last run ended."""
    from litfass.search import Collection
    from litfass.search.reasons import list_restricted
    from litfass.search.status import read_status

    collection = Collection(store)
    held = collection.read(read_status)
    listed = collection.store.read(list_restricted) if restricted else []
    if as_json:
        print_json(held.to_json() | ({"restricted": [vars(one) for one in listed]} if restricted else {}))
    elif listed:
        print_table(
            ("Id", "Level", "Path", "Why"),
            [(one.id, one.level, one.path, "; ".join(one.why)) for one in listed],
        )
    elif restricted:
        click.echo("Nothing is restricted.")
    else:
        print_table(("Store", held.store), [*_holdings(held), *_access(held), *_health(held)])


def _holdings(held: "Status") -> Iterator[tuple[str, str]]:
    yield (
        "Items",
        f"{held.items:,}"
        + ("" if held.items == held.pictures else f" public objects; {held.pictures:,} pictures in all"),
    )
    yield from (("Source", source) for source in held.sources)
    yield from (("Table", table) for table in held.tables)
    for number, (name, descriptor) in enumerate(held.descriptors.items()):
        label = "Descriptor" if number else "Default descriptor"
        yield label, f"{name} ({descriptor.length} values, {descriptor.distance})"
    for key, (what, command) in _HOW_TO_ADD.items():
        yield what, "yes" if getattr(held.offers, key) else f"no: `{command}` adds it"


def _access(held: "Status") -> Iterator[tuple[str, str]]:
    from litfass.catalogue.fields import ALWAYS_PUBLIC

    publication = held.publication
    if held.columns:
        public = [column for column in held.columns if column in (*ALWAYS_PUBLIC, *publication.public)]
        yield "Public columns", ", ".join(public)
        yield "Private columns", ", ".join(column for column in held.columns if column not in public)
    yield from (("Rule", f"--withhold {column}={value}") for column, value in publication.withhold)
    yield from (("Rule", f"--access {column}={value}:{level}") for column, value, level in publication.access)
    yield from (("Rule", f"--publish-only {column}={value}") for column, value in publication.publish_only)
    if publication.group:
        yield "Rule", f"--group {publication.group}"
    if levels := [
        f"{count:,} {level}" for level, count in held.levels.items() if count and level != "public"
    ]:
        yield "Restricted", f"{', '.join(levels)}: `litfass status --restricted` says why"


def _outlook(stage: "Unfinished") -> str:
    if stage.seconds_left is not None:
        return f"{timedelta(seconds=stage.seconds_left)} left"
    return stage.problem or (
        "in hand" if stage.is_in_hand else "waiting for a full run, which `litfass index --full` starts"
    )


def _health(held: "Status") -> Iterator[tuple[str, str]]:
    for one in held.stages:
        yield "Unfinished", f"{one.stage}, {one.done:,} of {one.total:,}: {_outlook(one)}"
    stages = [one.stage for one in held.stages] + held.stages_off
    yield from (
        ("Unfinished", f"{name}: `litfass index` resumes it")
        for name in held.unfinished
        if name not in stages
    )
    if held.stages_off:
        yield "Switched off", ", ".join(held.stages_off)
    if held.retired_rows:
        yield "Retired rows", f"{held.retired_rows:,}: `litfass compact` reclaims their space"
    if held.damage:
        yield "Damage", held.damage
    if run := held.last_run:
        started = time.strftime("%Y-%m-%d %H:%M", time.localtime(run.started))
        yield "Last run", f"{started}, {run.result}" + (f": {run.message}" if run.message else "")
