"""Read the properties that all IIIF documents share, in each version's spelling."""

from typing import Any, TypeAlias
from urllib.parse import urljoin

from litfass.images import Size

Node: TypeAlias = dict[str, Any]

# What a document of the wrong shape raises while it is read.
MALFORMED = (ValueError, TypeError, AttributeError, KeyError, ArithmeticError, RecursionError)


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def nodes_of(value: Any) -> list[Node]:
    """The objects among a property's values."""
    return [entry for entry in as_list(value) if isinstance(entry, dict)]


def valid_text(value: object) -> str:
    """JSON can hold half a surrogate pair, which can't be stored."""
    return str(value).encode(errors="replace").decode()


def id_of(node: Any) -> str:
    if isinstance(node, dict):
        node = node.get("id") or node.get("@id")
    return valid_text(node or "")


def address_of(node: Any, base: str) -> str:
    """A node's id as a full address. It may be written `//host/path`, or relative to its document."""
    address = id_of(node).strip()
    return urljoin(base, address) if address and "://" not in address else address


def type_of(node: Any) -> str:
    kinds = as_list(node.get("type") or node.get("@type")) if isinstance(node, dict) else []
    return str(kinds[0]).rpartition(":")[2] if kinds else ""


def size_of(node: Node) -> Size | None:
    sides = [str(node.get(side)).removesuffix(".0") for side in ("width", "height")]
    if all(side.isdecimal() and 0 < int(side) < 2**31 for side in sides):
        return Size(*map(int, sides))
    return None
