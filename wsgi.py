"""For a WSGI server of your own: `gunicorn wsgi:app`. Settings come from the LITFASS_* variables."""

import logging

from litfass.machine import tune_process

tune_process()

from litfass.web import create_app  # noqa: E402 - NumPy must load after the tuning.

logging.basicConfig(format="%(message)s")
logging.getLogger("litfass").setLevel(logging.INFO)
app = application = create_app()
