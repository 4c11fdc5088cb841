"""Finding a table's source and target columns from its header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from segscore.documents.document_stream import DocumentStream
from segscore.errors import InputError, MissingLanguageError
from segscore.languages import (
    find_closest_codes,
    is_language,
    is_obscure_code,
    normalize_language_code,
)

MT_HEADINGS = ("mt", "machine translation", "mt output", "raw mt", "hypothesis", "hyp")
# The headings of each field, in order of preference.
_FIELD_HEADINGS = {
    "source": ("source", "src", "original", "msgid"),
    "target": (
        *("target", "tgt", "trg", "translation", "translated", "msgstr"),
        *MT_HEADINGS,
    ),
    "source_lang": ("source lang", "source language", "src lang", "source locale"),
    "target_lang": ("target lang", "target language", "tgt lang", "trg lang", "target locale"),
    "id": ("id", "segment id", "key"),
    "max_length": ("max length", "maxlength", "max chars", "max characters", "character limit"),
}
# Indonesian, Norwegian and Catalan, but in a leading column they number or sort the rows.
_AMBIGUOUS_HEADINGS = ("id", "no", "in", "cat")
_TWO_LETTER_WORDS = ("am", "an", "as", "be", "he", "hi", "is", "it", "my", "or", "os", "so", "to")
# The other headings allowed in a source-only table. Any further one could be a target column.
_SOURCE_ONLY_HEADINGS = (
    *(name for field in ("id", "source_lang", "target_lang") for name in _FIELD_HEADINGS[field]),
    *("no", "comment", "comments", "note", "notes", "context", "description", "max length"),
)

# Headings of columns that describe a term or a segment, in several languages.
_METADATA_HEADING = re.compile(
    r"(?:(?:term|usage|translation|translator) )?"
    r"(?:status|state|usage|forbidden|approved|notes?|comments?|remarks?|context"
    r"|definitions?|descriptions?|explanation|examples?|category|domain|subject|type|gender|pos"
    r"|part of speech|references?|frequency|count|max length|case sensitive|do not translate|dnt"
    r"|kommentare?|anmerkung(?:en)?|bemerkung(?:en)?|notiz(?:en)?|beschreibung|kontext"
    r"|statut|commentaires?|remarques?|définition|estado|notas|comentarios?|definición)"
)


@dataclass(frozen=True)
class ColumnLayout:
    indices: dict[str, int]
    width: int
    source_lang: str = ""
    target_lang: str = ""

    @property
    def side_indices(self) -> list[int]:
        return [index for field, index in self.indices.items() if field in ("source", "target")]


def _parse_heading(cell: str) -> tuple[str, str]:
    """Return the name and language in a `cell` such as "Source text (en-US)" or "target_de"."""
    text, language = cell.strip().rstrip(":"), ""
    split = re.fullmatch(r"(?i)(source|target|translation)(?: text)?[\s_:(\[-]+(.+?)[)\]]?", text)
    if split and split[2].lower() != "id" and is_language(split[2]):
        text, language = split.groups()
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return re.sub(r" (text|segment|string|sentence)$", "", " ".join(words)), language


def _strip_language(cell: str) -> str:
    """Remove the language from a `cell` such as "MT (German)" or "German MT"."""
    text = re.sub(r"\(.*\)", "", cell).strip()
    first, _, rest = text.partition(" ")
    return rest if rest and len(first) > 3 and is_language(first) else text


def find_preferred_target(stream: DocumentStream, headings: Sequence[str]) -> int | None:
    """Return the index in `headings` of the first of `stream.target_names` that is present."""
    names = [_parse_heading(_strip_language(cell))[0] for cell in headings]
    return next((names.index(name) for name in stream.target_names if name in names), None)


def _find_field_columns(row: Sequence[str]) -> dict[str, list[int]]:
    names = [_parse_heading(cell)[0] for cell in row]
    indices = {}
    for field, known in _FIELD_HEADINGS.items():
        if best := next((name for name in known if name in names), None):
            indices[field] = [i for i, name in enumerate(names) if name == best]
    return indices


def has_field_heading(row: Sequence[str]) -> bool:
    return bool(_find_field_columns(row))


def is_metadata_heading(cell: str) -> bool:
    return bool(_METADATA_HEADING.fullmatch(_parse_heading(cell)[0]))


def is_language_heading(cell: str) -> bool:
    """Whether `cell` names a language, and is unlikely to be a word such as "it" or "polish"."""
    label = cell.strip()
    if label.lower() in (*_AMBIGUOUS_HEADINGS, *_TWO_LETTER_WORDS) or label == "polish":
        return False
    return is_language(label) and not is_obscure_code(label)


def has_source_and_target_headings(row: Sequence[str]) -> bool:
    return _find_field_columns(row).keys() >= {"source", "target"}


def _find_language_columns(stream: DocumentStream, row: Sequence[str]) -> dict[int, str]:
    """Map column indices to the languages in `row`, except those more likely to be words."""
    requested = [normalize_language_code(code) for code in (stream.source_lang, stream.target_lang)]
    languages = {i: cell.strip() for i, cell in enumerate(row) if is_language(cell.strip())}
    ambiguous = {
        i: label
        for i, label in languages.items()
        if (label.lower() in _AMBIGUOUS_HEADINGS or is_obscure_code(label))
        and normalize_language_code(label) not in requested
    }
    unambiguous = [i for i in languages if i not in ambiguous]
    has_key = any(_parse_heading(cell)[0] == "key" for cell in row)
    for i, label in ambiguous.items():
        if label.lower() not in _AMBIGUOUS_HEADINGS and label.istitle():
            is_word = True
        elif len(unambiguous) > 1:
            # Keep one that follows the source, so that the user must choose and none is ignored.
            is_word = i < unambiguous[0] or (label.lower() == "id" and not has_key)
        else:
            is_word = i == 0 and label.lower() in _AMBIGUOUS_HEADINGS
        if is_word:
            del languages[i]
    return languages


def _find_candidate_columns(
    stream: DocumentStream, row: Sequence[str]
) -> tuple[dict[str, list[int]], list[str]] | None:
    """Return each field's candidate columns in `row`, and each column's language."""
    indices = _find_field_columns(row)
    languages = [_parse_heading(cell)[1] for cell in row]
    if indices.keys() >= {"source", "target"}:
        return indices, languages
    named = _find_language_columns(stream, row)
    has_side = "source" in indices or "target" in indices
    # The same language name in two cells is an untranslated word, not a header.
    if len(set(map(normalize_language_code, named.values()))) + has_side < 2:
        return None
    for i, label in named.items():
        languages[i] = label
    if indices.get("id", [-1])[0] in named:
        del indices["id"]
    return {"source": list(named), "target": list(named)} | indices, languages


def is_header(stream: DocumentStream, row: Sequence[str]) -> bool:
    return _find_candidate_columns(stream, row) is not None


def _find_source_columns(
    stream: DocumentStream, indices: dict[str, list[int]], languages: list[str]
) -> list[int]:
    """Return the candidate source columns.

    Next to several language columns, a plain "Source" column may hold the text's
    provenance.
    """
    sources, targets = indices["source"], indices["target"]
    named = [languages[i] for i in targets]
    if len(named) < 2 or any(languages[i] for i in sources):
        return sources
    if stream.source_lang:
        return targets if find_closest_codes(stream.source_lang, named) else sources
    english = find_closest_codes("en", named)
    if english and not find_closest_codes(stream.target_lang, english):
        raise stream.make_error(
            f"the table has a source column and {', '.join(named)}; "
            "choose with --source-lang and --target-lang"
        )
    return sources


def parse_header(stream: DocumentStream, row: Sequence[str]) -> ColumnLayout | None:
    """Return the layout that `row` declares, or None if it is not a header."""
    if not (candidates := _find_candidate_columns(stream, row)):
        return None
    indices, languages = candidates
    sources = (
        indices["source"]
        if has_source_and_target_headings(row)
        else _find_source_columns(stream, indices, languages)
    )
    source = _select_column(stream, "source", sources, languages)
    others = [i for i in indices["target"] if i != source]
    if (target := find_preferred_target(stream, row)) is None:
        target = _select_column(stream, "target", others, languages)
    selected = {field: found[0] for field, found in indices.items()}
    selected |= {"source": source, "target": target}
    return ColumnLayout(selected, len(row), languages[source], languages[target])


def parse_source_only_header(row: Sequence[str]) -> ColumnLayout | None:
    """Return the layout of `row` if it has a source column and no possible target column."""
    rest = [
        i
        for i, c in enumerate(row)
        if c.strip() and _parse_heading(c)[0] not in _SOURCE_ONLY_HEADINGS
    ]
    if len(rest) != 1:
        return None
    cell, indices = (
        row[rest[0]].strip(),
        {field: index[0] for field, index in _find_field_columns(row).items()},
    )
    if "source" in indices:
        return ColumnLayout(indices, len(row), _parse_heading(cell)[1])
    if is_language(cell) and not is_obscure_code(cell):
        return ColumnLayout(indices | {"source": rest[0]}, len(row), cell)
    return None


def _select_column(
    stream: DocumentStream, side: str, candidates: list[int], languages: list[str]
) -> int:
    requested = stream.source_lang if side == "source" else stream.target_lang
    codes = [languages[i] for i in candidates if languages[i]]
    if requested and codes:
        candidates = [i for i in candidates if languages[i] in find_closest_codes(requested, codes)]
    # If the headings are languages, the first one is the source.
    if len(candidates) == 1 or (candidates and side == "source" and codes):
        return candidates[0]
    if codes:
        raise stream.make_error(
            f"the table has {', '.join(codes)}; choose one with --{side}-lang",
            error_type=InputError if candidates else MissingLanguageError,
        )
    raise stream.make_error(f"the table needs exactly one {side} column, and has {len(candidates)}")
