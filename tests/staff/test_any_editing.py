"""In any sequence of the staff's work, a level falls only where an editor has asked for it, and no edit is lost."""

import random
from typing import NamedTuple

import pytest

from desk import TABLE
from litfass.catalogue.levels import Level
from litfass.staff.editor import Editor
from litfass.store import StoreReader

STEPS = ["level"] * 3 + [
    "many",
    "tighten",
    "split",
    "split",
    "join",
    "join",
    "correct",
    "rescan",
    "rename",
    "rebuild",
]


class Standing(NamedTuple):
    level: Level
    title: str | None
    mates: frozenset[str]


def standings(library):
    return {
        item.path: Standing(
            Level.parse(item.level), item.metadata.get("title"), frozenset(one.path for one in pictures)
        )
        for pictures in library.objects("staff")
        for item in pictures
    }


@pytest.mark.parametrize("seed", range(25))
def test_levels_and_edits_hold(library, monkeypatch, seed):
    monkeypatch.setattr("litfass.indexing.levels._FEW", 2)
    chance = random.Random(seed)
    library.scan("P-1_r.png", "P-1_v.png", "P-2.png", "P-3.png", "P-4_r.png", "P-4_v.png", "stray.png")
    library.index(TABLE)
    reader = StoreReader(library.store)
    was_renamed = False
    for number in range(10):
        before = standings(library)
        snapshot = reader.snapshot()
        editor = Editor(reader, snapshot, "editor")
        pictures = {
            path: int(snapshot.layout.pictures[item.row]) for path, item in library.pictures("staff").items()
        }
        step = chance.choice(STEPS)
        level = chance.choice(list(Level))
        named = chance.sample(sorted(before), 4 if step in ("many", "tighten") else 1)
        name = named[0]
        other = chance.choice(sorted(before))
        meant = set().union(*(before[one].mates for one in named))
        expected = {path: one.level for path, one in before.items()}
        batch = None
        if step in ("level", "many", "tighten"):
            batch = editor.set_level(
                [pictures[one] for one in named], level, f"{number}", may_lift=step != "tighten"
            )
            expected |= {path: max(level, expected[path]) if step == "tighten" else level for path in meant}
        elif step == "split" and len(meant) > 1:
            batch = editor.split(pictures[name])
        elif step == "join" and other not in meant:
            batch = editor.join(pictures[name], library.id_of(other))
            meant |= before[other].mates
            expected |= dict.fromkeys(meant, max(expected[path] for path in meant))
        elif step == "correct":
            batch = editor.correct(pictures[name], {"title": f"Title {number}"})
        elif step == "rescan":
            library.scan(name)
            library.nightly()
        elif step == "rename":
            library.move(name, f"renamed{'x' * number}.png")
            library.nightly()
            expected[f"renamed{'x' * number}.png"] = expected.pop(name)
            was_renamed = True  # A rebuilt store doesn't know the row that a file had under another name.
        elif step == "rebuild" and not was_renamed:
            (library.store / "catalogue.sqlite").unlink()
            library.index(TABLE)

        after = standings(library)
        assert [path for path in after if after[path].level < expected[path]] == [], step
        if step in ("level", "many"):
            assert {after[path].level for path in meant} == {level}
        if step in ("rescan", "rebuild"):
            assert {path: one[1:] for path, one in after.items()} == {
                path: one[1:] for path, one in before.items()
            }
        if batch:
            undoing = Editor(reader, reader.snapshot(), "editor").undo(batch)
            assert standings(library) == before
            Editor(reader, reader.snapshot(), "editor").undo(undoing)
            assert standings(library) == after
