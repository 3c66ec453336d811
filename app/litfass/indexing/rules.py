"""From the options to the policy. A rule that never applies would publish, so each must name something."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from litfass.catalogue.fields import ALWAYS_PUBLIC, Fields, comparable
from litfass.catalogue.levels import Level
from litfass.catalogue.names import NO_GROUPING
from litfass.catalogue.policy import Policy, Rule, spellings
from litfass.errors import OptionError
from litfass.indexing.options import IndexOptions
from litfass.sources.columns import column_key, field_of

T = TypeVar("T")

_LATER = "If it is only expected later, add --allow-unmatched"


@dataclass
class Columns:
    """What the tables and harvests have, the run's own included."""

    headers: list[tuple[str, str]]  # Each key, with a header that it was read from.
    rows: Callable[[], Iterator[Fields]]
    allow_unmatched: bool = False

    def keys_named(self, name: str) -> list[str]:
        """The keys that a column's name means: its own, those read from such a header, or its field's."""
        typed = column_key(name)
        known = [(key, header) for key, header in self.headers if key != "file"]
        exact = [
            key for key, header in known if typed in (key, column_key(header)) or comparable(name) == key
        ]
        return list(dict.fromkeys(exact or [key for key, _ in known if key == field_of(name)]))

    def require(self, name: str) -> list[str]:
        if keys := self.keys_named(name):
            return keys
        if self.allow_unmatched:
            return [field_of(name)]
        real = [column_key(header) or key for key, header in self.headers if key != "file"]
        raise OptionError.unknown("column", name, real, _LATER)

    def require_value(self, name: str, keys: list[str], value: str) -> None:
        if self.allow_unmatched or not value:
            return
        seen: set[str] = set()
        for fields in self.rows():
            for key in keys:
                seen |= spellings(fields.get(key, ""))
            if value in seen:
                return
        raise OptionError.unknown(f"row whose {name} is", value, sorted(seen - {""})[:2000], _LATER)


@dataclass
class RuleChanges:
    policy: Policy
    withheld_ids: list[str] = field(default_factory=list)
    released_ids: list[str] = field(default_factory=list)


def chosen_group(old: Policy, options: IndexOptions) -> str:
    if options.group is None:
        return old.group
    return {"auto": "", "": NO_GROUPING, "off": NO_GROUPING}.get(options.group, options.group)


def plan_rules(
    old: Policy, options: IndexOptions, columns: Columns, is_item: Callable[[str], bool]
) -> RuleChanges:
    changes = RuleChanges(old)

    def means_item(name: str, value: str) -> bool:
        """`id=` names an item, unless a table has a column of that name and no item has that id."""
        return name.lower() == "id" and (is_item(value) or not columns.keys_named(name))

    rules = list(old.rules)
    clearances = list(old.clearances)
    for name, value in map(_split, options.release):
        if means_item(name, value):
            changes.released_ids.append(value)
        else:
            removed = _named_rules([*rules, *clearances], name, value, columns)
            rules = [rule for rule in rules if rule not in removed]
            clearances = [rule for rule in clearances if rule not in removed]
    for text, level in [
        *((text, Level.STAFF) for text in options.withhold),
        *map(_with_level, options.access),
    ]:
        name, value = _split(text)
        if not means_item(name, value):
            rules = _with_rule(rules, name, value, level, columns)
        elif level == Level.STAFF:
            changes.withheld_ids.append(value)
        else:
            raise OptionError(
                f"--access is for columns. For one item, use `litfass withhold {value} --level {level.label}`"
            )
    for name, value in map(_split, options.publish_only):
        if not value:
            raise OptionError(f"--publish-only needs the value of {name} that clears a picture")
        clearances = _with_rule(clearances, name, value, Level.PUBLIC, columns)

    public, facets = _shown_columns(old, options, columns)
    changes.policy = Policy(public, facets, tuple(rules), tuple(clearances), chosen_group(old, options))
    return changes


def _split(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise OptionError(f"write the rule {text!r} as COLUMN=VALUE or id=ID")
    return name.strip(), comparable(value)


def _with_level(text: str) -> tuple[str, Level]:
    rule, colon, level = text.rpartition(":")
    if not colon or "=" not in rule:
        raise OptionError(f"write the rule {text!r} as COLUMN=VALUE:LEVEL")
    return rule, Level.parse(level)


def _with_rule(rules: list[Rule], name: str, value: str, level: Level, columns: Columns) -> list[Rule]:
    """A rule that the store has is accepted as it is, so that a nightly command can repeat it."""
    known = [
        rule.column
        for rule in rules
        if rule.value == value and rule.column in (comparable(name), field_of(name))
    ]
    keys = columns.keys_named(name) or known or columns.require(name)
    if not any(rule.value == value and rule.column in keys for rule in rules):
        columns.require_value(name, keys, value)
    levels = {rule[:2]: rule.level for rule in rules} | {(key, value): level for key in keys}
    return [Rule(*named, level) for named, level in levels.items()]


def _named_rules(rules: Sequence[Rule], name: str, value: str, columns: Columns) -> list[Rule]:
    keys = {comparable(name), field_of(name), *columns.keys_named(name)}
    values = {value, *(value.removesuffix(f":{level.label}") for level in Level)}
    if named := [rule for rule in rules if rule.column in keys and rule.value in values]:
        return named
    advice = "For an item or a shelf mark, use `litfass release`"
    raise OptionError.unknown("rule", f"{name}={value}", map(str, rules), advice)


def _shown_columns(
    old: Policy, options: IndexOptions, columns: Columns
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    def keys_of(names: Iterable[str]) -> list[str]:
        shown = (*old.public, *old.facets)
        return [
            key
            for name in names
            for key in ([column_key(name)] if column_key(name) in shown else columns.require(name))
        ]

    hidden = keys_of(options.private)
    if fixed := set(hidden) & set(ALWAYS_PUBLIC):
        raise OptionError(f"{min(fixed)} is always public: map another column to it with --column")

    def changed(keys: tuple[str, ...], added: Iterable[str]) -> tuple[str, ...]:
        return tuple(key for key in dict.fromkeys([*keys, *keys_of(added)]) if key not in hidden)

    return changed(old.public, [*options.public, *options.facets]), changed(old.facets, options.facets)
