"""Render pages. A template gets its page's model and the layout's, and only formats them."""

from flask import Flask, render_template

from litfass.search.answer import Outline
from litfass.web.links import link, root
from litfass.web.page_models.layout import build_layout


def register(app: Flask) -> None:
    """Give the templates their links and filters."""
    app.jinja_env.globals.update(link=link, root=root)
    app.jinja_env.filters.update(points=_points)


def render(template: str, page: object) -> str:
    """Render a whole page from its model."""
    return render_template(template, page=page, layout=build_layout())


def _points(outline: Outline) -> str:
    """Format an outline for an SVG polygon."""
    return " ".join(f"{x:g},{y:g}" for x, y in outline)
