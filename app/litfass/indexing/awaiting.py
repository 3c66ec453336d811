"""A run that was to import a table fails. The nightly run that follows must not publish what the table restricts."""

from pathlib import Path

from litfass.errors import SourceError
from litfass.indexing.options import IndexOptions, is_same_location
from litfass.sources.table import read_table
from litfass.store.runs import Run
from litfass.store.writer import StoreWriter


def awaited_after_failure(writer: StoreWriter, options: IndexOptions) -> str:
    """The failed run's table, unless the store knows it already or it plainly restricts nothing."""
    is_known = any(is_same_location(origin.location, options.table) for origin in writer.origins())
    has_rules = bool(options.withhold or options.access or options.publish_only or options.columns)
    if not (options.table and Path(options.table).is_file()) or (is_known and not has_rules):
        return ""
    try:
        headers = read_table(Path(options.table), options.columns, options.encoding).headers
    except SourceError:
        return options.table
    has_rules = bool(options.withhold or options.access or options.publish_only)
    can_restrict = has_rules or any(map(writer.state.configuration.policy.decides_access, headers))
    return options.table if can_restrict else ""


def still_awaited(run: Run, options: IndexOptions) -> list[str]:
    """The question for the keeper, unless this run imports a table or forgets that one."""
    if options.metadata or any(is_same_location(run.awaited_table, table) for table in options.forget_tables):
        run.awaited_table = ""
    if not run.awaited_table:
        return []
    return [
        f"A run that was to import {run.awaited_table} failed, and that table may restrict pictures, so no new file "
        "was added. Import it with --metadata, or use --forget-table."
    ]
