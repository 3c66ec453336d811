"""`python -m litfass.web.healthcheck`: a container's health check, which finds the port as the server does."""

import sys
from http import HTTPStatus
from http.client import HTTPConnection

from litfass.web.settings import Settings

if __name__ == "__main__":
    connection = HTTPConnection("127.0.0.1", Settings.load().port)
    connection.request("GET", "/healthz")
    sys.exit(0 if connection.getresponse().status == HTTPStatus.OK else 1)
