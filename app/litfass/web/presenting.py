"""Render pages. A template gets its page's model and the layout's, and only formats them."""

import io

from babel.numbers import get_decimal_symbol
from flask import Flask, current_app
from flask_babel import get_locale

from litfass.search.answer import Outline
from litfass.web.context import caller
from litfass.web.links import here, link, root, version_of
from litfass.web.page_models.layout import build_layout
from litfass.web.page_models.levels import level_labels


def register(app: Flask) -> None:
    """Give the templates their links and filters."""
    app.jinja_env.globals.update(
        link=link, root=root, here=here, level_labels=level_labels, caller_audience=_audience
    )
    app.jinja_env.filters.update(points=_points, version=version_of, score=_score)


def render(template: str, page: object) -> bytes:
    """Render a whole page from its model, as UTF-8."""
    pieces = current_app.jinja_env.get_template(template).generate(page=page, layout=build_layout())
    # Piece by piece: a page with many uploads would need three times its size to pass through one string.
    html = io.BytesIO()
    html.writelines(map(str.encode, pieces))
    return html.getvalue()


def _audience() -> str:
    return caller().audience


def _score(distance: float) -> str:
    return f"{distance:.3f}".replace(".", get_decimal_symbol(get_locale()))


def _points(outline: Outline) -> str:
    """Format an outline for an SVG polygon."""
    return " ".join(f"{x:g},{y:g}" for x, y in outline)
