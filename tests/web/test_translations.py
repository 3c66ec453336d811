from pathlib import Path

from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from litfass.web.language import TRANSLATIONS

ROOT = Path(__file__).parents[2]


def test_every_message_is_translated():
    methods = [("app/**.py", "python"), ("templates/**.html", "jinja2")]
    used = {message for _, _, message, _, _ in extract_from_dir(ROOT, methods)}
    with (TRANSLATIONS / "de.po").open("rb") as file:
        catalogue = read_po(file)
    assert {message.id for message in catalogue if message.id and all(message.string)} == used
    assert list(catalogue.check()) == []
