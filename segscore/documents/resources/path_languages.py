"""The languages that the paths of two resource files imply."""

import re
from pathlib import Path

from segscore.languages import is_language

# As in "de", "messages_pt_BR", "app.zh-Hans", "values-pt-rBR" and "values-b+sr+Latn".
_LOCALE_SUFFIX = re.compile(
    r"(?:^|[-_.+])([a-z]{2}|fil)(?:[-_+]([A-Z][a-z]{3}))?(?:[-_+]r?([A-Z]{2}|\d{3}))?$"
)
# Lowercase regions, as in "pt-br", are common in JavaScript projects.
_BARE_LOCALE = re.compile(r"([a-z]{2})[-_]([a-z]{2})")


def _find_language(names: list[str], other_names: list[str]) -> str:
    for name in reversed(names):
        match = _BARE_LOCALE.fullmatch(name) or _LOCALE_SUFFIX.search(name)
        if match and name not in other_names and is_language(match[1]):
            return "-".join(filter(None, match.groups()))
    return ""


def infer_path_languages(source_path: Path, target_path: Path) -> tuple[str, str]:
    """Return the locale in each file's name or directory, if the other path lacks that name."""
    source_names, target_names = (
        [path.absolute().parent.name, path.stem] for path in (source_path, target_path)
    )
    return _find_language(source_names, target_names), _find_language(target_names, source_names)


def has_path_language(path: Path) -> bool:
    """Whether the name of `path`, or of its directory, ends with a locale."""
    return bool(_find_language([path.absolute().parent.name, path.stem], []))
