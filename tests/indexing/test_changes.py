from hypothesis import given
from hypothesis import strategies as st

from litfass.indexing.changes import find_changes
from litfass.sources import Listing
from litfass.store import FileState

folders = st.dictionaries(
    st.sampled_from([b"a", b"b", b"c", b"d/a", b"d/b"]), st.sampled_from([b"1", b"2", b"3", b"44"])
)


@given(folders, folders)
def test_applying_the_changes_turns_any_folder_into_any_other(before, after):
    known = {
        row: FileState(1, path, len(content), 0, content)
        for row, (path, content) in enumerate(before.items())
    }
    listing = Listing(
        {path: (len(content), int(before.get(path) != content)) for path, content in after.items()}
    )
    changes = find_changes(known, {1: listing}, lambda file: after[file.path])
    dropped = [
        *changes.displaced,
        *changes.gone[1],
        *(file.replaces for file in changes.pending if file.replaces is not None),
    ]
    kept = [file for row, file in (known | changes.touched | changes.moved).items() if row not in dropped]
    assert sorted(
        [(file.path, file.digest) for file in kept]
        + [(file.path, after[file.path]) for file in changes.pending]
    ) == sorted(after.items())
    assert not {after[file.path] for file in changes.pending} & {known[row].digest for row in dropped}
