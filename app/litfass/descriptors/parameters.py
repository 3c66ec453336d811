"""Checks on a descriptor's parameters. `what` names the parameter in the error."""

from collections.abc import Sequence

from litfass.errors import DescriptorError


def one_of(value: str, choices: Sequence[str], what: str) -> str:
    if value not in choices:
        raise DescriptorError(f"{what} must be one of {', '.join(choices)}, not {value!r}")
    return value


def at_most(value: float, limit: int, what: str) -> None:
    if value > limit:
        raise DescriptorError(f"{what} can be at most {limit}, not {value:g}")
