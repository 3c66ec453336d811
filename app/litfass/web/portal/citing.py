"""Cite an item: as a line of text, or as a file for a reference manager."""

from flask import Blueprint, Response

from litfass.search.item import Item
from litfass.web.context import view
from litfass.web.portal.record import Record, record_of

blueprint = Blueprint("citing", __name__)

_TEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_"}
    # BibTeX counts braces even after a backslash, so a lone one would end the field.
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
)


@blueprint.get("/items/<item_id>/citation.<any(ris, bib):form>")
def citation(item_id: str, form: str) -> Response:
    """An item's record in RIS or BibTeX."""
    record = record_of(view().item(item_id))
    if form == "ris":
        response = Response(_ris(record), content_type="application/x-research-info-systems; charset=utf-8")
    else:
        response = Response(_bibtex(record), content_type="application/x-bibtex; charset=utf-8")
    response.headers["Content-Disposition"] = f"attachment; filename={record.id}.{form}"
    response.headers["X-Robots-Tag"] = "noindex"
    return response


def citation_of(item: Item) -> str:
    """Return "Creator: Title. Date. Collection, shelf mark. Address", without what the record lacks."""
    record = record_of(item)
    work = ": ".join(filter(None, ["; ".join(record.creators), record.title]))
    holder = ", ".join(filter(None, [record.collection, record.shelf_mark]))
    parts = filter(None, [work, record.date, holder])
    sentences = [part if part.endswith((".", "!", "?")) else f"{part}." for part in parts]
    return " ".join([*sentences, record.url])


def _ris(record: Record) -> str:
    fields = [
        ("TY", "ART"),
        ("TI", record.title),
        *(("AU", creator) for creator in record.creators),
        ("PY", record.year),
        # After the year, the month and the day, this field takes free text.
        ("DA", f"{record.year}///{record.date}" if record.date != record.year else ""),
        ("DB", record.collection),
        ("CN", record.shelf_mark),
        ("UR", record.url),
    ]
    lines = [f"{tag}  - {value}" for tag, value in fields if value]
    return "\r\n".join([*lines, "ER  - ", ""])


def _bibtex(record: Record) -> str:
    fields = {
        # The braces keep a title's capitals, and a firm's name in one piece.
        "title": f"{{{_tex(record.title)}}}",
        "author": " and ".join(map(_bibtex_name, record.creators)),
        "year": record.year or _tex(record.date),
        "howpublished": _tex(", ".join(filter(None, [record.collection, record.shelf_mark]))),
        "url": record.url,
    }
    lines = [f"  {name} = {{{value}}}," for name, value in fields.items() if value]
    return "\n".join([f"@misc{{{record.id},", *lines, "}", ""])


def _bibtex_name(name: str) -> str:
    is_inverted = name.count(",") == 1 and " and " not in name.lower()
    return _tex(name) if is_inverted else f"{{{_tex(name)}}}"


def _tex(text: str) -> str:
    return text.translate(_TEX_ESCAPES)
