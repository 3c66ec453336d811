"""Say what each of a sheet's columns is."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from litfass.catalogue.dates.serial import are_serials
from litfass.catalogue.fields import ALWAYS_PUBLIC, is_withholding
from litfass.sources.columns import (
    FIELDS,
    NAMESPACE,
    assign_keys,
    bare_name,
    column_key,
    continues,
    recognised_field,
)
from litfass.sources.table.model import Cells, Line, sample
from litfass.sources.table.names import has_picture_extension
from litfass.sources.table.stand_ins import find_stand_ins, stand_in_key
from litfass.sources.table.trial import find_file_column
from litfass.sources.table.visibility import find_flags

# The key of the restriction that a "public" column implies.
NOT_PUBLIC = "withheld (not public)"

_PAGE_NAMES = ("page", "seite", "pagenumber", "pageno", "seitennummer", "seitennr")
_QUALIFIER_NAMES = (
    "datequalifier",
    "dateprefix",
    "datierungszusatz",
    "datierungzusatz",
    "ergänzendedatierung",
)
# These name files only with an extension: a creator or a year may be a file's name by chance.
_RARELY_NAME_FILES = ("creator", "date", "rights", "attribution")
_PROSE = re.compile(r"^\D*$|[^\W\d_]{2} [a-zäöü]{2}|^(signed|sign\.|signiert|bez\.)", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """What a sheet's columns are. Each number is a column's position.

    Attributes:
        header: The headers, as typed.
        keys: Each column's key. "file" is the key of a column that does nothing but name the files.
        file: The column that names the files, which may also be a field.
        identifier: The column that names them where that one is empty or missing.
        page: The column that says which page of a file a row describes.
        qualifier: The column that has the "before" or "circa" of the date.
        has_serial_dates: Whether the dates are a spreadsheet's counts of days.
        public: The columns that say whether an item is public, each with whether that takes a yes.
        continued: Key -> further columns of that field, such as other languages or creators.
        stand_ins: Key -> the columns that count where that field is empty.
        joined: The columns in which a repository has joined several values.
    """

    header: Cells
    keys: list[str]
    file: int | None
    identifier: int | None
    page: int | None
    qualifier: int | None
    has_serial_dates: bool
    public: dict[int, bool]
    continued: dict[str, list[int]]
    stand_ins: dict[str, list[int]]
    joined: list[int]

    @property
    def names_files(self) -> bool:
        return self.file is not None or self.identifier is not None

    def headers(self) -> dict[str, str]:
        """Key -> header, of the columns that have one."""
        headers = {key: header for key, header in zip(self.keys, self.header, strict=True) if header}
        if self.file is not None:
            headers["file"] = self.header[self.file]
        if self.public:
            headers[NOT_PUBLIC] = self.header[min(self.public)]
        return headers


def lay_out(
    header: Cells,
    lines: Sequence[Line],
    mapping: Mapping[str, str],
    known: Mapping[str, str],
    names_picture: Callable[[str], bool] | None,
    apart: Collection[str] = (),
) -> Layout:
    """Lay out a sheet from its header and the lines below. The other arguments are `read_table`'s."""
    file, keys = _file_and_keys(header, lines, mapping, known, names_picture)
    bare = list(map(bare_name, header))
    joined = [position for position, name in enumerate(header) if NAMESPACE.match(column_key(name))]
    continued = _continued(header, keys, apart)
    taken = [file, *(position for further in continued.values() for position in further)]
    taken += [position for position, key in enumerate(keys) if key in apart]
    stand_ins = find_stand_ins(header, keys, taken, mapping, known)
    for role, positions in stand_ins.items():
        for position in positions:
            keys[position] = stand_in_key(header[position], role)
    return Layout(
        header=header,
        keys=keys,
        file=file,
        identifier=_position(keys, "identifier"),
        page=_position(bare, *_PAGE_NAMES),
        qualifier=_position(bare, *_QUALIFIER_NAMES) if "date" in keys else None,
        has_serial_dates="date" in keys and are_serials(set(_sampled(keys.index("date"), lines))),
        public=find_flags(header, lines, known.get(NOT_PUBLIC, ""), bool(joined)),
        continued=continued,
        stand_ins=stand_ins,
        joined=joined,
    )


