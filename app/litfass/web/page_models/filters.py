"""The results page's panel of filters and options."""

from collections.abc import Mapping
from dataclasses import dataclass

from flask_babel import gettext

from litfass.search import Answer, Query
from litfass.search.answer import ValueCount, YearCount
from litfass.search.query import MAX_COLOURS
from litfass.web.context import View

_LOWEST_BAR = 3  # In percent, so that a single item shows beside thousands.


@dataclass
class Option:
    value: str
    label: str
    is_selected: bool


@dataclass
class Checkbox:
    name: str
    label: str
    is_checked: bool


@dataclass
class YearBar:
    years: YearCount
    height: int  # In percent.
    is_outside: bool  # Of the chosen years.


@dataclass
class FacetButton:
    label: str
    count: int
    is_chosen: bool
    value: str  # What it adds or removes, which `refining` reads.


@dataclass
class FilterPanel:
    """A control that doesn't apply to the search has no options."""

    descriptors: list[Option]
    orders: list[Option]
    top: int
    checkboxes: list[Checkbox]
    can_add_colour: bool
    year_from: int | None
    year_to: int | None
    year_bars: list[YearBar]
    facets: dict[str, list[FacetButton]]  # By column.


def build_filter_panel(
    view: View, query: Query, answer: Answer, *, has_subjects: bool, is_ranked: bool, can_average: bool
) -> FilterPanel:
    """Build the panel.

    Args:
        has_subjects: Whether the search has uploads or items.
        is_ranked: Whether the results are in the order of their distances.
        can_average: Whether the descriptor's vectors can be centred and averaged.
    """
    capabilities = view.capabilities
    checkboxes = []
    if capabilities.duplicates:
        checkboxes.append(Checkbox("fold", gettext("Show copies as one"), query.fold))
    if has_subjects and can_average:
        checkboxes.append(Checkbox("centre", gettext("Stress what is unusual"), query.centre))
        checkboxes.append(Checkbox("rerank", gettext("Follow the closest results"), query.rerank))
    years = answer.facets.years if answer.facets else []
    columns = answer.facets.columns if answer.facets else {}
    return FilterPanel(
        descriptors=_descriptors(view.descriptors(), answer.descriptor) if has_subjects else [],
        orders=[] if is_ranked else _orders(query),
        top=query.top,
        checkboxes=checkboxes,
        can_add_colour=capabilities.colour and len(query.colour) < MAX_COLOURS,
        year_from=query.year_from,
        year_to=query.year_to,
        year_bars=_year_bars(query, years),
        facets={column: _facet_buttons(query, column, counts) for column, counts in columns.items()},
    )


def _descriptors(aspects: Mapping[str, str], chosen: str) -> list[Option]:
    """Name each descriptor by its aspect, and by its own name too where several share one."""
    if len(aspects) < 2:
        return []
    labels = {
        "content": gettext("Content"),
        "colour": gettext("Colour"),
        "texture": gettext("Texture"),
        "shape": gettext("Shape"),
    }
    default = next(iter(aspects))
    is_blend = chosen not in aspects
    options = [Option(chosen, chosen, True)] if is_blend else []
    for aspect, label in labels.items():
        names = [name for name in aspects if aspects[name] == aspect]
        for name in names:
            value = "" if name == default else name
            options.append(Option(value, f"{label} ({name})" if len(names) > 1 else label, name == chosen))
    return options


def _orders(query: Query) -> list[Option]:
    if query.ask or query.q:
        labels = {"": gettext("Best first"), "date": gettext("Oldest first")}
    else:
        labels = {"": gettext("Oldest first")}
    labels |= {"-date": gettext("Newest first"), "added": gettext("Recently added")}
    return [Option(value, label, value == query.sort) for value, label in labels.items()]


def _year_bars(query: Query, counts: list[YearCount]) -> list[YearBar]:
    tallest = max((years.count for years in counts), default=0)
    bars = []
    for years in counts:
        height = round(_LOWEST_BAR + (100 - _LOWEST_BAR) * years.count / tallest) if years.count else 0
        is_before = query.year_from is not None and years.year_to < query.year_from
        is_after = query.year_to is not None and years.year_from > query.year_to
        bars.append(YearBar(years, height, is_before or is_after))
    return bars


def _facet_buttons(query: Query, column: str, counts: list[ValueCount]) -> list[FacetButton]:
    chosen = query.facet_filters().get(column, [])
    # These two columns are fields of the query themselves.
    prefix = f"{column}=" if column in ("creator", "folder") else f"facet={column}="
    buttons = []
    for entry in counts:
        label = entry.value.rpartition("/")[2] if column == "folder" else entry.value
        buttons.append(FacetButton(label, entry.count, entry.value in chosen, prefix + entry.value))
    return buttons
