"""What a run is asked to do."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TypeAlias

from litfass.descriptors import Spec, parse_spec, uses_cuda
from litfass.errors import OptionError, SourceError, require
from litfass.sources import is_address
from litfass.stages import MAP, SIGLIP, STAGES

Location: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class IndexOptions:
    """The options of `litfass index`. None, or an empty list, leaves what the store remembers as it is.

    Attributes:
        source: A folder or a IIIF address. Without one, all known sources are brought up to date.
        store: The store's folder.
        descriptors: Descriptors to add, such as "siglip2" or "lbp:radius=3".
        default_descriptor: The descriptor to rank by, or "auto" for the best that the store holds.
        full: Go on to every stage that isn't switched off.
        identify: Whether to keep keypoints.
        ocr: Whether to read the lettering.
        crop: Whether to crop scans to their sheets.
        duplicates: Whether to find the duplicates.
        map: Whether to lay out the map.
        siglip2: Whether to add SigLIP 2.
        metadata: A table to import.
        columns: Field -> that table's header for it.
        encoding: That table's encoding.
        public: Further columns to show and search.
        private: Columns to show no longer.
        facets: Columns to show and to filter by.
        withhold: Rules "COLUMN=VALUE", or "id=ID", for what only the staff may see.
        access: Rules "COLUMN=VALUE:LEVEL".
        publish_only: Rules "COLUMN=VALUE". A picture that meets none is for the staff.
        release: Rules of those three kinds to remove.
        accept_missing: Columns that restricted, and that their table is known to have no longer.
        group: A regular expression that captures the object's name in a path, or "none", or "auto".
        include: Globs. Only the source's files that fit one are indexed.
        exclude: Globs of files that aren't.
        rate: IIIF requests a second.
        language: The preferred language of IIIF labels.
        device: "auto", "cpu" or "cuda".
        ray: The address of a Ray cluster.
        dry_run: Report what would happen, and change nothing.
        allow_mass_removal: Remove missing files' items however many they are.
        allow_mass_release: Lift restrictions however many they are.
        allow_unmatched: Accept a rule or a pattern that nothing fits yet.
        forget_sources: Sources to remove, with their items.
        forget_tables: Tables to remove, with all that they said.
        drop: Descriptors to remove, or "keypoints".
    """

    source: Location | None = None
    store: Location | None = None
    descriptors: Sequence[str] = ()
    default_descriptor: str | None = None
    full: bool = False
    identify: bool | None = None
    ocr: bool | None = None
    crop: bool | None = None
    duplicates: bool | None = None
    map: bool | None = None
    siglip2: bool | None = None
    metadata: Location | None = None
    columns: Mapping[str, str] | None = None
    encoding: str | None = None
    public: Sequence[str] = ()
    private: Sequence[str] = ()
    facets: Sequence[str] = ()
    withhold: Sequence[str] = ()
    access: Sequence[str] = ()
    publish_only: Sequence[str] = ()
    release: Sequence[str] = ()
    accept_missing: Sequence[str] = ()
    group: str | None = None
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    rate: float | None = None
    language: str | None = None
    device: str = "auto"
    ray: str | None = None
    dry_run: bool = False
    allow_mass_removal: bool = False
    allow_mass_release: bool = False
    allow_unmatched: bool = False
    forget_sources: Sequence[Location] = ()
    forget_tables: Sequence[Location] = ()
    drop: Sequence[str] = ()

    def __post_init__(self) -> None:
        """A single value may stand for a list of one. Read letter by letter, it would name nothing."""
        for option in fields(self):
            value = getattr(self, option.name)
            if option.default == () and isinstance(value, str | os.PathLike):
                object.__setattr__(self, option.name, (value,))

    @property
    def specs(self) -> list[Spec]:
        return [parse_spec(text) for text in self.descriptors]

    @property
    def switches(self) -> dict[str, bool]:
        """The stages that are switched on or off. Adding or dropping a stage's matrix does that too."""
        added = {spec.name: True for spec in self.specs if spec.name == SIGLIP}
        dropped = {name: False for name in self.drop if name in (SIGLIP, MAP)}
        return added | dropped | {stage: on for stage in STAGES if (on := getattr(self, stage)) is not None}

    @property
    def asked_stages(self) -> tuple[str, ...]:
        """The stages that this run is to finish."""
        return tuple(stage for stage in STAGES if self.full or getattr(self, stage))

    @property
    def table(self) -> str:
        """The absolute path of `metadata`, or ""."""
        return absolute(self.metadata) if self.metadata else ""

    @property
    def may_restrict(self) -> bool:
        """Whether the run brings a table or a rule, which later runs must wait for if this one fails."""
        return bool(self.metadata or self.withhold or self.access or self.publish_only)

    def check(self) -> None:
        """Raise for the mistakes that show without a look at the store."""
        _ = self.specs
        if self.device != "auto":
            uses_cuda(self.device)
        if self.ocr:
            require("rapidocr", "ocr")
        if self.source is not None:
            check_location(self.source)
        if (self.columns or self.encoding) and not self.metadata:
            raise OptionError("--column and --encoding are about a table: name it with --metadata")
        if self.rate is not None and not self.rate > 0:
            raise OptionError("--rate must be above 0")
        try:
            re.compile(self.group or "")
        except re.error as error:
            raise OptionError(f"--group is not a regular expression: {error}") from None


def absolute(location: Location) -> str:
    """Links stay as they are, so that one can be pointed at a moved share."""
    return str(location) if is_address(location) else os.path.abspath(location)  # noqa: PTH100


def is_same_location(known: str, given: Location) -> bool:
    return known == absolute(given) or (
        not is_address(known) and os.path.realpath(known) == os.path.realpath(given)
    )


def check_location(location: Location) -> None:
    if is_address(location):
        if not str(location).lower().startswith(("http://", "https://")):
            raise SourceError(f"{location}: only http and https addresses are fetched")
    elif not Path(location).is_dir():
        raise SourceError(
            f"{location} is not a folder" + ("" if Path(location).exists() else ": it doesn't exist")
        )
