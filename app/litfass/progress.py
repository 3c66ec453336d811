"""Messages and progress bars. Both go to stderr, and both are silent unless the logger is at INFO."""

import logging
import sys
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

log = logging.getLogger("litfass")


def progress_bar(description: str, total: int, unit: str = "images") -> "tqdm[NoReturn]":
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # Its thread would keep the indexer from forking.
    return tqdm(
        desc=description,
        total=total,
        unit=f" {unit}",
        disable=not log.isEnabledFor(logging.INFO),
        mininterval=0.2 if sys.stderr.isatty() else 15,
        smoothing=0.05,
        dynamic_ncols=True,
    )
