import pytest

from litfass.sources.table import read_table


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read a table from its text or bytes."""
    path = tmp_path_factory.mktemp("tables") / "table"

    def read(content, *arguments, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, *arguments, **options)

    return read
