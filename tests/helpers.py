import io
import json
import subprocess
import sys

from click.testing import CliRunner
from PIL import Image

import litfass
from litfass.cli import main

LITFASS = [sys.executable, "-m", "litfass"]
# For the tests whose point is neither the network nor the keypoints.
QUICK = {"descriptors": ["colour-histogram"], "identify": False}
QUICK_OPTIONS = ["--descriptor", "colour-histogram", "--no-identify"]
WITH_KEYPOINTS = {"descriptors": ["colour-histogram"]}


def cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def cli_json(*arguments):
    return json.loads(cli(*arguments, "--json").stdout)


def python(code, *arguments, **options):
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def ids_by_path(store):
    collection = litfass.Collection(store)
    objects = collection.sample(len(collection))
    return {item.path: item.id for front in objects for item in collection.pictures_of(front.id)}


def counts(report):
    return report.added, report.updated, report.unchanged, report.removed


def encode(image, kind, **options):
    buffer = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(buffer, kind, **options)
    return buffer.getvalue()


def upload(content):
    return {
        "image": (io.BytesIO(content if isinstance(content, bytes) else content.read_bytes()), "upload.jpg")
    }
