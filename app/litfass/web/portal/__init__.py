"""What ties the site into a library's portal: its catalogue, its legal pages, and the rest of the web."""

from flask import Flask

from litfass.web.portal import citing, crawlers, files, headers, legal, link_previews, strip


def register(app: Flask) -> None:
    """Add the portal's routes. Raises `LitfassError` if the keeper's logo or pages can't be used."""
    files.load(app)
    for module in (citing, crawlers, legal, strip):
        app.register_blueprint(module.blueprint)
    app.after_request(headers.amend)
    app.jinja_env.globals.update(
        citation_of=citing.citation_of,
        is_for_crawlers=crawlers.is_for_crawlers,
        item_preview=link_previews.of_item,
        site_preview=link_previews.of_site,
        legal_links=legal.links,
    )
