"""Everything that can be asked, apart from the uploaded pictures. Every interface validates with this."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from litfass.errors import QueryError

T = TypeVar("T")

MAX_TOP = 1000
MAX_OFFSET = 20_000
MAX_EXAMPLES = 100

_SHARE = r"(?:0|1|0?\.[0-9]{1,20}|1\.0+)"
_REGION = rf"^(?:[a-z0-9]{{1,12}}:)?{_SHARE},{_SHARE}(?:,{_SHARE},{_SHARE})+$"
_FORMS = {
    "region": "write x,y,width,height, or a polygon's corners, in shares of the picture from 0 to 1",
    "colour": "write six hexadecimal digits, optionally with a share, such as c0392b:60",
    "facet": "write COLUMN=VALUE",
}

Several = Annotated[list[T], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Region = Annotated[str, StringConstraints(pattern=_REGION, max_length=2000)]
Colour = Annotated[str, StringConstraints(pattern=r"^#?[0-9a-fA-F]{6}(?::[1-9][0-9]{0,2})?$")]
Facet = Annotated[str, StringConstraints(pattern=r"^[^=]+=.")]


class Query(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_max_length=500, str_strip_whitespace=True)

    item: Several[str] = Field([], max_length=MAX_EXAMPLES, description="Ids of items to find more like.")
    unlike: Several[str] = Field([], max_length=MAX_EXAMPLES, description="Ids of items to find less like.")
    region: Several[Region] = Field(
        [],
        max_length=20,
        description="Search with only this part: `x,y,width,height` or a polygon's corners, in shares from 0 to 1. "
        "It is of the first picture, unless `N:` (an upload, from 0) or `ID:` comes first.",
    )
    objects: bool = Field(False, description="Find the objects in the first picture, and search with those.")
    text: str = Field("", description="A description of what is pictured. It needs the `siglip2` descriptor.")
    colour: Several[Colour] = Field([], max_length=5, description="Colours, each `RRGGBB` or `RRGGBB:SHARE`.")
    ask: str = Field("", description="The search box: items with these words, then items that picture them.")

    q: str = Field(
        "", description="Only items with all these words in their metadata, file name or lettering."
    )
    year_from: int | None = Field(None, ge=1, le=9999, description="Only items dated in or after this year.")
    year_to: int | None = Field(None, ge=1, le=9999, description="Only items dated in or before this year.")
    creator: Several[str] = Field([], max_length=50, description="Only items by one of these creators.")
    folder: Several[str] = Field(
        [], max_length=50, description="Only items in or below one of these folders."
    )
    facet: Several[Facet] = Field([], max_length=50, description="Only items with `COLUMN=VALUE`.")

    descriptor: str = Field("", description="What to compare by: a name, or a blend such as `lbp@1+ccv@2`.")
    centre: bool = Field(False, description="Subtract the collection's mean from every vector.")
    rerank: bool = Field(False, description="Expand the query with its nearest neighbours.")
    identify: bool = Field(
        True, description="Look for verified copies of the uploads, else of the items: ten at most."
    )
    sort: Literal["", "date", "-date", "added"] = Field(
        "", description="The order, where nothing ranks by distance."
    )
    fold: bool = Field(False, description="Show each group of copies as one result.")
    facets: bool = Field(False, description="Count the items by year, creator, folder and chosen columns.")
    top: int = Field(24, ge=1, le=MAX_TOP, description="How many results to return.")
    offset: int = Field(0, ge=0, le=MAX_OFFSET, description="How many results to skip.")

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """None means that a value wasn't given."""
        try:
            return cls.model_validate({name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            name, message = str(problem["loc"][0]), problem["msg"]
            if problem["type"] == "string_pattern_mismatch":
                message = _FORMS[name]
            raise QueryError(f"{name}: {message[0].lower()}{message[1:]}") from None

    def colours(self) -> list[tuple[str, float]]:
        """A colour without a share gets an equal part of what the others leave of 100."""
        given = [colour.lstrip("#").lower().partition(":")[::2] for colour in self.colour]
        rest = max(10, 100 - sum(int(share) for _, share in given if share))
        return [
            (colour, int(share) if share else rest / sum(not other for _, other in given))
            for colour, share in given
        ]

    @property
    def is_filtered(self) -> bool:
        return bool(self.q or self.ask or self.year_from or self.year_to or self.facet_filters())

    def facet_filters(self) -> dict[str, list[str]]:
        filters = {"creator": list(self.creator), "folder": [folder.strip("/") for folder in self.folder]}
        for column, _, value in (facet.partition("=") for facet in self.facet):
            filters.setdefault(column.lower(), []).append(value)
        return {column: values for column, values in filters.items() if values}


def check_picture_count(count: int) -> None:
    if count > MAX_EXAMPLES:
        raise QueryError(f"a search can have at most {MAX_EXAMPLES} pictures")
