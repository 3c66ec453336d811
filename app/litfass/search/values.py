"""The parts of a query that have a written form of their own: regions, colours and facets."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar, Self

from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

MAX_TEXT_LENGTH = 500

_SHARE = r"(?:0|1|0?\.[0-9]{1,20}|1\.0+)"


class TextValue(ABC):
    """A value that is sent as text. `parse` reads that text, and `str` writes it."""

    PATTERN: ClassVar[str]
    HINT: ClassVar[str]  # The error message for a text that doesn't fit the pattern.
    MAX_LENGTH: ClassVar[int] = MAX_TEXT_LENGTH

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read the written form. Raises `ValueError`, saying how to write it."""
        text = text.strip()
        if not re.match(cls.PATTERN, text):
            raise ValueError(cls.HINT)
        return cls._from_text(text)

    @classmethod
    @abstractmethod
    def _from_text(cls, text: str) -> Self:
        """Build the value from a text that fits the pattern."""

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: type, _handler: GetCoreSchemaHandler) -> CoreSchema:
        """Let a model's field accept the value or its text. Its JSON and its schema show the text."""

        def validate(value: object, as_text: Callable[[object], str]) -> "TextValue":
            return value if isinstance(value, cls) else cls.parse(as_text(value))

        return core_schema.no_info_wrap_validator_function(
            validate,
            core_schema.str_schema(max_length=cls.MAX_LENGTH),
            json_schema_input_schema=core_schema.str_schema(pattern=cls.PATTERN, max_length=cls.MAX_LENGTH),
            serialization=core_schema.to_string_ser_schema(when_used="always"),
        )


@dataclass(frozen=True)
class Region(TextValue):
    """A box or a polygon on one of a query's pictures."""

    PATTERN = rf"^(?:[a-z0-9]{{1,12}}:)?{_SHARE},{_SHARE}(?:,{_SHARE},{_SHARE})+$"
    HINT = "write x,y,width,height, or a polygon's corners, in shares of the picture from 0 to 1"
    MAX_LENGTH = 2000

    subject: str  # An upload's number or an item's id. Empty means the query's first picture.
    corners: tuple[tuple[float, float], ...]  # (x, y), in shares of the picture from 0 to 1.
    is_box: bool
    # The numbers as they were written. Formatted anew, they could outgrow MAX_LENGTH or gain an exponent.
    numbers: str = field(compare=False, repr=False)

    @classmethod
    def _from_text(cls, text: str) -> Self:
        subject, _, numbers = text.rpartition(":")
        shares = [float(number) for number in numbers.split(",")]
        is_box = len(shares) == 4
        if is_box:
            left, top, width, height = shares
            right = min(1.0, left + width)
            bottom = min(1.0, top + height)
            shares = [left, top, right, top, right, bottom, left, bottom]
        return cls(subject, tuple(zip(shares[::2], shares[1::2], strict=True)), is_box, numbers)

    def __str__(self) -> str:
        return f"{self.subject}:{self.numbers}" if self.subject else self.numbers


@dataclass(frozen=True)
class Colour(TextValue):
    """A colour to search for, and optionally how much of the picture it covers."""

    PATTERN = r"^#?[0-9a-fA-F]{6}(?::[1-9][0-9]{0,2})?$"
    HINT = "write six hexadecimal digits, optionally with a share, such as c0392b:60"

    rgb: str  # Six hexadecimal digits, in lower case.
    share: int | None = None  # In percent.

    @classmethod
    def _from_text(cls, text: str) -> Self:
        rgb, _, share = text.removeprefix("#").partition(":")
        return cls(rgb.lower(), int(share) if share else None)

    def __str__(self) -> str:
        return f"{self.rgb}:{self.share}" if self.share else self.rgb


@dataclass(frozen=True)
class Facet(TextValue):
    """A filter on one value of a catalogue column."""

    PATTERN = r"^[^=]+=."
    HINT = "write COLUMN=VALUE"

    column: str  # In lower case.
    value: str

    @classmethod
    def _from_text(cls, text: str) -> Self:
        column, _, value = text.partition("=")
        return cls(column.lower(), value)

    def __str__(self) -> str:
        return f"{self.column}={self.value}"
