"""The `litfass` command. Each command imports what it needs when it runs, so help is instant."""

import logging
from typing import Any

import click

from litfass.cli import access, collection, indexing, research, searching, serving, status, users
from litfass.cli.common import plain, print_json
from litfass.errors import LitfassError
from litfass.machine import tune_process
from litfass.progress import log


class _Litfass(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        tune_process()
        if not log.handlers:
            log.addHandler(logging.StreamHandler())
            log.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except LitfassError as error:
            if ctx.meta.get("json"):
                print_json({"error": {"code": error.code, "message": str(error)}})
            raise click.ClickException(plain(str(error))) from error


@click.group(cls=_Litfass, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="litfass")
def main() -> None:
    """Visual search for libraries, archives and museums."""


for _command in (
    indexing.index,
    status.status,
    access.withhold,
    access.release,
    access.decisions,
    users.user,
    collection.compact,
    collection.duplicates,
    collection.demo,
    searching.search,
    serving.serve,
    research.descriptors,
    research.evaluate,
    research.finetune,
    collection.map_,
    collection.verify,
):
    main.add_command(_command)
