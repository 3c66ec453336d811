"""Fetch politely: at a limited rate, waiting when asked to, and giving up on a server that is down."""

import threading
import time
from collections import Counter
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

MAX_BYTES = 256 * 2**20
_ATTEMPTS, _FIRST_BACKOFF_SECONDS = 4, 0.5
_LONGEST_WAIT_SECONDS, _TIMEOUT_SECONDS, _LONGEST_DOWNLOAD_SECONDS = 900, 60, 600
_FAILURES_IN_AN_OUTAGE = 10
_TRANSIENT = (408, 429, 500, 502, 503, 504)


class FetchError(Exception):
    """`transient`: the server failed, rather than refused."""

    def __init__(self, reason: str, *, transient: bool = False) -> None:
        super().__init__(reason)
        self.transient = transient


class Fetcher:
    """One for all threads, so that the rate and any Retry-After hold for the whole run."""

    def __init__(self, per_second: float) -> None:
        self._interval, self._next_request = 1 / per_second, 0.0
        self._lock, self._local = threading.Lock(), threading.local()
        self._failures: Counter[str] = Counter()

    def get(self, url: str) -> bytes:
        try:
            scheme, host = urlsplit(url)[:2]
        except ValueError:
            scheme = host = ""
        if scheme not in ("http", "https"):
            raise FetchError("only http and https addresses are fetched")
        if self._failures[host] >= _FAILURES_IN_AN_OUTAGE:
            raise FetchError("the server kept failing, so it wasn't asked again in this run", transient=True)
        attempt = 0
        while True:
            try:
                content = self._request(url)
            except FetchError as error:
                attempt += 1
                if error.transient and attempt < _ATTEMPTS and self._failures[host] < _FAILURES_IN_AN_OUTAGE:
                    self._pause(_FIRST_BACKOFF_SECONDS * 2 ** (attempt - 1))
                    continue
                self._failures[host] = self._failures[host] + 1 if error.transient else 0
                raise
            self._failures[host] = 0
            return content

    def _pause(self, seconds: float) -> None:
        with self._lock:
            self._next_request = max(self._next_request, time.monotonic() + seconds)

    def _await_turn(self) -> None:
        while True:
            with self._lock:
                wait = self._next_request - time.monotonic()
                if wait <= 0:
                    self._next_request = time.monotonic() + self._interval
                    return
            time.sleep(wait)

    def _request(self, url: str) -> bytes:
        if not hasattr(self._local, "session"):
            self._local.session = requests.Session()
            self._local.session.headers["User-Agent"] = "Litfass (IIIF harvester)"
        self._await_turn()
        try:
            with self._local.session.get(url, timeout=_TIMEOUT_SECONDS, stream=True) as response:
                if response.status_code != 200:
                    self._heed_retry_after(response)
                    raise FetchError(
                        f"the server answered {response.status_code}",
                        transient=response.status_code in _TRANSIENT,
                    )
                content, deadline = bytearray(), time.monotonic() + _LONGEST_DOWNLOAD_SECONDS
                for chunk in response.iter_content(2**16):
                    content += chunk
                    if len(content) > MAX_BYTES or time.monotonic() > deadline:
                        raise FetchError(f"the answer is larger than {MAX_BYTES >> 20} MB, or doesn't end")
                return bytes(content)
        except (requests.TooManyRedirects, ValueError) as error:
            raise FetchError(
                f"the address, or where it leads, is unusable ({type(error).__name__})"
            ) from error
        except requests.RequestException as error:
            raise FetchError(
                f"the server can't be reached ({type(error).__name__})", transient=True
            ) from error

    def _heed_retry_after(self, response: requests.Response) -> None:
        try:
            seconds = Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
        except InvalidHeader:
            return
        if seconds > _LONGEST_WAIT_SECONDS:
            self._failures[urlsplit(response.url).netloc] = _FAILURES_IN_AN_OUTAGE
            raise FetchError(f"the server asks for a pause of {seconds / 60:.0f} minutes", transient=True)
        self._pause(seconds)
