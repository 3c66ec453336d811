"""Everything that can be asked, apart from the uploaded pictures. Every interface validates with this."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from litfass.errors import QueryError
from litfass.search.values import MAX_TEXT_LENGTH, Colour, Facet, Region, TextValue

T = TypeVar("T")

MAX_TOP = 1000
MAX_OFFSET = 20_000
MAX_EXAMPLES = 100
MAX_COLOURS = 5

# A list, for which a single value may stand.
Several = Annotated[
    list[T], BeforeValidator(lambda value: [value] if isinstance(value, str | TextValue) else value)
]


class Query(BaseModel):
    """What to search with, how to filter and rank, and which page of results to return.

    Regions, colours and facets may be given in their written forms.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, str_max_length=MAX_TEXT_LENGTH, str_strip_whitespace=True
    )

    item: Several[str] = Field(
        [], max_length=MAX_EXAMPLES, description="Ids or shelf marks of items to find more like."
    )
    unlike: Several[str] = Field(
        [], max_length=MAX_EXAMPLES, description="Ids or shelf marks of items to find less like."
    )
    region: Several[Region] = Field(
        [],
        max_length=20,
        description="Search with only this part: `x,y,width,height` or a polygon's corners, in shares from 0 to 1. "
        "It is of the first picture, unless `N:` (an upload, from 0) or `ID:` comes first.",
    )
    objects: bool = Field(False, description="Find the objects in the first picture, and search with those.")
    text: str = Field("", description="A description of what is pictured. It needs the `siglip2` descriptor.")
    loose: bool = Field(
        False, description="Rank everything by the description, also what doesn't seem to fit it."
    )
    colour: Several[Colour] = Field(
        [], max_length=MAX_COLOURS, description="Colours, each `RRGGBB` or `RRGGBB:SHARE`."
    )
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
    object: str = Field(
        "",
        description="Unfold this object: only its pictures, each as a result of its own. "
        "Its shelf mark names it, as does any of its pictures' ids.",
    )

    descriptor: str = Field("", description="What to compare by: a name, or a blend such as `lbp@1+ccv@2`.")
    centre: bool | None = Field(
        None,
        description="Subtract the collection's mean from every vector. By default, only where SigLIP ranks unasked.",
    )
    rerank: bool = Field(False, description="Expand the query with its nearest neighbours.")
    identify: bool = Field(
        True,
        description="Look for verified copies of the uploads, else of the first ten items. An upload that is held is then ranked as that item.",
    )
    sort: Literal["", "date", "-date", "added"] = Field(
        "", description="The order, where nothing ranks by distance."
    )
    fold: bool | None = Field(
        None, description="Show each group of copies as one result. By default, only the pages do."
    )
    facets: bool = Field(False, description="Count the items by year, creator, folder and chosen columns.")
    find: Several[Facet] = Field(
        [],
        max_length=50,
        description="With `facets`: `COLUMN=TEXT` counts the values that contain this text.",
    )
    top: int = Field(24, ge=1, le=MAX_TOP, description="How many results to return.")
    offset: int = Field(0, ge=0, le=MAX_OFFSET, description="How many results to skip.")

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate values by field name, where None means the default. Raises `QueryError`, naming the field."""
        try:
            query = cls.model_validate({name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            message = problem["msg"].removeprefix("Value error, ")
            name = str(problem["loc"][0])
            raise QueryError(f"{name}: {message[0].lower()}{message[1:]}").because(
                "bad_value", field=name
            ) from None
        if query.year_from and query.year_to and query.year_from > query.year_to:
            raise QueryError("year_from: it is after year_to").because("years_reversed")
        return query

    def replace(self, /, **changes: Any) -> Self:
        """Return a copy with these fields changed. They are validated as in `parse`."""
        return self.parse(vars(self) | changes)

    def colours(self) -> list[tuple[str, float]]:
        """Return each colour's digits and its share. Those without one divide what the others leave of 100."""
        rest = max(10, 100 - sum(colour.share or 0 for colour in self.colour))
        without_share = sum(colour.share is None for colour in self.colour)
        return [(colour.rgb, colour.share or rest / without_share) for colour in self.colour]

    @property
    def is_filtered(self) -> bool:
        """Whether the query may rule out some items."""
        has_words = bool(self.q or self.ask)
        has_years = bool(self.year_from or self.year_to)
        return has_words or has_years or bool(self.object or self.facet_filters())

    def facet_filters(self) -> dict[str, list[str]]:
        """Return the chosen values of each filtered column, `creator` and `folder` included."""
        filters = {"creator": list(self.creator), "folder": [folder.strip("/") for folder in self.folder]}
        for facet in self.facet:
            filters.setdefault(facet.column, []).append(facet.value)
        return {column: values for column, values in filters.items() if values}


def check_picture_count(count: int) -> None:
    """Raise `QueryError` if one search can't have this many pictures."""
    if count > MAX_EXAMPLES:
        raise QueryError(f"a search can have at most {MAX_EXAMPLES} pictures").because(
            "too_many_pictures", most=MAX_EXAMPLES
        )
