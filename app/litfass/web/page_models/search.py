"""The results page."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from flask_babel import gettext

from litfass.images import fit
from litfass.search import Answer, Query, Region
from litfass.search.item import Item
from litfass.search.query import MAX_TOP
from litfass.web.context import View, site
from litfass.web.examples import to_token
from litfass.web.forms import FILTER_FIELDS, to_fields
from litfass.web.links import link
from litfass.web.page_models.chips import Chip, build_chips
from litfass.web.page_models.filters import FilterPanel, build_filter_panel
from litfass.web.page_models.matches import Verdict, build_verdict
from litfass.web.page_models.subjects import Figure, Subject, data_url, figure_of, subjects_of
from litfass.web.page_models.tiles import Tile, result_tiles
from litfass.web.refining import SearchState, write_detections
from litfass.web.uploads import TOKEN_FIELD

# The form has a control for each of these. All other fields travel hidden.
_CONTROLS = (
    "ask",
    "top",
    "descriptor",
    "fold",
    "centre",
    "rerank",
    "sort",
    "year_from",
    "year_to",
    "region",
    "find",
)
_MOST_HIGHLIGHTS = 200
_FURTHER_UPLOAD_SIDE = 256


@dataclass
class DetectionChoice:
    label: str
    region: Region
    is_chosen: bool


@dataclass
class SubjectPanel:
    """The first picture of the search, with its regions and objects, and the further uploads."""

    key: str
    label: str
    figure: Figure
    regions: list[Region]
    can_detect: bool
    detections: list[DetectionChoice]
    detections_json: str
    detected_nothing: bool
    further_uploads: list[str]  # The `src` of each.


@dataclass
class SearchPage:
    ask: str
    searches_descriptions: bool
    chips: list[Chip]
    hidden_fields: list[tuple[str, str]]
    subject: SubjectPanel | None
    has_uploads: bool
    filters: FilterPanel
    verdict: Verdict | None
    follows: str  # The title of the held poster that the results are like.
    word_hits: int | None
    is_described: bool  # Only what seems to fit the description is shown.
    guess_heading: str
    is_ranked: bool  # By distance.
    is_unfolded: bool  # It lists one object's pictures.
    total: int
    tiles: list[Tile]
    has_more: bool
    export_count: int
    map_url: str | None
    staff_url: str | None  # The same objects on the staff side, where their level can be changed.


def build_search_page(view: View, state: SearchState, answer: Answer, *, can_average: bool) -> SearchPage:
    """Build the results page. `can_average` says whether the descriptor's vectors can be centred and averaged."""
    query = state.query
    capabilities = view.capabilities
    subjects = subjects_of(view, query, state.examples)
    is_ranked = bool(answer.results) and answer.results[0].distance is not None
    detected = {detection.region for detection in state.detections}
    drawn = [region for region in query.region if region not in detected]
    highlights = ",".join(result.id for result in answer.results[:_MOST_HIGHLIGHTS])
    is_described = bool(query.text or (query.ask and capabilities.text)) and not (subjects or query.loose)
    return SearchPage(
        ask=query.ask,
        searches_descriptions=capabilities.text,
        chips=build_chips(view, query, subjects),
        hidden_fields=_hidden_fields(state, drawn),
        subject=_subject_panel(state, subjects, drawn, answer) if subjects else None,
        has_uploads=bool(state.examples),
        filters=build_filter_panel(
            view, query, answer, has_subjects=bool(subjects), is_ranked=is_ranked, can_average=can_average
        ),
        verdict=build_verdict(view, query, subjects, answer) if answer.verdicts else None,
        follows=view.item(answer.follows[0]).title if answer.follows and len(subjects) == 1 else "",
        word_hits=answer.word_hits if query.ask or not subjects else None,
        is_described=is_described,
        guess_heading=gettext("Posters that may show this") if is_described else gettext("Closest posters"),
        is_ranked=is_ranked,
        is_unfolded=bool(query.object),
        total=answer.total,
        tiles=result_tiles(
            answer.results, with_reasons=bool(query.ask or query.q), parts_guesses=bool(query.ask)
        ),
        has_more=answer.more,
        # A ranking has no natural end, so its download stops where the page does.
        export_count=min(answer.total, query.top if is_ranked else MAX_TOP),
        map_url=link("map.page", highlight=highlights) if capabilities.map else None,
        staff_url=_staff_url(query, answer, is_ranked) if view.audience == "staff" else None,
    )


def _staff_url(query: Query, answer: Answer, is_ranked: bool) -> str:
    """A ranking has no end, so it means the results that are shown."""
    fields = [("id", result.id) for result in answer.results[:_MOST_HIGHLIGHTS]]
    if not is_ranked:
        fields = [(name, value) for name, value in to_fields(query) if name in FILTER_FIELDS]
    return f"{link('staff.objects.listed')}?{urlencode(fields)}"


def _hidden_fields(state: SearchState, drawn: list[Region]) -> list[tuple[str, str]]:
    fields = [(TOKEN_FIELD, to_token(example)) for example in state.examples]
    fields += [(name, value) for name, value in to_fields(state.query) if name not in _CONTROLS]
    fields += [("region", str(region)) for region in drawn]  # A detected region has a checkbox instead.
    return fields


def _subject_panel(
    state: SearchState, subjects: Mapping[str, Subject], drawn: list[Region], answer: Answer
) -> SubjectPanel:
    key, subject = next(iter(subjects.items()))
    return SubjectPanel(
        key=key,
        label=subject.title if isinstance(subject, Item) else gettext("Your picture"),
        figure=figure_of(subject),
        regions=[region for region in drawn if region.subject in (key, "")],
        can_detect=site().settings.segmenter != "none" and not state.detections,
        detections=[
            DetectionChoice(detection.label, detection.region, detection.region in state.query.region)
            for detection in state.detections
        ],
        detections_json=write_detections(state.detections),
        detected_nothing=answer.objects == [],
        further_uploads=[
            data_url(fit(example.picture.pixels, _FURTHER_UPLOAD_SIDE)) for example in state.examples[1:]
        ],
    )
