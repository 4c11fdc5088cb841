"""A bounded key-value store in SQLite that reveals nothing about the texts it was filled from.

Messages quote the user's words, and a text can be reconstructed from its embedding. So a keyed
BLAKE2b hash of an entry's content gives both its row key and the AES-GCM key of its value: only a
caller that already has the text can find or decrypt the entry. The secret of the hash is kept in
the state directory, so a copy of the cache directory cannot be used to test guessed texts.

AES-GCM also authenticates, so a damaged value is a miss. So is any failure of the database.
"""

import hashlib
import logging
import secrets
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from platformdirs import user_state_path

from segscore.files import atomic_write, get_cache_directory

# Increment when the schema, the key derivation or the encryption changes.
FORMAT_VERSION = 1
MAX_CACHE_BYTES = 500_000_000
# Nothing is stored on a disk with less free space, which the command's output may need.
MIN_FREE_BYTES = 100_000_000
LOCK_TIMEOUT_SECONDS = 1.0
_SECRET_BYTES, _ROW_KEY_BYTES, _CIPHER_KEY_BYTES, _NONCE_BYTES = 32, 16, 32, 12
_EVICTION_ROW_COUNT = 64
# Any other error means that the database is damaged.
_ENVIRONMENT_ERRORS = (
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR),
    *(sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM),
)
# A replaced row gets a new rowid, so the rowids are in order of last use.
_REPLACE_ROW = "INSERT OR REPLACE INTO entries VALUES (?, ?)"
_LOGGER = logging.getLogger(__name__)


class EntryKey(NamedTuple):
    row_key: bytes
    cipher_key: bytes


def get_database_path() -> Path:
    return get_cache_directory() / "results" / f"results-v{FORMAT_VERSION}.sqlite3"


def get_secret_path() -> Path:
    return user_state_path("segscore") / "cache.key"


def list_cache_files() -> list[Path]:
    """Return the databases of all format versions, and their journals."""
    return sorted(get_database_path().parent.glob("results-v*.sqlite3*"))


def clear_cache() -> None:
    """Delete the entries and the secret, which makes any backup of them unreadable too."""
    for path in (get_secret_path(), *list_cache_files()):
        path.unlink(missing_ok=True)


def _load_secret() -> bytes:
    """Return the secret, after creating it if it is missing or truncated."""
    path = get_secret_path()
    with suppress(FileNotFoundError):
        if len(secret := path.read_bytes()) == _SECRET_BYTES:
            return secret
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    secret = secrets.token_bytes(_SECRET_BYTES)
    with atomic_write(path, 0o600) as file:
        file.write(secret)
    # A concurrent first run may have replaced the file, or `clear_cache` may have deleted it.
    with suppress(FileNotFoundError):
        return path.read_bytes()
    return secret


def derive_keys(namespace: bytes, contents: Iterable[bytes]) -> list[EntryKey] | None:
    """Return a key for each of `contents` in `namespace`, or None if no secret can be stored."""
    try:
        secret = _load_secret()
    except OSError as error:
        _LOGGER.info("The result cache is not used: %s", error)
        return None
    key = hashlib.blake2b(namespace, key=secret).digest()
    size = _ROW_KEY_BYTES + _CIPHER_KEY_BYTES
    digests = (hashlib.blake2b(item, key=key, digest_size=size).digest() for item in contents)
    return [EntryKey(digest[:_ROW_KEY_BYTES], digest[_ROW_KEY_BYTES:]) for digest in digests]


@contextmanager
def _suppress_store_errors() -> Iterator[None]:
    """Log a failure of the database, and delete the database if it is damaged."""
    try:
        yield
    except OSError as error:
        _LOGGER.info("The result cache is not used: %s", error)
    # A damaged schema or record can raise the last two.
    except (sqlite3.Error, UnicodeDecodeError, MemoryError) as error:
        _LOGGER.info("The result cache is not used: %s", error)
        if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _ENVIRONMENT_ERRORS:
            with suppress(OSError):
                get_database_path().unlink()


@contextmanager
def _connect_database() -> Iterator[sqlite3.Connection]:
    """Yield a new connection, and commit on exit. None stays open, so any thread may call this."""
    path = get_database_path()
    if not path.exists():
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600)
    connection = sqlite3.connect(path, timeout=LOCK_TIMEOUT_SECONDS)
    with closing(connection), connection:
        # A power failure may then damage the database, which costs only its entries.
        connection.execute("PRAGMA synchronous = OFF")
        connection.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB)")
        yield connection


def _encrypt_value(key: EntryKey, value: bytes) -> bytes:
    nonce = secrets.token_bytes(_NONCE_BYTES)
    return nonce + AESGCM(key.cipher_key).encrypt(nonce, value, None)


def _decrypt_value(key: EntryKey, stored: object) -> bytes | None:
    if isinstance(stored, bytes) and len(stored) > _NONCE_BYTES:
        nonce, ciphertext = stored[:_NONCE_BYTES], stored[_NONCE_BYTES:]
        with suppress(InvalidTag):
            return AESGCM(key.cipher_key).decrypt(nonce, ciphertext, None)
    return None


def read_values(keys: Sequence[EntryKey]) -> list[bytes | None]:
    """Return the value for each of `keys`, or None for a miss. Hits become the most recent."""
    rows: dict[bytes, object] = {}
    with _suppress_store_errors(), _connect_database() as connection:
        query = f"SELECT key, value FROM entries WHERE key IN ({','.join('?' * len(keys))})"
        rows.update(connection.execute(query, [key.row_key for key in keys]))
        connection.executemany(_REPLACE_ROW, rows.items())
    return [_decrypt_value(key, rows.get(key.row_key)) for key in keys]


def _count_used_bytes(connection: sqlite3.Connection) -> int:
    page_size, page_count, free_count = (
        int(connection.execute(f"PRAGMA {name}").fetchone()[0])
        for name in ("page_size", "page_count", "freelist_count")
    )
    return page_size * (page_count - free_count)


def write_values(entries: Sequence[tuple[EntryKey, bytes]]) -> None:
    """Store `entries`, and evict the least recently used ones beyond MAX_CACHE_BYTES."""
    if not entries:
        return
    rows = [(key.row_key, _encrypt_value(key, value)) for key, value in entries]
    with _suppress_store_errors(), _connect_database() as connection:
        if shutil.disk_usage(get_database_path().parent).free < MIN_FREE_BYTES:
            return
        connection.executemany(_REPLACE_ROW, rows)
        oldest = f"SELECT rowid FROM entries ORDER BY rowid LIMIT {_EVICTION_ROW_COUNT}"
        while _count_used_bytes(connection) > MAX_CACHE_BYTES:
            if not connection.execute(f"DELETE FROM entries WHERE rowid IN ({oldest})").rowcount:
                break
