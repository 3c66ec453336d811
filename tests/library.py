"""A small library to put through its daily work: a folder of scans, a table and a store."""

import os
import shutil
from functools import cache
from itertools import count

import numpy as np
from PIL import Image

import litfass
from helpers import QUICK, cli
from litfass.images import read_picture

_times = count(1_600_000_000)


@cache
def artwork(number):
    """Each number gives another picture of a few coloured blocks."""
    blocks = np.random.default_rng(number).integers(0, 255, (4, 3, 3), np.uint8)
    return Image.fromarray(blocks).resize((48, 64), Image.Resampling.NEAREST)


def which_artwork(jpeg, among):
    pixels = np.asarray(Image.fromarray(read_picture(jpeg).pixels).resize((48, 64)), float)
    return min(among, key=lambda number: np.abs(pixels - artwork(number)).mean())


def touch(file):
    """Every write gets a time of its own, however quickly they follow each other."""
    os.utime(file, (time := next(_times), time))


class Library:
    def __init__(self, folder):
        self.folder = folder
        self.scans = folder / "scans"
        self.store = folder / "store"
        self.table = folder / "table.csv"
        self.scans.mkdir(parents=True, exist_ok=True)
        self._artworks = count(1000)

    def scan(self, *paths, art=None, pages=1, scale=1):
        """Write files, each of a new picture unless `art` names one."""
        for path in paths:
            first, *others = [
                artwork(next(self._artworks) if art is None else art + page) for page in range(pages)
            ]
            file = self.scans / path
            file.parent.mkdir(parents=True, exist_ok=True)
            options = {"save_all": True, "append_images": others} if others else {}
            first.resize((48 * scale, 64 * scale), Image.Resampling.NEAREST).save(file, **options)
            touch(file)

    def copy(self, path, to):
        (self.scans / to).parent.mkdir(parents=True, exist_ok=True)
        touch(shutil.copy(self.scans / path, self.scans / to))

    def move(self, path, to):
        (self.scans / to).parent.mkdir(parents=True, exist_ok=True)
        (self.scans / path).replace(self.scans / to)

    def delete(self, path):
        (self.scans / path).unlink()

    def export(self, text, name="table.csv"):
        (self.folder / name).write_text(text)
        touch(self.folder / name)
        return self.folder / name

    def index(self, table=None, **options):
        """Index the scans, with a table if its text is given."""
        if table is not None:
            options["metadata"] = self.export(table)
        return litfass.index(self.scans, store=self.store, **QUICK | options)

    def nightly(self, **options):
        return litfass.index(store=self.store, **options)

    def cli(self, *arguments):
        return cli(*arguments, "--store", self.store)

    def collection(self, audience="public"):
        return litfass.Collection(self.store, audience=audience)

    def objects(self, audience="public"):
        """Each object as the list of its pictures."""
        collection = self.collection(audience)
        return [collection.pictures_of(item.id) for item in collection.sample(len(collection))]

    def pictures(self, audience="public"):
        return {name_of(item): item for pictures in self.objects(audience) for item in pictures}

    def public(self):
        return set(self.pictures())

    def layout(self, audience="public"):
        return sorted([name_of(item) for item in pictures] for pictures in self.objects(audience))

    def titles(self):
        return {name: item.metadata.get("title") for name, item in self.pictures().items()}

    def id_of(self, name):
        return self.pictures("staff")[name].id


def name_of(item):
    return item.path + (f"#{item.page}" if item.page else "")
