"""The pages and the JSON API: parse, call the search, present."""

from litfass.web.app import create_app

__all__ = ["create_app"]
