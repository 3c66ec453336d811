"""--include and --exclude: which of a source's files are indexed."""

import fnmatch
import os
import re
from collections.abc import Callable, Sequence

from litfass.sources.source import Listing


def bare_glob(glob: str) -> str:
    """The form in which globs are compared: "./Work/" is "work"."""
    return glob.replace("\\", "/").removeprefix("./").removeprefix("**/").strip("/").lower()


def glob_test(globs: Sequence[str]) -> Callable[[bytes], object]:
    """A test of whether any glob fits a path, its end, or a folder in it. Case doesn't count."""
    forms = [form.format(bare_glob(glob)) for glob in globs for form in ("{}", "{}/*", "*/{}", "*/{}/*")]
    pattern = re.compile("|".join(map(fnmatch.translate, forms)), re.IGNORECASE)
    return lambda path: pattern.match(os.fsdecode(path))


def select(listing: Listing, includes: Sequence[str], excludes: Sequence[str]) -> None:
    """Remove from a listing the files that are excluded or, if there are includes, not included."""
    if not (includes or excludes):
        return
    is_included = glob_test(includes or ["*"])
    is_excluded = glob_test(excludes) if excludes else lambda _: False
    for path in [path for path in listing.files if is_excluded(path) or not is_included(path)]:
        del listing.files[path]
        listing.records.pop(path, None)
        listing.other_files += 1
    listing.failures = {path: reason for path, reason in listing.failures.items() if not is_excluded(path)}
