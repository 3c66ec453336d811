"""The keeper's own files. They are read when the server starts, so that a wrong one stops it with a message."""

from dataclasses import dataclass
from typing import cast

from flask import Flask, current_app

from litfass.web.context import site_of
from litfass.web.portal.logo import Logo, read_logo
from litfass.web.portal.markdown_pages import Pages, read_pages


@dataclass(frozen=True)
class KeepersFiles:
    logo: Logo | None
    pages: Pages


def load(app: Flask) -> None:
    settings = site_of(app).settings
    app.extensions["litfass.files"] = KeepersFiles(
        logo=read_logo(settings.logo) if settings.logo else None,
        pages=read_pages(settings.pages) if settings.pages else {},
    )


def keepers_files() -> KeepersFiles:
    return cast(KeepersFiles, current_app.extensions["litfass.files"])
