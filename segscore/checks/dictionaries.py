"""Find and load the Hunspell dictionaries of the user and the system."""

import os
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from pathlib import Path

import platformdirs
from babel.core import get_global

from segscore.checks.locales import parse_language
from segscore.languages import normalize_language_code

ENVIRONMENT_VARIABLE = "SEGSCORE_DICTIONARIES"
_SYSTEM_DIRECTORIES = (
    *("~/.local/share/hunspell", "/usr/local/share/hunspell", "/usr/share/hunspell"),
    *("/usr/share/myspell", "/usr/share/myspell/dicts", "~/Library/Spelling", "/Library/Spelling"),
)
_LIBREOFFICE_EXTENSIONS = (
    "/Applications/LibreOffice.app/Contents/Resources/extensions",
    "C:/Program Files/LibreOffice/share/extensions",
)
# Their regions spell differently, so the dictionary of one does not serve another.
_REGIONAL_SPELLINGS = ("en", "pt", "de-ch", "de-li", "sr")
# These need word segmentation, or for Korean a decomposition, that the check does not do.
_UNSUPPORTED_LANGUAGES = ("", "zh", "yue", "ja", "ko", "th", "lo", "km", "my", "bo", "dz")

type SpellFunction = Callable[[str], bool]


def _iter_directories(search_path: str | None) -> Iterator[Path]:
    if search_path is not None:
        yield from (Path(name).expanduser() for name in search_path.split(os.pathsep) if name)
        return
    yield platformdirs.user_data_path("segscore", appauthor=False) / "dictionaries"
    yield from _iter_directories(os.environ.get("DICPATH", ""))
    yield from (Path(os.path.expanduser(name)) for name in _SYSTEM_DIRECTORIES)  # noqa: PTH111
    for name in _LIBREOFFICE_EXTENSIONS:
        yield from sorted(Path(name).glob("dict-*"))


@cache
def _find_dictionaries(search_path: str | None) -> dict[str, Path]:
    """Map a code such as "de-de" to its first readable .dic file that has an .aff file."""
    paths: dict[str, Path] = {}
    for directory in _iter_directories(search_path):
        for path in sorted(directory.glob("*.dic")):
            if all(os.access(file, os.R_OK) for file in (path, path.with_suffix(".aff"))):
                paths.setdefault(normalize_language_code(path.stem.removesuffix("_frami")), path)
    return paths


@cache
def _describe_dictionaries(search_path: str | None) -> str:
    paths = _find_dictionaries(search_path).values()
    files = (path.with_suffix(suffix) for path in paths for suffix in (".dic", ".aff"))
    statuses = {file: file.stat() for file in files if file.exists()}
    return repr([(file, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for file, s in statuses.items()])


def describe_dictionaries() -> str:
    """Return the paths, sizes and times of all dictionary files, for use in a cache key."""
    return _describe_dictionaries(os.environ.get(ENVIRONMENT_VARIABLE))


@lru_cache(maxsize=256)
def _select_dictionaries(language_code: str, search_path: str | None) -> tuple[Path, ...]:
    code, language = normalize_language_code(language_code), parse_language(language_code)
    paths = {} if language in _UNSUPPORTED_LANGUAGES else _find_dictionaries(search_path)
    related = {name: path for name, path in paths.items() if name.partition("-")[0] == language}
    if code in related:
        return (related[code],)
    if code in _REGIONAL_SPELLINGS and code == language:
        return tuple(related.values())
    if not related or code in _REGIONAL_SPELLINGS or language in _REGIONAL_SPELLINGS:
        return ()
    region = str(get_global("likely_subtags").get(language, "")).rpartition("_")[2].lower()
    default = related.get(language) or related.get(f"{language}-{region}")
    return (default or next(iter(related.values())),)


@cache
def _load_dictionary(path: Path) -> SpellFunction:
    from hunspell import Hunspell

    hunspell = Hunspell(path.stem, str(path.parent), system_encoding="UTF-8")

    def is_correct(word: str) -> bool:
        try:
            return bool(hunspell.spell(word))
        except UnicodeEncodeError:
            # The dictionary's encoding lacks a letter of `word`, which must be foreign.
            return True

    return is_correct


def load_dictionaries(language_code: str) -> tuple[SpellFunction, ...]:
    """Return a function for each dictionary that applies to `language_code`."""
    paths = _select_dictionaries(language_code, os.environ.get(ENVIRONMENT_VARIABLE))
    return tuple(map(_load_dictionary, paths))
