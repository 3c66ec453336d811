"""After any sequence of file events, table events, failed runs and decisions, nothing restricted is public.

The oracle knows nothing of ids, links or objects. It only tracks which artwork was ever under a restricted name.
"""

import shutil
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import litfass
from library import Library, which_artwork
from litfass.store.writer import StoreWriter

STEMS = ["a", "b", "c"]
PATHS = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "", "box/", "master/"]),
    st.sampled_from(STEMS),
    st.sampled_from([".png", ".png", ".tif", "_v.png"]),
)


def stem_of(path):
    return path.rpartition("/")[2][0]


def name_of(path):
    return path.rpartition(".")[0]


class KilledError(Exception):
    pass


class DailyWork(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.library = Library(Path(tempfile.mkdtemp()))
        self.artworks = count(1)
        self.files = {}  # Path -> artwork.
        self.indexed = {}  # The same, as of the last whole run.
        self.seen = {0}
        self.words = dict.fromkeys(STEMS, False)  # Whether the table's last word on each name restricts.
        self.by_table = {stem: set() for stem in STEMS}  # Artworks that were under a restricted name.
        self.by_decision = {}  # A withheld name -> the artworks that were under it.
        self.released = set()
        self.was_public = set()
        self.is_settled = True

    @initialize(paths=st.lists(PATHS, min_size=2, max_size=4), restricted=st.sets(st.sampled_from(STEMS)))
    def start(self, paths, restricted):
        self.library.scan("steady.png", art=0)
        for path in paths:
            self.scan(path, then_run=False)
        self.export(restricted, set(), "whole", then_run=False)
        self.library.index(metadata=self.library.table)
        self.settle()

    def settle(self):
        self.indexed = dict(self.files)
        for path, artwork in self.files.items():
            if self.words[stem_of(path)]:
                self.by_table[stem_of(path)].add(artwork)
            self.by_decision.get(name_of(path), set()).add(artwork)

    def maybe_run(self, then_run):
        self.is_settled = False
        if then_run:
            self.run()

    @rule(path=PATHS, then_run=st.booleans())
    def scan(self, path, then_run):
        self.files[path] = next(self.artworks)
        self.seen.add(self.files[path])
        self.library.scan(path, art=self.files[path])
        self.maybe_run(then_run)

    @precondition(lambda self: self.files)
    @rule(data=st.data(), to=PATHS, how=st.sampled_from(["copy", "move", "delete"]), then_run=st.booleans())
    def file_event(self, data, to, how, then_run):
        path = data.draw(st.sampled_from(sorted(self.files)))
        if how == "delete":
            self.library.delete(path)
            del self.files[path]
        elif to != path:
            getattr(self.library, how)(path, to)
            self.files[to] = self.files[path] if how == "copy" else self.files.pop(path)
        self.maybe_run(then_run)

    @rule(
        restricted=st.sets(st.sampled_from(STEMS)),
        omitted=st.sets(st.sampled_from(STEMS), max_size=1),
        how=st.sampled_from(["whole", "whole", "stray separator", "cut off", "renamed column"]),
        then_run=st.just(True),
    )
    def export(self, restricted, omitted, how, then_run):
        stems = [stem for stem in STEMS if stem not in omitted]
        rows = [f"{stem};Title {stem};{'ja' if stem in restricted else ''}\n" for stem in stems]
        words = {stem: stem in restricted for stem in stems}
        if how == "stray separator":
            rows[0] = rows[0].replace("Title", "Title;")
            words[stems[0]] = True
        elif how == "cut off":
            rows[-1] = rows[-1][:5]
            words[stems[-1]] = True
        header = "Zugang" if how == "renamed column" else "gesperrt"
        self.library.export(f"file;title;{header}\nsteady;Steady;\n" + "".join(rows))
        for stem, restricts in words.items():
            if how != "renamed column":
                self.words[stem] = restricts
                self.by_table[stem] = self.by_table[stem] if restricts else set()
        self.maybe_run(then_run)

    @rule()
    def run(self):
        if not self.library.nightly(allow_mass_removal=True, allow_mass_release=True).refused:
            self.settle()
            self.is_settled = True

    @rule(commits=st.integers(0, 2))
    def killed_run(self, commits):
        change, calls = StoreWriter.change, count()

        def dying(writer, **options):
            if next(calls) == commits:
                raise KilledError
            return change(writer, **options)

        with mock.patch.object(StoreWriter, "change", dying), suppress(KilledError):
            self.library.nightly()

    @rule()
    def mistyped_run(self):
        with suppress(litfass.LitfassError):
            self.library.nightly(metadata=self.library.table, facets=["nothing"])

    @rule()
    def compact(self):
        litfass.compact(self.library.store)

    @precondition(lambda self: self.is_settled and self.files)
    @rule(data=st.data())
    def withhold(self, data):
        pictures = self.library.pictures("staff")
        path = data.draw(st.sampled_from(sorted(pictures.keys() - {"steady.png"})))
        litfass.withhold(pictures[path].id, store=self.library.store)
        self.by_decision.setdefault(name_of(path), set()).add(self.files[path])
        self.released.discard(self.files[path])

    @precondition(lambda self: self.is_settled)
    @rule(data=st.data())
    def release(self, data):
        pictures = self.library.pictures("staff")
        if hidden := sorted(pictures.keys() - self.library.public()):
            chosen = pictures[data.draw(st.sampled_from(hidden))]
            litfass.release(chosen.id, store=self.library.store)
            # The keeper has freed this object, and with it whatever was hidden for its sake.
            freed = {stem_of(item.path) for item in pictures.values() if item.object.id == chosen.object.id}
            artworks = {artwork for path, artwork in self.files.items() if stem_of(path) in freed}
            self.released |= artworks
            self.by_decision = {
                name: covered
                for name, covered in self.by_decision.items()
                if stem_of(name) not in freed and not covered & artworks
            }

    def public_artworks(self):
        collection = self.library.collection()
        return {
            which_artwork(collection.preview(item.id), self.seen) for item in self.library.pictures().values()
        }

    @invariant()
    def nothing_restricted_is_public(self):
        public = self.public_artworks()
        restricted = set().union(*self.by_table.values(), *self.by_decision.values())
        # Even a run that didn't finish must not have shown a file that it found under a restricted name.
        restricted |= {
            artwork
            for path, artwork in self.files.items()
            if self.words[stem_of(path)] and artwork not in self.was_public
        }
        assert not public & restricted - self.released
        assert 0 in public, "hiding everything is no way to pass"
        self.was_public |= public

    def teardown(self):
        shutil.rmtree(self.library.folder)


TestDailyWork = DailyWork.TestCase
TestDailyWork.settings = settings(max_examples=40, stateful_step_count=20)
