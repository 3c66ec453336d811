"""The results page's panel of filters and options."""

from collections.abc import Mapping
from dataclasses import dataclass

from flask_babel import gettext

from litfass.search import Answer, Colour, Query
from litfass.search.answer import Facets, ValueCount, YearCount
from litfass.search.query import MAX_COLOURS
from litfass.web.context import View
from litfass.web.refining import OFFERED_COLOUR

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
    value: str = "1"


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
class FacetList:
    buttons: list[FacetButton]
    distinct: int
    sought: str | None  # What its search box holds. None: all values are listed, so it needs none.


@dataclass
class ResearchOptions:
    methods: list[Option]
    centrings: list[Option]
    rerank: Checkbox | None
    is_in_use: bool


@dataclass
class FilterPanel:
    """A control that doesn't apply to the search has no options."""

    aspects: list[Option]
    research: ResearchOptions | None
    orders: list[Option]
    top: int
    checkboxes: list[Checkbox]
    offered_colour: Colour | None  # None if no further one can be added.
    year_from: int | None
    year_to: int | None
    year_bars: list[YearBar]
    facets: dict[str, FacetList]  # By column.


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
        checkboxes.append(Checkbox("fold", gettext("List each copy"), query.fold is False, "0"))

    years = answer.facets.years if answer.facets else []
    aspects = _aspects(view.descriptors(), query.descriptor) if has_subjects else []
    return FilterPanel(
        aspects=aspects if len(aspects) > 1 else [],
        research=_research(view, query, is_plain=bool(aspects), can_average=can_average)
        if has_subjects
        else None,
        orders=[] if is_ranked else _orders(query),
        top=query.top,
        checkboxes=checkboxes,
        offered_colour=OFFERED_COLOUR if capabilities.colour and len(query.colour) < MAX_COLOURS else None,
        year_from=query.year_from,
        year_to=query.year_to,
        year_bars=_year_bars(query, years),
        facets=_facet_lists(query, answer.facets) if answer.facets else {},
    )


def _aspects(descriptors: Mapping[str, str], chosen: str) -> list[Option]:
    """The visitor's choice: one descriptor for each aspect. It is empty if a researcher has chosen another."""
    labels = {
        "content": gettext("Subject"),
        "colour": gettext("Colour"),
        "texture": gettext("Texture"),
        "shape": gettext("Shape"),
    }
    best: dict[str, str] = {}
    for name, aspect in descriptors.items():
        best.setdefault(aspect, name if best else "")  # The default needs no name.
    options = [Option(name, labels[aspect], name == chosen) for aspect, name in best.items()]
    return options if chosen in best.values() else []


def _research(view: View, query: Query, *, is_plain: bool, can_average: bool) -> ResearchOptions:
    chosen = "" if is_plain else query.descriptor
    automatic = gettext("Automatic")
    names = dict.fromkeys(["", *view.descriptors(), chosen])
    centrings = [("", automatic, None), ("1", gettext("On"), True), ("0", gettext("Off"), False)]
    return ResearchOptions(
        methods=[Option(name, name or automatic, name == chosen) for name in names],
        centrings=[
            Option(value, label, state is query.centre) for value, label, state in centrings if can_average
        ],
        rerank=Checkbox("rerank", gettext("Query expansion"), query.rerank) if can_average else None,
        is_in_use=bool(chosen or query.centre is not None or query.rerank),
    )


def _orders(query: Query) -> list[Option]:
    if query.ask or query.q or query.text:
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


def _facet_lists(query: Query, facets: Facets) -> dict[str, FacetList]:
    sought = {find.column: find.value for find in query.find}
    lists = {}
    for column, counts in facets.columns.items():
        distinct = facets.distinct[column]
        text = sought.get(column, "" if distinct > len(counts) else None)
        lists[column] = FacetList(_facet_buttons(query, column, counts), distinct, text)
    return lists


def _facet_buttons(query: Query, column: str, counts: list[ValueCount]) -> list[FacetButton]:
    chosen = query.facet_filters().get(column, [])
    # These two columns are fields of the query themselves.
    prefix = f"{column}=" if column in ("creator", "folder") else f"facet={column}="
    buttons = []
    for entry in counts:
        label = entry.value.rpartition("/")[2] if column == "folder" else entry.value
        buttons.append(FacetButton(label, entry.count, entry.value in chosen, prefix + entry.value))
    return buttons
