import os

import pytest

from litfass import machine


@pytest.mark.parametrize(("quota", "expected"), [("150000 100000", 2), ("max 100000", 6)])
def test_cores_follow_the_cpuset_and_the_cgroup(quota, expected, tmp_path, monkeypatch):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr(machine, "_CGROUP_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(6)), raising=False)
    assert machine.cores.__wrapped__() == expected
