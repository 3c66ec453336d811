"""Print what a run or a decision did."""

from typing import TYPE_CHECKING

import click

from litfass.cli.common import plain, print_json

if TYPE_CHECKING:
    from litfass.indexing.report import AccessReport, IndexReport, TableReport

_SHOWN_PROBLEMS = 50
_SHOWN_PUBLISHED = 10
_SHOWN_CHANGES = 50


def print_index_report(report: "IndexReport", *, as_json: bool) -> None:
    if as_json:
        print_json(report.to_json())
    else:
        _print_problems(report)
        click.echo(report.summary())
        for table in report.tables:
            _print_table_report(table)
        print_level_changes(report, would=report.dry_run)
    for refusal in report.refused:
        click.secho(plain(refusal), fg="yellow", err=True)


def _print_problems(report: "IndexReport") -> None:
    for failure in report.failed:
        click.echo(plain(f"Skipped {failure.path or '.'}: {failure.reason}"), err=True)
    for problem in report.rows_skipped[:_SHOWN_PROBLEMS]:
        click.echo(plain(f"Skipped line {problem.line} of {problem.table}: {problem.reason}"), err=True)
    if len(report.rows_skipped) > _SHOWN_PROBLEMS:
        click.echo(
            f"{len(report.rows_skipped):,} rows were skipped in all. --json lists every one.", err=True
        )


def _print_table_report(table: "TableReport") -> None:
    public = ", ".join(f"{header} as {key}" for key, header in table.public.items()) or "no column"
    click.echo(plain(f"{table.table} ({table.encoding or 'workbook'}). Public: {public}."))
    click.echo(plain(f"  The pictures are named by: {table.named_by}."))
    if table.restricting:
        click.echo(plain(f"  Access is decided by: {', '.join(table.restricting)}."))
    if table.dates_not_understood:
        click.echo(f"  Dates that give no year: {table.dates_not_understood:,}.")


def print_level_changes(report: "AccessReport", *, would: bool = False) -> None:
    groups = [
        (
            "Would publish" if would else "Published",
            report.published,
            _SHOWN_CHANGES if would else _SHOWN_PUBLISHED,
        ),
        ("Would release" if would else "Released", report.released, _SHOWN_CHANGES),
        ("Would restrict" if would else "Restricted", report.restricted, _SHOWN_CHANGES),
    ]
    for heading, changes, most in groups:
        if changes:
            click.echo(f"{heading}: {len(changes):,}")
            for change in changes[:most]:
                level = "" if change.level == "public" else f"  ({change.level})"
                click.echo(plain(f"  {change.id}  {change.path}{level}"))
            if len(changes) > most:
                click.echo(f"  and {len(changes) - most:,} more. --json lists every one.")
