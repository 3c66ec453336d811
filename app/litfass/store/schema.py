"""The catalogue's tables. A commit here is the truth about every other file but the decisions.

docs/architecture.md has the invariants.
"""

from litfass.store.database import Database

FORMAT_VERSION = 3
CATALOGUE_FILE = "catalogue.sqlite"
LOCK_FILE = "writer.lock"

UNUSUAL_ITEM = "retired OR derivative OR unchecked OR picture != serial"
WORDS_TABLE = (
    "CREATE VIRTUAL TABLE words USING fts5 (title, record, ends, lettering, tokenize = ascii, columnsize = 0)"
)

CROPS_TABLES = """
CREATE TABLE IF NOT EXISTS crops (serial INTEGER PRIMARY KEY, found TEXT NOT NULL, applied TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS unapplied_crops ON crops (serial) WHERE found != applied"""

_TABLES = f"""
CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE commits (generation INTEGER PRIMARY KEY, token TEXT NOT NULL);
CREATE TABLE sources (
    source INTEGER PRIMARY KEY AUTOINCREMENT, location BLOB NOT NULL UNIQUE,
    includes TEXT NOT NULL DEFAULT '[]', excludes TEXT NOT NULL DEFAULT '[]'
);

CREATE TABLE items (
    serial INTEGER PRIMARY KEY, row INTEGER, id TEXT NOT NULL, picture INTEGER NOT NULL, twin INTEGER,
    source INTEGER NOT NULL, path BLOB NOT NULL, page INTEGER NOT NULL, pages INTEGER NOT NULL, sheet TEXT,
    size INTEGER NOT NULL, version INTEGER NOT NULL, digest BLOB NOT NULL,
    width INTEGER NOT NULL, height INTEGER NOT NULL,
    retired INTEGER NOT NULL DEFAULT 0, derivative INTEGER NOT NULL DEFAULT 0,
    unchecked INTEGER NOT NULL DEFAULT 0, generation INTEGER NOT NULL
);
CREATE INDEX items_by_id ON items (id);
CREATE INDEX items_by_digest ON items (digest, page);
CREATE INDEX items_by_picture ON items (picture);
CREATE INDEX items_by_source ON items (source);
CREATE INDEX items_by_sheet ON items (sheet) WHERE sheet IS NOT NULL;
CREATE INDEX twins ON items (twin) WHERE twin IS NOT NULL;
CREATE INDEX unusual_items ON items (serial, row, picture, retired, derivative, unchecked) WHERE {UNUSUAL_ITEM};
CREATE TABLE names (key TEXT, fit INTEGER, serial INTEGER, PRIMARY KEY (key, fit, serial)) WITHOUT ROWID;

CREATE TABLE origins (origin INTEGER PRIMARY KEY AUTOINCREMENT, description TEXT NOT NULL);
CREATE TABLE records (
    record INTEGER PRIMARY KEY, origin INTEGER NOT NULL, name TEXT NOT NULL, line INTEGER NOT NULL,
    revision INTEGER NOT NULL, state INTEGER NOT NULL, restricts INTEGER NOT NULL DEFAULT 0,
    sound INTEGER NOT NULL DEFAULT 1, problem TEXT NOT NULL DEFAULT '', statement BLOB NOT NULL
);
CREATE INDEX records_by_origin ON records (origin);
CREATE INDEX restricting_records ON records (record) WHERE restricts;
CREATE INDEX records_with_problems ON records (origin, line) WHERE problem != '' AND state = 0;
CREATE TABLE sought (key TEXT, record INTEGER, PRIMARY KEY (key, record)) WITHOUT ROWID;
CREATE TABLE links (
    record INTEGER, picture INTEGER, fit INTEGER NOT NULL, shared INTEGER NOT NULL, PRIMARY KEY (record, picture)
) WITHOUT ROWID;
CREATE INDEX links_by_picture ON links (picture, fit, shared);

CREATE TABLE cards (
    picture INTEGER PRIMARY KEY, first_year INTEGER NOT NULL, last_year INTEGER NOT NULL, facets TEXT NOT NULL,
    shelf_mark TEXT, described INTEGER NOT NULL, generation INTEGER NOT NULL, metadata TEXT NOT NULL
);
CREATE INDEX cards_by_generation ON cards (generation);
CREATE INDEX cards_by_shelf_mark ON cards (shelf_mark) WHERE shelf_mark IS NOT NULL;
CREATE INDEX undescribed_cards ON cards (picture) WHERE NOT described;
CREATE TABLE members (picture INTEGER PRIMARY KEY, object INTEGER NOT NULL, position INTEGER NOT NULL);
CREATE INDEX members_by_object ON members (object);
CREATE TABLE restrictions (
    picture INTEGER NOT NULL, level INTEGER NOT NULL, until INTEGER NOT NULL, spreads INTEGER NOT NULL,
    code INTEGER NOT NULL, cause TEXT NOT NULL, record INTEGER
);
CREATE INDEX restrictions_by_picture ON restrictions (picture, level, until, spreads, code);
{WORDS_TABLE};
INSERT INTO words (words, rank) VALUES ('automerge', 16);

CREATE TABLE matrices (
    fingerprint TEXT PRIMARY KEY, name TEXT NOT NULL, recipe TEXT NOT NULL,
    dtype TEXT NOT NULL, length INTEGER NOT NULL, file TEXT NOT NULL, position INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS checksums (
    fingerprint TEXT, stop INTEGER, checksum BLOB, PRIMARY KEY (fingerprint, stop)
) WITHOUT ROWID;
CREATE TABLE index_parts (
    fingerprint TEXT, start INTEGER, stop INTEGER NOT NULL, folder TEXT NOT NULL, PRIMARY KEY (fingerprint, start)
) WITHOUT ROWID;
CREATE TABLE progress (derivation TEXT PRIMARY KEY, rows INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE copies (serial INTEGER, other INTEGER, PRIMARY KEY (serial, other)) WITHOUT ROWID;
CREATE TABLE guarded (serial INTEGER PRIMARY KEY);
{CROPS_TABLES};
PRAGMA user_version = {FORMAT_VERSION}
"""


def create_tables(db: Database) -> None:
    """Create the current format's tables, inside the caller's transaction."""
    for statement in _TABLES.split(";\n"):
        db.execute(statement)
