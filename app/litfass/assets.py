from pathlib import Path


def asset_folder(name: str) -> Path:
    """`templates` and `static` are inside the package in a wheel, and at the top of a checkout."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).is_dir() else package.parents[1] / name
