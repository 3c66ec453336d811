"""Export and import the decisions, as one JSON document."""

import json
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from litfass.catalogue.edits import Log
from litfass.catalogue.levels import Level
from litfass.errors import LitfassError, SourceError
from litfass.images.crop import read_crop
from litfass.store.decisions import DECISIONS_FILE, add_decisions, create_decisions, entry_to_json, load_log
from litfass.store.opening import require_store

_VERSION = 1


def whole_log(store: Path) -> Log:
    """It needs only the decisions' own file, so it works when the catalogue is damaged."""
    if not (store / DECISIONS_FILE).exists():
        require_store(store)
    return load_log(store)


def export_decisions(log: Log) -> dict[str, object]:
    return {
        "version": _VERSION,
        "decisions": list(map(entry_to_json, log.decisions)),
        "edits": list(map(entry_to_json, log.edits)),
    }


def import_decisions(store: Path, file: Path | None) -> int:
    """Add a file's decisions, and return how many were new. The store need have no pictures yet."""
    log = _read(file) if file else Log([], [])
    create_decisions(store)
    return add_decisions(store, [*log.decisions, *log.edits])


def _read(file: Path) -> Log:
    try:
        document = json.loads(file.read_bytes())
        if document["version"] != _VERSION:
            raise ValueError(f"it has version {document['version']}")
        listed = [{**entry, "level": Level.parse(entry["level"])} for entry in document["decisions"]]
        log = TypeAdapter(Log).validate_python((listed, document.get("edits", [])))
        digests = [digest for decision in log.decisions for digest in decision.subject.digests]
        digests += [name.digest for edit in log.edits for name in (*edit.pictures, *edit.apart)]
        list(map(bytes.fromhex, digests))
        list(map(read_crop, (edit.value for edit in log.edits if edit.action == "crop")))
        for entry in (*log.decisions, *log.edits):
            datetime.fromisoformat(entry.when)
    except OSError as error:
        raise SourceError(f"{file}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError, LitfassError) as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise SourceError(f"{file} is not an export of decisions ({cause})") from error
    return log
