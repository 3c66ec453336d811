"""A small catalogue with awkward shelf marks, and the files that a keeper gives the portal."""

from PIL import Image, ImageDraw

TABLE = """Datei;Titel;Künstler;Jahr;Signatur;Rechte;Altsignatur
ball;Ball der Stadt;Binder, Joseph;1912;P-1;frei;Alt 1
messe;Messe;;um 1925;Plak. Ö 64/2005/a;frei;
twice;Zweimal;;;"A 1; B 2";frei;
left;Linker Teil;;;Mappe 3;frei;
right;Rechter Teil;;;Mappe 3;frei;
open;Offen;;;Mappe 4;frei;
shut;Verschlossen;;;Mappe 4;intern;
vault;Tresor;;;X/9;intern;
room;Lesesaal;;;L 1;lesesaal;
small;Klein;;;K 1;klein;
markup;"</script><b>""50% & {mehr}";Huber and Sohn|Lerch;;M_1;frei;
"""
RULES = ["Rechte=intern:staff", "Rechte=lesesaal:reading-room", "Rechte=klein:thumbnail"]
PUBLIC_OBJECTS = ["ball_r", "messe", "twice", "left", "right", "open", "small", "markup"]
IMPRINT = """# Imprint

Town Library
1 Market Square

## Contact

- [Write to us](mailto:library@example.org)
- Or call

| Day | Open |
| --- | ---: |
| Monday | 9–17 |
"""


def fill(library):
    """Index the table, and return each picture's id by its file's stem."""
    library.scan(*(f"{name}.png" for name in [*PUBLIC_OBJECTS, "ball_v", "shut", "vault", "room"]), scale=4)
    library.index(TABLE, access=RULES)
    return {name.removesuffix(".png"): item.id for name, item in library.pictures("staff").items()}


def write_logo(file, ink="black", size=(2400, 160)):
    """Bars of ink on a transparent ground."""
    image = Image.new("RGBA", size)
    for left in range(0, size[0], 120):
        ImageDraw.Draw(image).rectangle((left, 0, left + 80, size[1]), fill=ink)
    image.save(file)
    return file
