"""A run that was to import a table or to set a rule fails. The next run must not publish what those restrict.

What is awaited is kept with the last run, one a line: a table's absolute path, or `rule COLUMN=VALUE`.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from litfass.catalogue.fields import comparable
from litfass.catalogue.levels import Level
from litfass.errors import SourceError
from litfass.indexing.options import IndexOptions, is_same_location
from litfass.indexing.rules import Columns
from litfass.sources.columns import field_of
from litfass.sources.table import read_table
from litfass.store.runs import Run, last_run
from litfass.store.writer import StoreWriter

_RULE = "rule "
_MISTYPED = 0.7  # How alike two words must be for one to be the other's correction.


def awaited_tables(awaited: str) -> list[str]:
    return [line for line in awaited.splitlines() if not line.startswith(_RULE)]


def _awaited_rules(awaited: str) -> list[str]:
    return [line.removeprefix(_RULE) for line in awaited.splitlines() if line.startswith(_RULE)]


def is_awaited_rule(awaited: str, text: str) -> bool:
    return _parsed(text) in map(_parsed, _awaited_rules(awaited))


def awaited_after_failure(writer: StoreWriter, options: IndexOptions) -> str:
    """What was awaited before, with the failed run's table and its new rules."""
    previous = last_run(writer.path)
    lines = previous.awaited_table.splitlines() if previous else []
    if _may_restrict_unseen(writer, options):
        lines.append(options.table)
    lines += [_RULE + " ".join(rule.split()) for rule in _new_rules(writer, options)]
    return "\n".join(dict.fromkeys(lines))


def _may_restrict_unseen(writer: StoreWriter, options: IndexOptions) -> bool:
    """Whether the run's table may restrict in a way that the next run wouldn't see by itself."""
    is_known = any(is_same_location(origin.location, options.table) for origin in writer.origins())
    if not options.table or (is_known and not options.columns):
        return False
    try:
        headers = read_table(Path(options.table), options.columns, options.encoding).headers
    except SourceError:  # Also if its name is mistyped.
        return True
    has_rules = bool(options.withhold or options.access or options.publish_only)
    return has_rules or any(map(writer.state.configuration.policy.decides_access, headers))


def _rules_of(options: IndexOptions) -> Iterator[tuple[str, Level]]:
    """Each as COLUMN=VALUE, with its level. Nothing here may raise: the rules can be malformed."""
    yield from ((text, Level.STAFF) for text in options.withhold)
    yield from ((text, Level.PUBLIC) for text in options.publish_only)
    levels = {level.label: level for level in Level}
    for text in options.access:
        rule, _, label = text.rpartition(":")
        if level := levels.get(label, Level.STAFF):
            yield rule or text, level


def _parsed(rule: str) -> tuple[str, str]:
    name, _, value = rule.partition("=")
    return field_of(name.strip()), comparable(value)


def _new_rules(writer: StoreWriter, options: IndexOptions) -> Iterator[str]:
    policy = writer.state.configuration.policy
    columns = Columns(
        [pair for origin in writer.origins() for pair in origin.headers.items()], lambda: iter(())
    )
    for text, level in _rules_of(options):
        field, value = _parsed(text)
        keys = columns.keys_named(text.partition("=")[0])
        is_in_force = any(
            rule.column in (field, *keys) and rule.value == value and rule.level >= level
            for rule in (policy.rules if level else policy.clearances)
        )
        is_about_an_item = field == "id" and not keys  # Then it says nothing about new files.
        if not (is_in_force or is_about_an_item):
            yield text


def still_awaited(run: Run, options: IndexOptions) -> list[str]:
    """Strike off what this run settles, and return the questions about the rest."""
    tables = [table for table in awaited_tables(run.awaited_table) if not _settles_table(options, table)]
    rules = [rule for rule in _awaited_rules(run.awaited_table) if not _settles_rule(options, rule)]
    run.awaited_table = "\n".join([*tables, *(_RULE + rule for rule in rules)])
    return [
        f"A run that was to import {table} failed, and that table may restrict pictures, so no new file "
        "was added. Import it with --metadata, or use --forget-table."
        for table in tables
    ] + [
        f"A run that was to set the rule {rule} failed, so the rule is not in force and no new file was added. "
        f"Give it again, or drop it with --release {rule!r}."
        for rule in rules
    ]


def _settles_table(options: IndexOptions, table: str) -> bool:
    """Another table can only stand for one that doesn't exist, whose name was mistyped."""
    if options.metadata and (is_same_location(table, options.metadata) or not Path(table).is_file()):
        return True
    return any(is_same_location(table, forgotten) for forgotten in options.forget_tables)


def _settles_rule(options: IndexOptions, rule: str) -> bool:
    """By the rule itself, by one that corrects its column or its value, or by its release."""
    field, value = _parsed(rule)
    return (field, value) in map(_parsed, options.release) or any(
        _are_alike(rule.partition("=")[0], text.partition("=")[0]) and _are_alike(value, _parsed(text)[1])
        for text, _ in _rules_of(options)
    )


def _are_alike(one: str, other: str) -> bool:
    likeness = SequenceMatcher(None, comparable(one), comparable(other)).ratio()
    return likeness >= _MISTYPED or field_of(one) == field_of(other)
