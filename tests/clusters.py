"""A mapped collection of four clusters, each of one colour. The catalogue knows something else of each."""

import numpy as np
from PIL import Image

from litfass.projection import lay_out

PER_CLUSTER = 52
# By folder: the colour, and the title, creator and date.
CLUSTERS = {
    "circus": ((200, 40, 40), "Nummer {};;"),
    "scans": ((40, 160, 60), "Nummer {};Klinger;"),
    "box_7": ((40, 60, 200), "Eine Wahl, Nummer {};;"),
    "0042": ((220, 200, 40), "Nummer {};;1923"),
}


def index_clusters(library):
    random = np.random.default_rng(0)
    table = "file;title;creator;date;Spender\n"
    for folder, (colour, cells) in CLUSTERS.items():
        (library.scans / folder).mkdir()
        for number in range(PER_CLUSTER):
            name = f"{folder}/{number}.png"
            pixels = random.normal(colour, 15, (32, 24, 3)).clip(0, 255).astype(np.uint8)
            Image.fromarray(pixels).save(library.scans / name)
            table += f"{name};{cells.format(number)};Donor of {folder}\n"
    library.index(table)
    lay_out(library.store)
    return library
