"""A collection of generated posters, to try Litfass without one's own."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

from PIL import Image, ImageDraw, ImageFont

from litfass.demo import motifs
from litfass.machine import in_parallel

_WIDTH, _HEIGHT, _MARGIN = 1340, 1896, 70

_PALETTES = [
    ("#f4ead5", "#f2b441", "#d9482b", "#27566b", "#16202a"),
    ("#f6efe2", "#f3c9a5", "#e07a5f", "#4a4e78", "#22223b"),
    ("#eef2e6", "#c9dcb3", "#5aa396", "#2b6463", "#14302f"),
    ("#fbf3e4", "#f7c95c", "#ee8434", "#9c2c35", "#33151d"),
    ("#edf1f4", "#b9d8e8", "#4f93c4", "#21507f", "#101f38"),
    ("#f8eee9", "#f5b9b2", "#d65a78", "#6b2d5c", "#25142b"),
    ("#f1ece0", "#d8c48e", "#c33c2e", "#55524b", "#191816"),
]
_SERIES: list[tuple[motifs.Motif, str, str]] = [
    (motifs.mountains, "ALPINE HIGHLAND GLACIER SUMMIT", "RAILWAY SUMMER TRAILS PASSES"),
    (motifs.regatta, "LAKESIDE HARBOUR COASTAL ISLAND", "REGATTA FERRIES SAILING DAYS"),
    (motifs.skyline, "CITY MIDNIGHT METRO UPTOWN", "LIGHTS REVUE TOWERS CINEMA"),
    (motifs.tiles, "MODERN APPLIED PRINTED WOVEN", "FORMS DESIGN PATTERN CRAFTS"),
    (motifs.rings, "CHAMBER RADIO WINTER ELECTRIC", "CONCERTS MUSIC WAVES JAZZ"),
    (motifs.flowers, "SPRING BOTANIC GARDEN MEADOW", "SHOW FESTIVAL MARKET FAIR"),
    (motifs.beams, "NEW KINETIC WORKERS ABSTRACT", "THEATRE BUILDING DANCE ART"),
    (motifs.balloons, "GRAND SUNDAY AUTUMN OPEN", "ASCENT AIRSHOW FLIGHT SKIES"),
]
_VENUES = ["Town Hall", "North Pavilion", "Old Exchange", "Riverside Park", "Market Square", "Palm House"]
_MONTHS = ["March", "April", "May", "June", "July", "September", "October"]


@dataclass(frozen=True)
class DemoPoster:
    image: Image.Image
    series: str
    title: str
    year: int


def draw_poster(design: int, printing: int = 0) -> DemoPoster:
    """The same numbers always give the same poster. Another printing changes only the date line."""
    random = Random(design)
    motif, first_words, second_words = _SERIES[design % len(_SERIES)]
    palette = random.choice(_PALETTES)
    words = random.choice(first_words.split()), random.choice(second_words.split())
    art = Image.new("RGB", (motifs.SIDE, motifs.SIDE))
    motif(ImageDraw.Draw(art), palette, random)

    paper, ink = (palette[4], palette[0]) if random.random() < 0.3 else (palette[0], palette[4])
    sheet = Image.new("RGB", (_WIDTH, _HEIGHT), paper)
    art_top, text_top = (_MARGIN, 1310) if random.random() < 0.6 else (590, 60)
    sheet.paste(art, (_MARGIN, art_top))
    draw = ImageDraw.Draw(sheet)
    x, anchor = random.choice(((_MARGIN, "l"), (_WIDTH // 2, "m"), (_WIDTH - _MARGIN, "r")))
    size, weight = random.randint(165, 205), random.choice((2, 5, 8))
    for line, (word, colour) in enumerate(zip(words, (ink, palette[2]), strict=True), 1):
        font = ImageFont.load_default(size)
        draw.text((x, text_top + line * 185), word, colour, font, f"{anchor}s", stroke_width=weight)
    dates = Random(f"{design}/{printing}")
    year = random.randint(1905, 1965) + printing
    details = f"{dates.randint(1, 28)} {dates.choice(_MONTHS)} {year}  /  {dates.choice(_VENUES)}"
    draw.text((x, text_top + 465), details, ink, ImageFont.load_default(54), f"{anchor}s")
    label = "GENERATED DEMO POSTER, NOT A HISTORICAL WORK"
    draw.text((_WIDTH // 2, _HEIGHT - 42), label, ink, ImageFont.load_default(26), "ms")
    return DemoPoster(sheet.reduce(2), motif.__name__, " ".join(words).title(), year)


def write_demo(folder: Path, count: int) -> None:
    """Every twelfth poster is a reprint of the one before. Files that are already there stay."""

    def write(number: int) -> None:
        poster = draw_poster(number - 1, 1) if number % 12 == 11 else draw_poster(number)
        file = folder / poster.series / f"generated-{number + 1:03}.jpg"
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            poster.image.save(file, quality=90)

    list(in_parallel(write, range(count)))
