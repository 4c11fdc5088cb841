"""The input types: a segment as plain text, with the metadata from its file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from segscore.errors import InputError
from segscore.results import FormLocation, Range

CodeKind = Literal["open", "close", "empty"]
State = Literal["", "new", "draft", "translated", "reviewed", "final"]


@dataclass(frozen=True, slots=True)
class Code:
    """An inline tag, standing before code point `offset` of the plain text.

    A code and its copy on the other side have the same `id` and `kind`.
    """

    offset: int
    kind: CodeKind
    id: str
    # The translatable text inside the tag, such as an image's `alt`.
    sub_text: str = field(default="", compare=False)
    # Whether the code needs no counterpart: it is a copy, or moved to another segment of its unit.
    is_optional: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class MemoryMatch:
    """An approved unit of a translation memory, and its match rate for a segment's source."""

    source: str
    target: str
    # 101 for a context match, 100 for an exact one.
    percent: int = 0
    # The memory's file name.
    memory: str = ""
    source_codes: tuple[Code, ...] = ()
    target_codes: tuple[Code, ...] = ()


@dataclass(frozen=True, slots=True)
class Segment:
    """A source and its target, with the metadata that their file has.

    - `state`: XLIFF's `state` and `approved`, Trados's `conf`, `mq:status`, `m:confirmed`, the TMX
      prop `x-segscore-state`, or PO's `fuzzy`.
    - `locked`: the CAT tool's `locked`, `segscore:locked`, the TMX prop `x-segscore-locked`, or
      PO's `read-only`.
    - `match_percent`, `origin`: `state-qualifier`, Trados's `percent` and `origin`, `mq:percent`,
      `mq:status`, `m:score`, `m:trans-origin`, `gs4tr:score`, or the TMX author `MT!`.
    - `editing_seconds`: memoQ's `editingtime`, or `m:editing-time`.
    - `format_flags`, `datatype`: PO flags, `weblate-flags`, `datatype`, or the file type.
    - `plural_category`, `plural_sources`, `plural_rule`: plural entries, including Xcode's and
      gettext's in XLIFF.
    - `max_length`, `max_bytes`: `maxwidth` (unless in a visual unit), `maxbytes`,
      `slr:sizeRestriction`, or the flag `max-length:N`.
    - `source_protected`, `target_protected`: `mtype="protected"`, inline `translate` (which
      overrides the unit's), or Android's `xliff:g`.
    - `key`, `notes`, `line`: `resname`, comments, and the target's position.

    Phrase's `{1}` is an inline code, and so is a run of Trados's locked content.
    """

    source: str
    target: str
    source_lang: str = ""
    target_lang: str = ""
    id: str = ""
    file: str = ""
    source_codes: tuple[Code, ...] = ()
    target_codes: tuple[Code, ...] = ()
    do_not_translate: bool = False
    locked: bool = False
    state: State = ""
    match_percent: float | None = None
    # Where the target came from: "mt", "tm", "human", or "" if the file does not say.
    origin: str = ""
    editing_seconds: float | None = None
    # In gettext's notation, such as "c-format". Empty if the file does not state the syntax.
    format_flags: tuple[str, ...] = ()
    # XLIFF's `datatype`, or the type of a software file, such as "po" or "android".
    datatype: str = ""
    # The name by which a program looks the message up.
    key: str = ""
    # Of a segment that is one plural form: its CLDR category, or its gettext index in digits.
    plural_category: str = ""
    # The distinct sources of all plural forms of the message, with the general plural last.
    plural_sources: tuple[str, ...] = ()
    # The `Plural-Forms` header, on a PO entry with plurals.
    plural_rule: str = ""
    # The limits on the target, in code points and in UTF-8 bytes.
    max_length: int | None = None
    max_bytes: int | None = None
    # The text that must not be translated.
    source_protected: tuple[Range, ...] = ()
    target_protected: tuple[Range, ...] = ()
    # Annotating a file changes these two, but not its segments.
    notes: tuple[str, ...] = field(default=(), compare=False)
    # The 1-based line of the target in its file, or 0 if it is unknown.
    line: int = field(default=0, compare=False)
    # Attached by `segscore.memory`, so that a daemon needs no copy of the memory.
    memory_match: MemoryMatch | None = None
    # One for each form of a PO or Qt entry with several plural forms.
    form_locations: tuple[FormLocation, ...] = field(default=(), compare=False)


Pair = Segment | tuple[str, str] | tuple[str, str, str, str] | Mapping[str, object]

SURROGATE_PATTERN = re.compile("[\ud800-\udfff]")
_TEXT_FIELDS = ("source", "target", "source_lang", "target_lang")


def replace_surrogates(text: str) -> str:
    """Replace lone surrogates in `text`: JSON allows them, but UTF-8 cannot encode them."""
    return SURROGATE_PATTERN.sub("\ufffd", text)


def as_segment(pair: Pair) -> Segment:
    """Accept `(source, target)`, the same with two languages, or a mapping of those names."""
    if isinstance(pair, Segment):
        return pair
    if isinstance(pair, tuple | list) and len(pair) in (2, 4):
        pair = dict(zip(_TEXT_FIELDS, pair, strict=False))
    if not isinstance(pair, Mapping) or "source" not in pair or "target" not in pair:
        raise InputError('a segment needs a "source" and a "target"')
    texts = []
    for name in _TEXT_FIELDS:
        value = pair.get(name)
        if not isinstance(value, str | None):
            raise InputError(f'"{name}" must be text, not {type(value).__name__}')
        texts.append(replace_surrogates(value or ""))
    source, target, source_lang, target_lang = texts
    identifier = pair.get("id")
    return Segment(
        source,
        target,
        source_lang,
        target_lang,
        "" if identifier is None else replace_surrogates(str(identifier)),
    )
