"""The index of one file for one language pair: its units in SQLite, and their keys in Tantivy."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import msgspec
from rapidfuzz.distance import Indel

from segscore.memory.fuzzy_index import FuzzyIndex
from segscore.memory.rates import (
    CONTEXT_PERCENT,
    EXACT_PERCENT,
    MIN_PERCENT,
    SAME_WORDS_PERCENT,
    build_key,
    compute_key_percent,
    normalize_tagged,
    normalize_wording,
)
from segscore.scoring.preprocessing.validation import is_scorable
from segscore.segments import Code, MemoryMatch, Segment

_DATABASE_FILE, _KEYS_DIRECTORY = "units.sqlite", "keys"
# The units read for one digest, newest first. A memory may hold thousands for "OK" or "Step 1".
_MAX_VARIANTS = 50
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE units (
        id INTEGER PRIMARY KEY, key TEXT, key_digest INTEGER, tagged_digest INTEGER,
        context_digest INTEGER, pair_digest INTEGER, target_digest INTEGER, content BLOB
    );
"""
_DIGESTS = ("key", "tagged", "context", "pair", "target")
_CONTENT_DECODER = msgspec.msgpack.Decoder(tuple[str, str, tuple[Code, ...], tuple[Code, ...]])


def _compute_digest(*texts: str) -> int:
    content = "\0".join(texts).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)


def is_approved(unit: Segment) -> bool:
    """Whether `unit` has a translation that is neither a draft nor unconfirmed MT."""
    is_confirmed = unit.state in ("translated", "reviewed", "final")
    return is_scorable(unit) and (is_confirmed or not (unit.state or unit.origin == "mt"))


def _build_rows(units: Iterable[Segment]) -> Iterator[tuple[object, ...]]:
    previous_source = ""
    for unit in units:
        source = normalize_wording(unit.source)
        if is_approved(unit):
            key, target = build_key(unit.source, unit.source_codes), normalize_wording(unit.target)
            codes = unit.source_codes
            tagged = normalize_tagged(unit.source, codes) if codes else source
            yield (
                key,
                _compute_digest(key),
                _compute_digest(tagged),
                _compute_digest(previous_source, tagged),
                _compute_digest(source, target),
                _compute_digest(target),
                msgspec.msgpack.encode((unit.source, unit.target, codes, unit.target_codes)),
            )
        previous_source = source or previous_source


def write_unit_index(units: Iterable[Segment], directory: Path) -> None:
    """Index the approved ones of `units` in the empty `directory`."""
    with closing(sqlite3.connect(directory / _DATABASE_FILE)) as database:
        database.executescript(_SCHEMA)
        with database:
            insert = "INSERT INTO units VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
            database.executemany(insert, _build_rows(units))
            for name in _DIGESTS:
                database.execute(f"CREATE INDEX by_{name} ON units ({name}_digest)")
        (directory / _KEYS_DIRECTORY).mkdir()
        keys = database.execute(
            "SELECT id, key FROM units "
            "WHERE key != '' AND id IN (SELECT max(id) FROM units GROUP BY key_digest)"
        )
        FuzzyIndex(lambda _: [], directory / _KEYS_DIRECTORY).add_keys(keys)


class UnitIndex:
    """Reads what `write_unit_index` wrote. `name` labels the matches. It is not thread-safe."""

    def __init__(self, directory: Path, name: str) -> None:
        self._name = name
        self._keys = FuzzyIndex(self._get_keys, directory / _KEYS_DIRECTORY)
        uri = f"{(directory / _DATABASE_FILE).resolve().as_uri()}?immutable=1"
        self._database = sqlite3.connect(uri, uri=True, check_same_thread=False)
        self.unit_count: int = (
            self._database.execute("SELECT max(id) FROM units").fetchone()[0] or 0
        )

    def close(self) -> None:
        self._database.close()

    def _get_keys(self, ids: list[int]) -> list[str]:
        query = f"SELECT key FROM units WHERE id IN ({','.join('?' * len(ids))}) ORDER BY id DESC"
        return [key for (key,) in self._database.execute(query, ids)]

    def _select_units(self, digest_name: str, *texts: str, limit: int) -> list[tuple[str, bytes]]:
        query = f"SELECT key, content FROM units WHERE {digest_name}_digest = ? ORDER BY id DESC"
        return self._database.execute(
            f"{query} LIMIT ?", (_compute_digest(*texts), limit)
        ).fetchall()

    def _build_match(self, content: bytes, percent: int) -> MemoryMatch:
        source, target, source_codes, target_codes = _CONTENT_DECODER.decode(content)
        return MemoryMatch(source, target, percent, self._name, source_codes, target_codes)

    def find_exact_matches(
        self, segment: Segment, previous_source: str, limit: int
    ) -> list[MemoryMatch]:
        """Return up to `limit` context matches, and then up to `limit` exact matches."""
        tagged = normalize_tagged(segment.source, segment.source_codes)
        previous = normalize_wording(previous_source)
        in_context = (
            self._select_units("context", previous, tagged, limit=limit) if previous else []
        )
        exact = self._select_units("tagged", tagged, limit=limit)
        return [
            *(self._build_match(content, CONTEXT_PERCENT) for _, content in in_context),
            *(self._build_match(content, EXACT_PERCENT) for _, content in exact),
        ]

    def find_fuzzy_matches(
        self, segment: Segment, min_percent: int, limit: int
    ) -> list[MemoryMatch]:
        """Return the units of the `limit` closest keys, best first, rated 99 at most."""
        key = build_key(segment.source, segment.source_codes)
        matches: list[MemoryMatch] = []
        for percent, unit_id in self._keys.search(key, min_percent, limit) if key else ():
            rows = self._select_units("key", *self._get_keys([unit_id]), limit=_MAX_VARIANTS)
            variants = [self._build_match(c, min(percent, SAME_WORDS_PERCENT)) for _, c in rows]
            matches += sorted(variants, key=lambda m: Indel.distance(m.source, segment.source))
        return matches

    def find_same_target(self, segment: Segment) -> MemoryMatch | None:
        """Return the unit with the closest source among those that have `segment.target`."""
        source, target = normalize_wording(segment.source), normalize_wording(segment.target)
        for _, content in self._select_units("pair", source, target, limit=1):
            return self._build_match(content, EXACT_PERCENT)
        if not (rows := self._select_units("target", target, limit=_MAX_VARIANTS)):
            return None
        key = build_key(segment.source, segment.source_codes)
        rated = ((compute_key_percent(key, other), content) for other, content in rows)
        percent, content = max(rated, key=lambda item: item[0])
        percent = min(percent, SAME_WORDS_PERCENT)
        return self._build_match(content, percent) if percent >= MIN_PERCENT else None
