"""What indexing has yet to do, in the visitor's language."""

from flask_babel import format_percent, gettext

from litfass.stages import CROP, DUPLICATES, MAP, OCR, PICTURES, SIGLIP
from litfass.store.unfinished import Unfinished


def stage_labels() -> dict[str, str]:
    return {
        PICTURES: gettext("adding items"),
        CROP: gettext("trimming scans"),
        DUPLICATES: gettext("finding copies"),
        MAP: gettext("the map"),
        SIGLIP: gettext("search by description"),
        OCR: gettext("reading the lettering"),
    }


def in_words(stages: list[Unfinished]) -> list[str]:
    labels = stage_labels()
    return [labels[one.stage] + (f" ({format_percent(one.share)})" if one.share else "") for one in stages]
