import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from litfass.images import Size
from litfass.tiling import pyramids
from litfass.tiling.cache import PyramidCache
from litfass.tiling.pyramids import Pyramids, Scan

SCAN = Scan(b"digest", 1, Size(2000, 3000), b"preview", lambda: Path("scan.jpg"))


@pytest.fixture
def cache(tmp_path):
    return PyramidCache(tmp_path / "tiles", 250)


@pytest.fixture
def builder(monkeypatch, tmp_path):
    """Put a shell command in the builder's place. Returns a function that counts its runs."""

    def replace(command):
        script = f'echo >> "{tmp_path}/runs"; {command}'
        monkeypatch.setattr(pyramids, "_BUILDER", ["sh", "-c", script])
        return lambda: len((tmp_path / "runs").read_text())

    return replace


def add(cache, key, used):
    with cache.workspace() as workspace:
        (workspace.folder / "built").write_bytes(bytes(100))
        os.utime(workspace.folder / "built", (used, used))
        cache.add(key, workspace.folder / "built")


def test_the_least_recently_used_pyramid_makes_room(cache):
    add(cache, "a", used=1)
    add(cache, "b", used=2)
    cache.find("a")
    add(cache, "c", used=3)
    assert [key for key in "abc" if cache.find(key)] == ["a", "c"]


def test_the_folder_is_private(cache):
    cache.folder.mkdir(mode=0o755)
    add(cache, "a", used=1)
    assert cache.folder.stat().st_mode & 0o777 == 0o700


def test_what_a_killed_build_has_left_is_cleared(cache):
    (cache.folder / "building").mkdir(parents=True)
    (cache.folder / "building/pyramid.tif").touch()
    with cache.workspace() as workspace:
        assert list(workspace.folder.iterdir()) == []


def test_workers_that_ask_at_once_share_one_build(cache, builder):
    runs = builder('sleep 0.1; touch "$TMPDIR/pyramid.tif"')
    workers = [Pyramids(cache), Pyramids(cache)]
    with ThreadPoolExecutor(8) as pool:
        files = set(pool.map(lambda worker: worker.get(SCAN), 4 * workers))
    assert files == {cache.folder / f"{SCAN.key}.tif"}
    assert runs() == 1


def test_a_crash_leaves_nothing_and_is_not_repeated(cache, builder):
    runs = builder('touch "$TMPDIR/pyramid.tif"; kill -KILL $$')
    assert [Pyramids(cache).get(SCAN) for _ in range(2)] == [None, None]
    assert runs() == 1
    assert list(cache.folder.rglob("*.tif")) == []


def test_a_slow_build_goes_on_without_the_request(cache, builder, monkeypatch):
    runs = builder('sleep 0.2; touch "$TMPDIR/pyramid.tif"')
    worker = Pyramids(cache)
    with monkeypatch.context() as impatient:
        impatient.setattr(pyramids, "_LONGEST_WAIT_SECONDS", 0.01)
        assert worker.get(SCAN) is None
    assert worker.get(SCAN)
    assert runs() == 1


def test_a_cache_that_cannot_be_written_is_no_error(tmp_path):
    (tmp_path / "file").touch()
    assert Pyramids(PyramidCache(tmp_path / "file/tiles", 250)).get(SCAN) is None


def test_a_lower_limit_shrinks_the_cache_and_a_higher_one_forgets_failures(cache):
    add(cache, "a", used=1)
    add(cache, "b", used=2)
    smaller = PyramidCache(cache.folder, 150)
    smaller.trim()
    assert [key for key in "ab" if cache.find(key)] == ["b"]
    smaller.note_failure("c")
    assert (smaller.has_failed("c"), cache.has_failed("c")) == (True, False)
