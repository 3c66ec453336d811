"""Draw a poster from a seed. Benchmarks depend on the pictures, so the order of the random draws must stay."""

from dataclasses import dataclass
from random import Random

from PIL import Image, ImageDraw, ImageFont

from litfass.demo import motifs

# Posters are drawn at twice their size, which smooths the edges.
_WIDTH = 1340
_HEIGHT = 1896
_MARGIN = 70
_LINE_HEIGHT = 185
_DISCLAIMER = "GENERATED DEMO POSTER, NOT A HISTORICAL WORK"

_PALETTES = [
    ("#f4ead5", "#f2b441", "#d9482b", "#27566b", "#16202a"),
    ("#f6efe2", "#f3c9a5", "#e07a5f", "#4a4e78", "#22223b"),
    ("#eef2e6", "#c9dcb3", "#5aa396", "#2b6463", "#14302f"),
    ("#fbf3e4", "#f7c95c", "#ee8434", "#9c2c35", "#33151d"),
    ("#edf1f4", "#b9d8e8", "#4f93c4", "#21507f", "#101f38"),
    ("#f8eee9", "#f5b9b2", "#d65a78", "#6b2d5c", "#25142b"),
    ("#f1ece0", "#d8c48e", "#c33c2e", "#55524b", "#191816"),
]
# A motif, with the first and the second words that its titles are made of.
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
    """Draw the poster with this number, always the same. Another printing changes only the date line."""
    random = Random(design)
    motif, first_words, second_words = _SERIES[design % len(_SERIES)]
    palette = random.choice(_PALETTES)
    words = [random.choice(first_words.split()), random.choice(second_words.split())]
    art = Image.new("RGB", (motifs.SIDE, motifs.SIDE))
    motif(ImageDraw.Draw(art), palette, random)

    is_dark = random.random() < 0.3
    paper = palette[4] if is_dark else palette[0]
    ink = palette[0] if is_dark else palette[4]
    art_above_text = random.random() < 0.6
    sheet = Image.new("RGB", (_WIDTH, _HEIGHT), paper)
    sheet.paste(art, (_MARGIN, _MARGIN if art_above_text else 590))

    draw = ImageDraw.Draw(sheet)
    top = 1310 if art_above_text else 60
    x, anchor = random.choice(((_MARGIN, "ls"), (_WIDTH // 2, "ms"), (_WIDTH - _MARGIN, "rs")))
    font = ImageFont.load_default(random.randint(165, 205))
    weight = random.choice((2, 5, 8))
    draw.text((x, top + _LINE_HEIGHT), words[0], ink, font, anchor, stroke_width=weight)
    draw.text((x, top + 2 * _LINE_HEIGHT), words[1], palette[2], font, anchor, stroke_width=weight)
    year = random.randint(1905, 1965) + printing
    draw.text((x, top + 465), _date_line(design, printing, year), ink, ImageFont.load_default(54), anchor)
    draw.text((_WIDTH // 2, _HEIGHT - 42), _DISCLAIMER, ink, ImageFont.load_default(26), "ms")
    return DemoPoster(sheet.reduce(2), motif.__name__, " ".join(words).title(), year)


def _date_line(design: int, printing: int, year: int) -> str:
    random = Random(f"{design}/{printing}")
    return f"{random.randint(1, 28)} {random.choice(_MONTHS)} {year}  /  {random.choice(_VENUES)}"
