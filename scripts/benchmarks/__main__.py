import importlib
import json
import tempfile
from pathlib import Path

import click

from litfass.machine import tune_process

NAMES = [
    "upload",
    "indexing",
    "startup",
    "memory",
    "ranking",
    "siglip",
    "crops",
    "ocr",
    "identify",
    "variants",
    "descriptors",
    "asking",
    "staff",
    "suggestions",
    "tiles",
    "load",
    "crashes",
    "everything",
    "scale",
]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
def main(names: tuple[str, ...], as_json: bool) -> None:
    """Run the named benchmarks, or all. Keep the machine otherwise idle."""
    tune_process()
    from benchmarks.inputs import MissingDataError

    results = {}
    for name in names or NAMES:
        with tempfile.TemporaryDirectory(prefix="litfass-benchmark-") as scratch:
            try:
                results[name] = importlib.import_module(f"benchmarks.{name}").run(Path(scratch))
            except MissingDataError as missing:
                results[name] = {"skipped": str(missing)}
        click.secho(name, bold=True, err=as_json)
        for key, value in results[name].items():
            shown = (
                ", ".join(f"{part} {figure}" for part, figure in value.items())
                if isinstance(value, dict)
                else value
            )
            click.echo(f"  {key}: {shown}", err=as_json)
    if as_json:
        click.echo(json.dumps(results[names[0]] if len(names) == 1 else results, indent=2))


main(prog_name="scripts/benchmark")
