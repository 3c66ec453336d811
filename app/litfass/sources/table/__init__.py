"""Read a catalogue export (CSV, TSV, xlsx or JSON Lines) as people really save it.

A format's reader gives sheets of text cells. `header` finds a sheet's header, `layout` says what each
column is, and `rows` turns the lines below into rows, marking those that can't be trusted.
"""

from litfass.sources.table.model import Row, Table
from litfass.sources.table.reading import MAX_TABLE_BYTES, read_table

__all__ = ["MAX_TABLE_BYTES", "Row", "Table", "read_table"]
