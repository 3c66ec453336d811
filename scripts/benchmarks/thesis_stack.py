"""The baseline: Flask, efficientnet-pytorch in eager mode, a full Pillow decode, a NumPy product.

Its weights are random, which takes the same time as real ones.
"""

import time
from pathlib import Path
from typing import IO, Any

import click
import numpy as np
import torch
from efficientnet_pytorch import EfficientNet
from flask import Flask, request
from PIL import Image
from torchvision import transforms

_MODEL = EfficientNet.from_name("efficientnet-b0").eval()
_PREPARE = transforms.Compose(
    [
        transforms.Resize((224, 224)),
        transforms.ToTensor(),
        transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
    ]
)


def _load(file: Path | IO[bytes]) -> Any:
    return _PREPARE(Image.open(file).convert("RGB"))


def _embed(batch: torch.Tensor) -> Any:
    with torch.inference_mode():
        return torch.nn.functional.normalize(_MODEL.extract_features(batch).mean((2, 3))).numpy()


def _load_batch(files: list[Path]) -> torch.Tensor:
    return torch.stack([_load(file) for file in files])


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("folder", type=Path)
@click.argument("matrix", type=Path)
@click.option("--batch", default=4)
def index(folder: Path, matrix: Path, batch: int) -> None:
    """Prints the seconds taken, imports aside."""
    started = time.perf_counter()
    files: Any = sorted(folder.rglob("*.jpg"))
    loader = torch.utils.data.DataLoader(files, batch, num_workers=2, collate_fn=_load_batch)
    np.save(matrix, np.concatenate([_embed(pictures) for pictures in loader]))
    print(time.perf_counter() - started)


@main.command()
@click.argument("matrix", type=Path)
@click.option("--port", type=int)
def serve(matrix: Path, port: int) -> None:
    vectors, app = np.load(matrix), Flask(__name__)
    app.add_url_rule("/healthz", view_func=lambda: "ok")

    @app.post("/api/search")
    def search() -> dict[str, Any]:
        distances = 1 - vectors @ _embed(_load(request.files["image"].stream)[None])[0]
        best = np.argpartition(distances, 20)[:20]
        return {
            "results": [
                {"id": int(row), "distance": float(distances[row])}
                for row in best[np.argsort(distances[best])]
            ]
        }

    app.run("127.0.0.1", port, threaded=False)


if __name__ == "__main__":
    main()
