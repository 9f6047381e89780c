"""The tables of the knowledge base. A `checksum` is its table's last column, and covers what cannot be derived."""

# Migration n takes format n - 1 to format n. Append only: a released one is never edited.
MIGRATIONS: list[tuple[str, ...]] = [
    (
        "CREATE TABLE ledger (number INTEGER PRIMARY KEY, line TEXT NOT NULL)",
        "CREATE TABLE classes (class INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, checksum INTEGER)",
        """CREATE TABLE harvests (
            class INTEGER PRIMARY KEY REFERENCES classes ON DELETE CASCADE, request TEXT NOT NULL,
            findings TEXT NOT NULL, changes TEXT NOT NULL, language TEXT NOT NULL, passed_over BLOB NOT NULL,
            size INTEGER NOT NULL, checksum INTEGER)""",
        """CREATE TABLE sessions (
            number INTEGER PRIMARY KEY AUTOINCREMENT, class INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
            finished TEXT NOT NULL, seconds REAL NOT NULL, index_version TEXT NOT NULL,
            candidates INTEGER NOT NULL, accepted INTEGER NOT NULL, stop TEXT NOT NULL, checksum INTEGER)""",
        # A row as harvested is `original` and never changes. A decision hides it behind an edited copy.
        """CREATE TABLE rows (
            row INTEGER PRIMARY KEY, hidden INTEGER NOT NULL DEFAULT 0,
            class INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE, original INTEGER NOT NULL,
            id TEXT NOT NULL, name TEXT NOT NULL, aliases TEXT NOT NULL, found_as TEXT NOT NULL,
            rank INTEGER, previous_rank INTEGER, confidence REAL NOT NULL, above_cut INTEGER NOT NULL, mark TEXT,
            seed INTEGER NOT NULL, round INTEGER NOT NULL, extractors TEXT NOT NULL, scores TEXT NOT NULL,
            hits INTEGER NOT NULL, volume INTEGER NOT NULL, page TEXT, checksum INTEGER)""",
        "CREATE INDEX rows_by_id ON rows (class, id)",
        "CREATE INDEX rows_by_class ON rows (class)",
        """CREATE TABLE evidence (
            row INTEGER PRIMARY KEY REFERENCES rows ON DELETE CASCADE, quotes TEXT NOT NULL, checksum INTEGER)""",
        """CREATE TABLE spellings (
            row INTEGER NOT NULL REFERENCES rows ON DELETE CASCADE, key TEXT NOT NULL,
            PRIMARY KEY (row, key)) WITHOUT ROWID""",
        "CREATE INDEX spellings_by_key ON spellings (key)",
        """CREATE TABLE identities (
            class INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE, spelling TEXT NOT NULL,
            id TEXT NOT NULL, inherited INTEGER NOT NULL, checksum INTEGER, PRIMARY KEY (class, spelling))""",
        # The entries of the ledger that are decisions still in force.
        """CREATE TABLE decisions (
            number INTEGER PRIMARY KEY REFERENCES ledger, class INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
            action TEXT NOT NULL)""",
        "CREATE INDEX decisions_by_action ON decisions (class, action)",
    ),
    (
        """CREATE TABLE earlier_lists (
            number INTEGER PRIMARY KEY, class INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
            list BLOB NOT NULL, checksum INTEGER)""",
        """CREATE TABLE bases (
            number INTEGER PRIMARY KEY, class INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
            key TEXT NOT NULL, part TEXT NOT NULL, value BLOB NOT NULL, checksum INTEGER)""",
    ),
]
# In a file older than this, the look-up keys and the rows that decisions made are worked out anew.
DERIVED_AS_OF = 2
