"""The access levels in the visitor's language."""

from flask_babel import gettext


def level_labels() -> dict[str, str]:
    return {
        "public": gettext("Public"),
        "thumbnail": gettext("Thumbnail only"),
        "reading-room": gettext("Reading room"),
        "staff": gettext("Staff only"),
    }
