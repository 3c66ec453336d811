"""Start servers and commands, and time them."""

import http.client
import json
import os
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

LITFASS = [sys.executable, "-m", "litfass"]
THESIS = [sys.executable, "-m", "benchmarks.thesis_stack"]


def _environment(command: Sequence[object]) -> dict[str, str]:
    """Each program chooses its own threads, whatever this process chose."""
    inherited = {
        key: value for key, value in os.environ.items() if not key.endswith(("_NUM_THREADS", "_THREADS_NUM"))
    }
    return inherited | ({"OPENBLAS_THREAD_TIMEOUT": "4"} if THESIS[-1] in command else {})


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_mb: int
    output: str


# A child's peak memory starts at its parent's, so a small process goes in between.
_MEASURE = (
    "import resource, subprocess, sys, time; start = time.perf_counter(); subprocess.run(sys.argv[1:], check=True); "
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def execute(*command: object) -> Finished:
    arguments = [sys.executable, "-c", _MEASURE, *map(str, command)]
    done = subprocess.run(arguments, env=_environment(command), capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    output, _, last = done.stdout.rstrip().rpartition("\n")
    seconds, peak = last.split()
    return Finished(
        round(float(seconds), 3), int(peak) // (2**20 if sys.platform == "darwin" else 2**10), output
    )


class Client:
    """One keep-alive connection to a server on this machine."""

    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)

    def request(self, path: str, image: bytes | None = None) -> bytes:
        body, headers = None, {}
        if image is not None:
            boundary = os.urandom(16).hex()  # A new one each time, as browsers and curl do.
            part = f'--{boundary}\r\nContent-Disposition: form-data; name="image"; filename="q.jpg"\r\n\r\n'
            body = part.encode() + image + f"\r\n--{boundary}--\r\n".encode()
            headers = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        for retry in (False, True):  # The server closes a connection that has been idle.
            try:
                self._connection.request("POST" if body else "GET", path, body, headers)
                response = self._connection.getresponse()
                break
            except ConnectionError:
                self._connection.close()
                if retry:
                    raise
        content = response.read()
        if response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}: {content[:300]!r}")
        return content

    def json(self, path: str, image: bytes | None = None) -> Any:
        return json.loads(self.request(path, image))


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    ready_seconds: float
    client: Client


@contextmanager
def serving(*command: object) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    started = time.perf_counter()
    arguments = [*map(str, command), "--port", str(port)]
    with subprocess.Popen(
        arguments, env=_environment(command), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            while process.poll() is None and time.perf_counter() < started + 300:
                with suppress(OSError):
                    Client(port).request("/healthz")
                    break
                time.sleep(0.01)
            else:
                raise RuntimeError(f"{command} didn't start")
            yield Server(port, process.pid, round(time.perf_counter() - started, 2), Client(port))
        finally:
            process.terminate()


def serving_litfass(store: Path, *options: object) -> Any:
    return serving(*LITFASS, "serve", "--store", store, *options)


def private_mb(master: int) -> int:
    """The most memory that any worker of a server holds and that isn't a mapped file (Linux only)."""
    workers = Path(f"/proc/{master}/task/{master}/children").read_text().split()
    return (
        max(
            int(Path(f"/proc/{pid}/status").read_text().partition("RssAnon:")[2].split()[0])
            for pid in workers
        )
        // 1024
    )


def milliseconds(action: Callable[[T], object], inputs: Iterable[T]) -> list[float]:
    times = []
    for value in inputs:
        started = time.perf_counter()
        action(value)
        times.append(1000 * (time.perf_counter() - started))
    return times


def median_ms(action: Callable[[T], object], inputs: Iterable[T]) -> float:
    return round(statistics.median(milliseconds(action, inputs)), 2)


def side_by_side(
    thesis: Callable[[T], object], ours: Callable[[T], object], inputs: Sequence[T]
) -> dict[str, float]:
    """Medians over alternating rounds, so that a noisy moment hits both."""
    times: tuple[list[float], list[float]] = ([], [])
    for _ in range(4):
        for action, taken in zip((thesis, ours), times, strict=True):
            taken += milliseconds(action, inputs)[1:]
    theirs, own = map(statistics.median, times)
    return {"thesis_ms": round(theirs, 1), "litfass_ms": round(own, 1), "speedup": round(theirs / own, 2)}
