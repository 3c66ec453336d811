"""The results page."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from urllib.parse import urlencode

import cv2
import numpy as np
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
from litfass.web.page_models.names import object_names
from litfass.web.page_models.subjects import Figure, Subject, data_url, figure_of, subjects_of
from litfass.web.page_models.tiles import Tile, result_tiles
from litfass.web.search_state import SearchState, write_detections
from litfass.web.uploads import TOKEN_FIELD

_MOST_HIGHLIGHTS = 200
_FURTHER_UPLOAD_SIDE = 256


@dataclass
class DetectionChoice:
    label: str
    region: Region
    is_chosen: bool

    @property
    def area(self) -> float:
        return cv2.contourArea(np.array(self.region.corners, np.float32))


@dataclass
class SubjectPanel:
    """The first picture of the search, with its regions and objects, and the further uploads."""

    key: str
    label: str
    figure: Figure
    regions: list[Region]
    can_detect: bool
    detections: list[DetectionChoice]
    detections_json: str | None
    detected_nothing: bool
    further_uploads: list[str]  # The `src` of each.


@dataclass
class SearchPage:
    title: str
    address: str
    notes: tuple[str, ...]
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
    total: int  # Of tiles, on this page and all others.
    folded: int  # The copies that have no tile of their own.
    tiles: list[Tile]
    more_button: str | None  # Its name.
    export_count: int
    download_urls: dict[str, str]  # By kind.
    map_url: str | None
    staff_url: str | None  # The same objects on the staff side, where their level can be changed.


def build_search_page(view: View, state: SearchState, answer: Answer, *, can_average: bool) -> SearchPage:
    """Build the results page. `can_average` says whether the descriptor's vectors can be centred and averaged."""
    query = state.query
    capabilities = view.capabilities
    subjects = subjects_of(view, query, state.examples)
    is_ranked = bool(answer.results) and answer.results[0].distance is not None
    detected = {detection.region for detection in state.detections or ()}
    drawn = [region for region in query.region if region not in detected]
    highlights = ",".join(result.id for result in answer.results[:_MOST_HIGHLIGHTS])
    is_described = bool(query.text or (query.ask and capabilities.text)) and not (subjects or query.loose)
    can_sort = is_described and not query.colour
    chips = build_chips(view, state, subjects)
    total = answer.total - answer.folded
    # A ranking has no natural end, so its download stops where the page does.
    export_count = max(0, min(total - query.offset, query.top if is_ranked else MAX_TOP))
    download = replace(state, query=query.replace(fold=query.fold is not False), detects=False).parameters(
        export=export_count
    )
    return SearchPage(
        title=", ".join(filter(None, [query.ask, *(chip.label for chip in chips)])) or gettext("Browse"),
        address=link("results.page") + state.parameters(),
        notes=state.notes,
        ask=query.ask,
        searches_descriptions=capabilities.text,
        chips=chips,
        hidden_fields=_hidden_fields(state, drawn),
        subject=_subject_panel(state, subjects, drawn) if subjects else None,
        has_uploads=bool(state.examples),
        filters=build_filter_panel(
            view,
            query,
            answer,
            has_subjects=bool(subjects),
            is_ranked=is_ranked and not can_sort,
            can_average=can_average,
        ),
        verdict=build_verdict(view, query, subjects, answer) if answer.verdicts else None,
        follows=view.item(answer.follows[0]).title if answer.follows and len(subjects) == 1 else "",
        word_hits=answer.word_hits if query.ask or not subjects else None,
        is_described=is_described,
        guess_heading=gettext("Items that may show this") if is_described else gettext("Closest items"),
        is_ranked=is_ranked,
        is_unfolded=bool(query.object),
        total=total,
        folded=answer.folded,
        tiles=result_tiles(
            answer.results, with_reasons=bool(query.ask or query.q), parts_guesses=bool(query.ask)
        ),
        more_button=("more" if query.top < MAX_TOP else "next") if answer.more else None,
        export_count=export_count,
        download_urls={kind: link("downloads.results", kind=kind) + download for kind in ("csv", "json")},
        map_url=link("map.page", highlight=highlights) if capabilities.map else None,
        staff_url=_staff_url(query, answer, is_ranked or is_described) if view.audience == "staff" else None,
    )


def _staff_url(query: Query, answer: Answer, is_ranked: bool) -> str:
    """A ranking has no end, so it means the results that are shown."""
    fields = [("id", result.id) for result in answer.results[:_MOST_HIGHLIGHTS]]
    if not is_ranked:
        fields = [(name, value) for name, value in to_fields(query) if name in FILTER_FIELDS]
    return f"{link('staff.objects.listed')}?{urlencode(fields)}"


def _hidden_fields(state: SearchState, drawn: list[Region]) -> list[tuple[str, str]]:
    fields = [(TOKEN_FIELD, to_token(example)) for example in state.examples]
    fields += [("region", str(region)) for region in drawn]  # A detected region has a checkbox instead.
    return fields


def _subject_panel(state: SearchState, subjects: Mapping[str, Subject], drawn: list[Region]) -> SubjectPanel:
    key, subject = next(iter(subjects.items()))
    detections = state.detections or []
    return SubjectPanel(
        key=key,
        label=subject.title if isinstance(subject, Item) else gettext("Your picture"),
        figure=figure_of(subject),
        regions=[region for region in drawn if region.subject in (key, "")],
        can_detect=site().settings.segmenter != "none" and not state.detects,
        detections=[
            DetectionChoice(name, detection.region, detection.region in state.query.region)
            for detection, name in zip(
                detections, object_names([one.label for one in detections]), strict=True
            )
        ],
        detections_json=None if state.detections is None else write_detections(detections),
        detected_nothing=state.detections == [],
        further_uploads=[
            data_url(fit(example.picture.pixels, _FURTHER_UPLOAD_SIDE)) for example in state.examples[1:]
        ],
    )
