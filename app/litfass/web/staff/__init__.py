"""The staff side: the pages under /staff/, and the API's changes. Every route passes `guard`."""

from flask import Blueprint, Flask

from litfass.web.staff import (
    api,
    crops,
    donations,
    duplicates,
    guard,
    health,
    item,
    log,
    objects,
    signing_in,
    users,
)


def register(app: Flask) -> None:
    """Add the routes. They answer 404 until there is a user."""
    staff = Blueprint("staff", __name__)
    staff.before_request(guard.admit)
    for module in (signing_in, health, objects, item, crops, log, donations, duplicates, users):
        staff.register_blueprint(module.blueprint, url_prefix="/staff")
    staff.register_blueprint(api.blueprint)
    app.register_blueprint(staff)
    app.jinja_env.globals.update(csrf_token=guard.csrf_token)
