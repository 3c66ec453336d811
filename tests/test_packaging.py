import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from benchmarks.harness import serving

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent


def pip(*arguments):
    subprocess.run(
        [sys.executable, "-m", "pip", "--quiet", *arguments, "--no-deps", "--no-build-isolation"], check=True
    )


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_serves_outside_the_checkout(origin, demo_store, posters, tmp_path, monkeypatch):
    if origin == "wheel":
        pip("wheel", ROOT, "--wheel-dir", tmp_path)
    elif not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    pip("install", next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}"), "--target", tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    monkeypatch.chdir(tmp_path)
    with (tmp_path / "site/litfass/static/site.css").open("a") as styles:
        styles.write("/* installed */")
    with serving(tmp_path / "site/bin/litfass", "serve", "--store", demo_store) as server:
        assert b"Find it by its picture" in server.client.request("/")
        assert server.client.request("/static/site.css").endswith(b"/* installed */")


def test_wsgi_answers_under_preload(demo_store, posters, monkeypatch):
    monkeypatch.setenv("LITFASS_STORE", str(demo_store))
    launch = f'exec "{BIN}/gunicorn" --no-control-socket --chdir "{ROOT}" --preload -w 2 --bind 127.0.0.1:$1 wsgi:app'
    with serving("sh", "-c", launch) as server:
        assert server.client.json("/api/search", posters[0].read_bytes())["matches"][0]["kind"] == "copy"


def test_the_dockerfile_lints_and_its_commands_work(source, store, monkeypatch):
    subprocess.run([shutil.which("hadolint", path=BIN), ROOT / "Dockerfile"], check=True)
    dockerfile = (ROOT / "Dockerfile").read_text()

    def command(pattern):
        return json.loads(re.search(rf"^{pattern} (\[.*\])$", dockerfile, re.MULTILINE)[1])

    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("LITFASS_STORE", str(store))
    monkeypatch.setenv("LITFASS_PORT", "tcp://127.0.0.1:80")  # As Kubernetes sets it.
    start = [source if word == "/images" else word for word in command("ENTRYPOINT") + command("CMD")]
    with serving(*start, "--no-siglip2", "--no-ocr", "--no-map") as server:
        monkeypatch.setenv("LITFASS_PORT", str(server.port))
        assert server.client.json("/healthz")["items"] > 0
        assert subprocess.run(command("HEALTHCHECK .* CMD")).returncode == 0
    assert subprocess.run(command("HEALTHCHECK .* CMD"), capture_output=True).returncode != 0


def test_the_image_keeps_its_caches_on_a_volume():
    dockerfile = (ROOT / "Dockerfile").read_text()
    volumes = json.loads(re.search(r"^VOLUME (.*)$", dockerfile, re.MULTILINE)[1])
    for name in ("LITFASS_CACHE", "HF_HOME", "TORCH_HOME"):
        folder = Path(re.search(rf"{name}=(\S+)", dockerfile)[1])
        assert any(folder.is_relative_to(volume) for volume in volumes), name


def test_the_image_gets_wsgi_py():
    assert "COPY wsgi.py" in (ROOT / "Dockerfile").read_text()
    assert "!wsgi.py" in (ROOT / ".dockerignore").read_text().split()


def test_requirements_and_the_all_extra_follow_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pinned = dict(re.findall(r"^([\w-]+)==(\S+)", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
    for requirement in map(Requirement, project["dependencies"]):
        assert pinned[requirement.name] in requirement.specifier
    extras = project["optional-dependencies"]
    assert Requirement(extras["all"][0]).extras == extras.keys() - {"all", "dev"}
