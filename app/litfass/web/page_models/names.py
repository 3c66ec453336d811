"""Words for the things that a machine names: detected objects, and colours."""

import colorsys
import json
from collections import Counter
from collections.abc import Sequence
from functools import cache

from flask_babel import get_locale, gettext

from litfass.web.language import TRANSLATIONS


@cache
def _object_words(language: str) -> dict[str, str]:
    """By COCO's English label."""
    return {} if language == "en" else json.loads((TRANSLATIONS / f"objects.{language}.json").read_bytes())


def object_names(labels: Sequence[str]) -> list[str]:
    """Translate the labels, and number those that occur more than once."""
    words = _object_words(str(get_locale()))
    totals = Counter(labels)
    seen: Counter[str] = Counter()
    names = []
    for label in labels:
        seen[label] += 1
        names.append(words.get(label, label) + (f" {seen[label]}" if totals[label] > 1 else ""))
    return names


def colour_name(rgb: str) -> str:
    """The everyday word for six hexadecimal digits."""
    hue, saturation, value = colorsys.rgb_to_hsv(*(channel / 255 for channel in bytes.fromhex(rgb)))
    if value < 0.18:
        return str(gettext("Black"))
    if saturation < 0.15:
        return str(gettext("White") if value > 0.85 else gettext("Grey"))
    # Each word with the degree at which it ends.
    wheel = [
        (15, gettext("Red")),
        (42, gettext("Orange") if value > 0.65 else gettext("Brown")),
        (70, gettext("Yellow")),
        (170, gettext("Green")),
        (255, gettext("Blue")),
        (335, gettext("Violet")),
        (361, gettext("Red")),
    ]
    return str(next(word for end, word in wheel if 360 * hue < end))
