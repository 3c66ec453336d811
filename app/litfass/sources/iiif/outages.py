"""Give up on a server that is down, but not on one that merely has a row of broken files."""

import random
import threading
from collections import Counter
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from litfass.sources.iiif.fetching import FetchError, LongPauseError, ServerError, UnavailableError

Job = TypeVar("Job", bound=Hashable)
Result = TypeVar("Result")

_FAILURES_IN_A_ROW = 10
_SPOT_CHECKS = 5


class OutageGuard(Generic[Job, Result]):
    """Runs downloads, and counts each server's failures.

    Args:
        download: Does one job, with or without retries.
        jobs_at: Lists the jobs that a host has. A few are tried before it counts as down.
    """

    def __init__(self, download: Callable[[Job, bool], Result], jobs_at: Callable[[str], list[Job]]) -> None:
        self._download = download
        self._jobs_at = jobs_at
        self._failures: Counter[str] = Counter()
        self._failed: set[Job] = set()
        self._last_success: dict[str, Job] = {}
        self._down: set[str] = set()
        self._lock = threading.Lock()

    def run(self, job: Job, host: str) -> Result:
        """Do a job, unless its host is down. Raises `FetchError`."""
        with self._lock:
            if self._failures[host] >= _FAILURES_IN_A_ROW and host not in self._down:
                if self._passes_spot_check(host):
                    self._failures[host] = 0
                else:
                    self._down.add(host)
        if host in self._down:
            raise UnavailableError("the server kept failing, so it wasn't asked again in this run")
        return self._attempt(job, host, retry=True)

    def _attempt(self, job: Job, host: str, *, retry: bool) -> Result:
        try:
            result = self._download(job, retry)
        except FetchError as error:
            self._failed.add(job)
            # A refusal, such as 404, shows that the server works.
            self._failures[host] = self._failures[host] + 1 if isinstance(error, ServerError) else 0
            if isinstance(error, LongPauseError):
                self._down.add(host)
            raise
        self._failures[host] = 0
        self._last_success[host] = job
        return result

    def _passes_spot_check(self, host: str) -> bool:
        """Whether the last job that worked, the last one listed or one of a few others works."""
        untried = [job for job in self._jobs_at(host) if job not in self._failed]
        # Drawn anew each time, so that no broken files can hide the same good ones in every run.
        checks = untried[-1:] + random.sample(untried[:-1], min(_SPOT_CHECKS, len(untried[:-1])))
        if host in self._last_success:
            checks.insert(0, self._last_success[host])
        for job in checks[:_SPOT_CHECKS]:
            try:
                self._attempt(job, host, retry=False)
            except LongPauseError:
                return False
            except FetchError:
                continue
            return True
        return False
