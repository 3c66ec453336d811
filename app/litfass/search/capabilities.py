"""What a collection can do, beyond finding similar pictures."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Capabilities:
    """Each is true if the store holds what that feature needs."""

    identify: bool = False
    text: bool = False
    colour: bool = False
    lettering: bool = False
    duplicates: bool = False
    map: bool = False