def _file_and_keys(
    header: Cells,
    lines: Sequence[Line],
    mapping: Mapping[str, str],
    known: Mapping[str, str],
    names_picture: Callable[[str], bool] | None,
) -> tuple[int | None, list[str]]:
    """The position of the column that names the files, and each column's key."""
    fields = {key: name for key, name in mapping.items() if key != "file"}
    kept = {key: name for key, name in known.items() if key not in ("file", NOT_PUBLIC)}
    assign = partial(assign_keys, header, empty=_empty_public_columns(header, lines))
    keys = assign(fields, kept)
    if "identifier" not in fields | kept and _is_inscription(header, keys, lines):
        inscription = header[keys.index("identifier")]
        kept[column_key(inscription)] = inscription
        keys = assign(fields, kept)

    named = mapping.get("file") or known.get("file")
    file = _position(list(map(column_key, header)), column_key(named)) if named else None
    is_own = file is not None and _has_column_of_its_own(header, file, known, fields | kept)
    is_named = file is not None or "file" in mapping
    if not is_named:
        tried = _try_columns(header, keys, lines, names_picture) if names_picture else None
        file = _position(keys, "file") if tried is None else tried
    if file is not None and (is_own or not _is_also_a_field(keys[file], fields, kept, is_named)):
        keys = assign(fields | {"file": header[file]}, kept)
        return _position(keys, "file"), keys
    return file, assign(fields, kept, reserved=["file"])


def _empty_public_columns(header: Cells, lines: Sequence[Line]) -> set[str]:
    return {
        name
        for position, name in enumerate(header)
        if recognised_field(name) in ALWAYS_PUBLIC
        and not any(position < len(cells) and cells[position] for _, cells in lines)
    }


def _has_column_of_its_own(
    header: Cells, file: int, known: Mapping[str, str], others: Mapping[str, str]
) -> bool:
    """Whether the known files' header repeats, so that another key with that header means the other column."""
    name = column_key(header[file])
    claims = list(map(column_key, others.values())).count(name)
    return (
        name == column_key(known.get("file", "")) and list(map(column_key, header)).count(name) > claims > 0
    )


def _is_also_a_field(key: str, mapped: Collection[str], known: Collection[str], is_named: bool) -> bool:
    """Whether the files' column keeps its key. It is a link only on request: it may lead to masters."""
    if key == "identifier" or key in mapped or is_withholding(key):
        return True
    if key == "link" or key in _RARELY_NAME_FILES:
        return False
    return key in known or (key == "title" and not is_named)


def _position(names: Sequence[str], *wanted: str) -> int | None:
    return next((position for position, name in enumerate(names) if name in wanted), None)


def _sampled(position: int, lines: Sequence[Line]) -> list[str]:
    """Some of a column's filled cells."""
    return [cells[position] for _, cells in sample(lines, 100) if any(cells[position : position + 1])]


def _is_inscription(header: Cells, keys: Sequence[str], lines: Sequence[Line]) -> bool:
    """Whether "Signature" was taken for a shelf mark, but says how the works are signed."""
    position = _position(keys, "identifier")
    if position is None or bare_name(header[position]) != "signature":
        return False
    cells = _sampled(position, lines)
    return 2 * sum(bool(_PROSE.search(cell)) for cell in cells) > len(cells)


def _try_columns(
    header: Cells, keys: Sequence[str], lines: Sequence[Line], names_picture: Callable[[str], bool]
) -> int | None:
    recognised = [keys.index(key) for key in ("file", "identifier") if key in keys]
    names = list(map(column_key, header))  # A later import can find only the first column of a name again.
    candidates = [
        position
        for position, key in enumerate(keys)
        if header[position]
        and names.index(names[position]) == position
        and (key not in _RARELY_NAME_FILES or _holds_file_names(position, lines))
        and not is_withholding(key)
    ]
    # Among equals, a column that is meant to identify something wins.
    candidates.sort(
        key=lambda at: (keys[at] != "identifier", recognised_field(header[at]) not in ("file", "identifier"))
    )
    return find_file_column(lines, recognised, candidates, names_picture)


def _holds_file_names(position: int, lines: Sequence[Line]) -> bool:
    cells = _sampled(position, lines)
    return 2 * sum(map(has_picture_extension, cells)) > len(cells)


def _continued(header: Cells, keys: Sequence[str], apart: Collection[str]) -> dict[str, list[int]]:
    continued = {}
    for first, key in enumerate(keys):
        if key in FIELDS and not is_withholding(key):
            further = [
                position
                for position, name in enumerate(header)
                if keys[position] not in FIELDS
                and continues(name, header[first])
                and (key == "file" or keys[position] not in apart)
            ]
            if further:
                continued[key] = further
    return continued
