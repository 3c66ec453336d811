"""What SigLIP makes of a phrase's language, learnt from a few examples."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from litfass.arrays import Floats

# The same twelve things in each language. English comes first.
THINGS = (
    "a house,a tree,a man,the river,a chair,a bottle,a bird,an apple,shoes,a window,a city at night,book",
    "ein Haus,ein Baum,ein Mann,der Fluss,ein Stuhl,eine Flasche,ein Vogel,ein Apfel,Schuhe,ein Fenster,eine Stadt bei Nacht,Buch",
    "une maison,un arbre,un homme,la rivière,une chaise,une bouteille,un oiseau,une pomme,chaussures,une fenêtre,une ville la nuit,livre",
    "una casa,un albero,un uomo,il fiume,una sedia,una bottiglia,un uccello,una mela,scarpe,una finestra,una città di notte,libro",
    "una casa,un árbol,un hombre,el río,una silla,una botella,un pájaro,una manzana,zapatos,una ventana,una ciudad de noche,libro",
    "een huis,een boom,een man,de rivier,een stoel,een fles,een vogel,een appel,schoenen,een raam,een stad bij nacht,boek",
)


@dataclass(frozen=True)
class Phrases:
    english: Floats  # Of shape (length,): the mean English phrase.
    languages: Floats  # Of shape (length, languages − 1): the axes along which the others differ from that.

    @classmethod
    def learn(cls, encode: Callable[[str], Floats]) -> Self:
        """`encode` gives a phrase's vector, at unit length."""

        def mean(phrases: list[str]) -> Floats:
            return np.asarray(np.mean([encode(phrase) for phrase in phrases], axis=0), np.float32)

        english, *others = (mean(things.split(",")) for things in THINGS)
        axes, _ = np.linalg.qr((others - english).T)
        return cls(english, axes.astype(np.float32))

    @classmethod
    def load(cls, file: Path) -> Self:
        with np.load(file) as arrays:
            return cls(arrays["english"], arrays["languages"])

    def save(self, file: Path) -> None:
        np.savez(file, **vars(self))

    def without_language(self, vector: Floats) -> Floats:
        """Otherwise any German phrase fits any poster with German lettering. The result has unit length."""
        neutral: Floats = vector - self.languages @ ((vector - self.english) @ self.languages)
        return neutral / np.linalg.norm(neutral)
