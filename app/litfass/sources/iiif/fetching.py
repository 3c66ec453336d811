"""Fetch politely: at a limited rate, and waiting when asked to."""

import threading
import time
from typing import Any, Self
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry
from urllib3.exceptions import InvalidHeader

MAX_BYTES = 256 * 2**20
_RETRIES = 3
_FIRST_BACKOFF_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 900
_TIMEOUT_SECONDS = 60
_LONGEST_DOWNLOAD_SECONDS = 600
_BUSY = (408, 429, 503)
_BROKEN = (500, 502, 504)


class FetchError(Exception):
    """An address gave nothing. The message never holds the address, which may hold a secret."""


class ServerError(FetchError):
    """The server failed, rather than refused. Another of its addresses may work."""


class UnavailableError(ServerError):
    """The server is busy or can't be reached, whatever the address."""


class LongPauseError(UnavailableError):
    """The server asks for a longer pause than a run should wait."""


def host_of(url: str) -> str:
    """An http or https address's host and port. Empty for any other address."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return parts.netloc.rpartition("@")[2] if parts.scheme in ("http", "https") else ""


class _RateLimit:
    def __init__(self, per_second: float) -> None:
        self._interval = 1 / per_second
        self._next_request = 0.0
        self._lock = threading.Lock()

    def await_turn(self) -> None:
        while True:
            with self._lock:
                wait = self._next_request - time.monotonic()
                if wait <= 0:
                    self._next_request = time.monotonic() + self._interval
                    return
            time.sleep(wait)

    def heed_retry_after(self, response: BaseHTTPResponse) -> None:
        """Make every thread wait for as long as the server asks."""
        try:
            seconds = Retry().get_retry_after(response) or 0
        except InvalidHeader:
            return
        if seconds > _LONGEST_WAIT_SECONDS:
            raise LongPauseError(f"the server asks for a pause of over {_LONGEST_WAIT_SECONDS // 60} minutes")
        with self._lock:
            self._next_request = max(self._next_request, time.monotonic() + seconds)


class _PacedRetry(Retry):
    """Retries that keep to the rate, like first attempts."""

    rate_limit: _RateLimit

    def new(self, **changes: Any) -> Self:
        retry = super().new(**changes)
        retry.rate_limit = self.rate_limit
        return retry

    def sleep(self, response: BaseHTTPResponse | None = None) -> None:
        if response is not None:
            self.rate_limit.heed_retry_after(response)
        super().sleep()
        self.rate_limit.await_turn()


class Fetcher:
    """One for all threads, so that the rate and any Retry-After hold for the whole run."""

    def __init__(self, per_second: float) -> None:
        self._rate_limit = _RateLimit(per_second)
        self._local = threading.local()

    def get(self, url: str, *, retry: bool = True) -> bytes:
        """Download an address's content. Raises `FetchError`."""
        if not host_of(url):
            raise FetchError("only http and https addresses are fetched")
        session = self._session(_RETRIES if retry else 0)
        self._rate_limit.await_turn()
        try:
            with session.get(url, timeout=_TIMEOUT_SECONDS, stream=True) as response:
                self._check_status(response)
                return _content(response)
        # The causes are left out, since their messages quote the address.
        except (requests.TooManyRedirects, ValueError) as error:
            raise FetchError(
                f"the address, or where it leads, is unusable ({type(error).__name__})"
            ) from None
        except requests.exceptions.ChunkedEncodingError:
            raise ServerError("the answer broke off") from None
        except requests.RequestException as error:
            raise UnavailableError(f"the server can't be reached ({type(error).__name__})") from None

    def _session(self, retries: int) -> requests.Session:
        """This thread's session, set to so many retries."""
        if not hasattr(self._local, "session"):
            self._local.adapter = HTTPAdapter()
            self._local.session = requests.Session()
            self._local.session.headers["User-Agent"] = "Litfass (IIIF harvester)"
            for scheme in ("http://", "https://"):
                self._local.session.mount(scheme, self._local.adapter)
        policy = _PacedRetry(
            total=retries,
            status_forcelist=_BUSY + _BROKEN,
            backoff_factor=_FIRST_BACKOFF_SECONDS,
            raise_on_status=False,
        )
        policy.rate_limit = self._rate_limit
        self._local.adapter.max_retries = policy
        session: requests.Session = self._local.session
        return session

    def _check_status(self, response: requests.Response) -> None:
        status = response.status_code
        if status == 200:
            return
        self._rate_limit.heed_retry_after(response.raw)
        kind = UnavailableError if status in _BUSY else ServerError if status in _BROKEN else FetchError
        raise kind(f"the server answered {status}")


def _content(response: requests.Response) -> bytes:
    content = bytearray()
    deadline = time.monotonic() + _LONGEST_DOWNLOAD_SECONDS
    for chunk in response.iter_content(2**16):
        content += chunk
        if len(content) > MAX_BYTES or time.monotonic() > deadline:
            raise FetchError(f"the answer is larger than {MAX_BYTES >> 20} MB, or doesn't end")
    return bytes(content)
