import subprocess
import sys
from pathlib import Path

from benchmarks.harness import serving_litfass


def test_schemathesis_finds_no_server_error_or_wrong_schema(demo_store, tmp_path, monkeypatch):
    monkeypatch.setenv("LITFASS_SEGMENTER", "none")
    with serving_litfass(demo_store) as server:
        base = f"http://127.0.0.1:{server.port}"
        checks = "not_a_server_error,response_schema_conformance"
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{base}/api/openapi.json",
            "--url",
            base,
            "--checks",
            checks,
        ]
        done = subprocess.run(
            [*command, "--seed", "1", "--max-examples", "100", "--phases", "coverage,fuzzing"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout[-4000:]
