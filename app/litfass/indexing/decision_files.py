"""Export and import the decisions, as one JSON document."""

import json
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from litfass.catalogue.decisions import Decision
from litfass.catalogue.levels import Level
from litfass.errors import LitfassError, SourceError
from litfass.store.decisions import (
    DECISIONS_FILE,
    add_decisions,
    create_decisions,
    decision_to_json,
    load_decisions,
)
from litfass.store.opening import require_store

_VERSION = 1


def all_decisions(store: Path) -> list[Decision]:
    """It needs only their own file, so it works when the catalogue is damaged."""
    if not (store / DECISIONS_FILE).exists():
        require_store(store)
    return load_decisions(store)


def export_decisions(decisions: list[Decision]) -> dict[str, object]:
    return {"version": _VERSION, "decisions": [decision_to_json(decision) for decision in decisions]}


def import_decisions(store: Path, file: Path | None) -> int:
    """Add a file's decisions, and return how many were new. The store need have no pictures yet."""
    decisions = _read(file) if file else []
    create_decisions(store)
    return add_decisions(store, decisions)


def _read(file: Path) -> list[Decision]:
    try:
        document = json.loads(file.read_bytes())
        if document["version"] != _VERSION:
            raise ValueError(f"it has version {document['version']}")
        listed = [{**entry, "level": Level.parse(entry["level"])} for entry in document["decisions"]]
        decisions = TypeAdapter(list[Decision]).validate_python(listed)
        for decision in decisions:
            datetime.fromisoformat(decision.when)
            list(map(bytes.fromhex, decision.subject.digests))
    except OSError as error:
        raise SourceError(f"{file}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError, LitfassError) as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise SourceError(f"{file} is not an export of decisions ({cause})") from error
    return decisions
