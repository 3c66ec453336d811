"""The nearest real name to a mistyped one."""

import difflib
from collections.abc import Iterable


def did_you_mean(typed: str, names: Iterable[str]) -> str:
    """The end of an error message that offers the nearest of the names, or "" if there are none."""
    by_lower_case = {name.lower(): name for name in names if name}
    nearest = difflib.get_close_matches(typed.lower(), by_lower_case, n=1, cutoff=0)
    return f"; the nearest is {by_lower_case[nearest[0]]!r}" if nearest else ""
