"""Which of the built-in subjects a picture shows, by SigLIP 2."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from litfass.arrays import Floats, Rows
from litfass.nearest.distances import unit
from litfass.progress import log
from litfass.search.map_terms import Term
from litfass.search.map_vocabulary import DECOYS, SUBJECTS, THINGS
from litfass.search.models import Models
from litfass.search.spaces import text_descriptor
from litfass.store import MatrixRecord, Snapshot

# These are SigLIP's cosines. One picture may well be misjudged: a label needs most of a region to agree.
_PLAUSIBLE = 0.075
_ABOVE_GIBBERISH = 0.025
_NEAR_BEST = 0.01
_RANDOM_LETTERS = ("wtgmn", "lqcxavk", "ldsgw", "ykazuofhe", "alnjh", "rbvumq", "fexzt", "ojpnicw")

_TERMS = [Term("subject", subject.english) for subject in SUBJECTS]
_GERMAN = {subject.english: subject.german for subject in SUBJECTS}


def in_language(term: Term, language: str) -> str:
    """A subject is translated. What the catalogue says stays as it is."""
    return _GERMAN[term.text] if term.kind == "subject" and language == "de" else term.text


@dataclass(frozen=True)
class SubjectVectors:
    subjects: Floats  # Of shape (subjects, length).
    decoys: Floats  # Of shape (decoys, length).
    gibberish: Floats  # Of shape (length,).

    def terms(self, snapshot: Snapshot, rows: Rows) -> list[set[Term]]:
        """Each picture's best subjects, if any fits it better than random letters do."""
        found: list[set[Term]] = [set() for _ in rows]
        if record := text_descriptor(snapshot):
            vectors = snapshot.matrix(record)[rows]
            cosines = vectors @ self.subjects.T
            documents = cosines[:, len(THINGS) :]
            documents[documents < (vectors @ self.decoys.T).max(axis=1, keepdims=True)] = 0
            needed = np.maximum(vectors @ self.gibberish + _ABOVE_GIBBERISH, cosines.max(axis=1) - _NEAR_BEST)
            for picture, subject in np.argwhere(cosines >= needed.clip(_PLAUSIBLE)[:, None]).tolist():
                found[picture].add(_TERMS[subject])
        return found


def subject_vectors(snapshot: Snapshot, models: Models) -> Future[SubjectVectors | None] | None:
    """None without SigLIP. Encoding takes seconds, so it happens once, and no request waits for it."""
    record = text_descriptor(snapshot)
    if record is None:
        return None

    def start() -> Future[SubjectVectors | None]:
        background = ThreadPoolExecutor(1, "map-subjects")
        future = background.submit(_encode, snapshot, models, record)
        background.shutdown(wait=False)
        return future

    # The cache outlives commits, and the memo lets only one of several requests start the work.
    name = (SubjectVectors, record.fingerprint)
    return snapshot.memo.get(name, lambda: snapshot.cache.get(name, None, start))


def _encode(snapshot: Snapshot, models: Models, record: MatrixRecord) -> SubjectVectors | None:
    try:
        encoder = models.text_encoder(snapshot, record)
        subjects = np.stack([encoder.encode(subject.phrase) for subject in SUBJECTS])
        decoys = np.stack([encoder.encode(phrase) for phrase in DECOYS])
        gibberish = unit(np.sum([encoder.encode(word) for word in _RANDOM_LETTERS], axis=0))
    except Exception as error:  # Whatever it is, the map can do without subjects.
        log.error("The map's regions get no subjects: %s", error)
        return None
    return SubjectVectors(subjects, decoys, gibberish)
