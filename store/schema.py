"""The store's tables, as `docs/collections.md` describes them."""

from gnnrr.law.roles import ROLES

STORE_VERSION = 3
APPLICATION_ID = int.from_bytes(b"GNNR")
MAGIC = b"SQLite format 3\0"
TOKENIZER = "porter unicode61 remove_diacritics 2"
# A column of the index for each of our roles, one for any other label, and one for footnotes.
WORD_COLUMNS = (*ROLES, "OTHER", "NOTES")
REPAIR = "repair"  # the chore that a user's own DELETE leaves for the next writer

_OF_PRECEDENT = "(SELECT judgment FROM precedents WHERE key = old.precedent)"


def _noting_edits(table: str, judgment: str) -> list[str]:
    """gnnrr updates no row, and deletes a judgment's `record` first. So only a user sets these triggers off."""
    return [
        f"""CREATE TRIGGER {table}_{change.lower()}d AFTER {change} ON {table}
        BEGIN UPDATE record SET edited = 1 WHERE key = {judgment}; END"""
        for change in ("UPDATE", "DELETE")
    ]


RECORD_TABLES = [
    "CREATE TABLE record (key INTEGER PRIMARY KEY, entry TEXT NOT NULL, edited INTEGER NOT NULL DEFAULT 0)",
    "CREATE TABLE chores (name TEXT PRIMARY KEY) WITHOUT ROWID",
    *_noting_edits("judgments", "old.key"),
    *_noting_edits("sentences", "old.judgment"),
    *_noting_edits("provisions", "old.judgment"),
    *_noting_edits("precedents", "old.judgment"),
    *_noting_edits("citations", _OF_PRECEDENT),
    *(
        f"""CREATE TRIGGER {table}_removed AFTER DELETE ON {table} WHEN old.key IN (SELECT key FROM record)
        BEGIN INSERT OR IGNORE INTO chores VALUES ('{REPAIR}'); END"""
        for table in ("results", "judgments")
    ),
    "PRAGMA user_version = 2",
]
RESEARCH_TABLES = [
    "ALTER TABLE judgments ADD COLUMN forum TEXT",
    """CREATE TABLE overruled (
        precedent INTEGER PRIMARY KEY REFERENCES precedents ON DELETE CASCADE,
        overruled_by TEXT, confidence REAL, sentence INTEGER
    )""",
    *_noting_edits("overruled", _OF_PRECEDENT),
    # A user's own DELETE follows no foreign key, and the next precedent may take this one's.
    """CREATE TRIGGER precedent_gone AFTER DELETE ON precedents
    BEGIN DELETE FROM overruled WHERE precedent = old.key; END""",
    "CREATE TABLE vectors (judgment INTEGER PRIMARY KEY REFERENCES judgments ON DELETE CASCADE, vector BLOB)",
    "CREATE TABLE sentence_vectors (judgment INTEGER PRIMARY KEY REFERENCES judgments ON DELETE CASCADE, vectors BLOB)",
    "CREATE VIRTUAL TABLE forms USING fts5(text, content='', detail=none, columnsize=0, tokenize='ascii')",
    "PRAGMA user_version = 3",
]

_JUDGMENT_TABLES = f"""
CREATE TABLE results (key INTEGER PRIMARY KEY, id TEXT, source TEXT, sha256 TEXT, error TEXT, json BLOB NOT NULL);
CREATE INDEX results_by_id ON results (id);
CREATE INDEX results_by_content ON results (sha256);
CREATE TABLE judgments (
    key INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,
    id TEXT, title TEXT, court TEXT, date TEXT, number TEXT, citation TEXT, judges TEXT, outcome TEXT, holding TEXT
);
CREATE INDEX judgments_by_date ON judgments (date);
CREATE TABLE sentences (
    judgment INTEGER NOT NULL REFERENCES judgments ON DELETE CASCADE,
    number INTEGER NOT NULL, role TEXT, confidence REAL, paragraph TEXT, page INTEGER, quoted INTEGER, text TEXT
);
CREATE UNIQUE INDEX sentences_by_judgment ON sentences (judgment, number);
CREATE TABLE provisions (
    judgment INTEGER NOT NULL REFERENCES judgments ON DELETE CASCADE,
    provision TEXT, statute TEXT, statute_key TEXT, initials TEXT, year TEXT, sentences TEXT, roles TEXT
);
CREATE INDEX provisions_by_judgment ON provisions (judgment);
CREATE INDEX provisions_by_name ON provisions (provision, statute_key);
CREATE INDEX provisions_by_statute ON provisions (statute_key);
CREATE INDEX provisions_by_initials ON provisions (initials);
CREATE TABLE precedents (
    key INTEGER PRIMARY KEY, judgment INTEGER NOT NULL REFERENCES judgments ON DELETE CASCADE,
    name TEXT, treatment TEXT, confidence REAL, sentences TEXT, roles TEXT
);
CREATE INDEX precedents_by_judgment ON precedents (judgment);
CREATE INDEX precedents_by_name ON precedents (name);
CREATE TABLE citations (precedent INTEGER NOT NULL REFERENCES precedents ON DELETE CASCADE, citation TEXT, key TEXT);
CREATE INDEX citations_by_precedent ON citations (precedent);
CREATE INDEX citations_by_key ON citations (key);
CREATE TABLE name_words (word TEXT, name TEXT, PRIMARY KEY (word, name)) WITHOUT ROWID;
CREATE TABLE roles (role TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE VIRTUAL TABLE words USING fts5({", ".join(WORD_COLUMNS)}, content='', tokenize='{TOKENIZER}');
PRAGMA application_id = {APPLICATION_ID}
"""
TABLES = [*_JUDGMENT_TABLES.split(";"), *RECORD_TABLES, *RESEARCH_TABLES]
