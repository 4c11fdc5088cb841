"""The errors that `checks.py` injects into human translations."""

import re
from collections.abc import Callable
from dataclasses import replace
from random import Random

import regex
from opencc import OpenCC

from segscore.languages import get_primary_language
from segscore.segments import Segment

# Takes a segment and the same source in another language. Returns None if it does not apply.
Corruption = Callable[[Segment, Segment, Random], Segment | None]

_NUMBER = r"(?<![\w.,\-%$])\d+(?![.,]?\d)"
_INNER_SPACE = r"(?<=\p{L}\p{M}*) (?=\p{L})"
_WORD = r"(?<=\s)[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{M}]{%d,}(?=\s)"
_TO_TRADITIONAL = OpenCC("s2tw").convert


def make_substitution(
    pattern: str, change: Callable[[str], str], source_pattern: str = "", is_shared: bool = False
) -> Corruption:
    """Return a corruption that applies `change` to a random match of `pattern` in the target.

    The source must match `source_pattern` and, if `is_shared`, contain the matched text.
    """

    def corrupt(segment: Segment, _: Segment, rng: Random) -> Segment | None:
        matches = regex.finditer(pattern, segment.target)
        candidates = [match for match in matches if not is_shared or match[0] in segment.source]
        if not candidates or not regex.search(source_pattern, segment.source):
            return None
        match = rng.choice(candidates)
        before, after = segment.target[: match.start()], segment.target[match.end() :]
        return replace(segment, target=before + change(match[0]) + after)

    return corrupt


def make_rewrite(rewrite: Callable[[Segment, Segment], str]) -> Corruption:
    return lambda segment, other, _: replace(segment, target=rewrite(segment, other))


def _have_same_words(first: str, second: str) -> bool:
    return regex.findall(r"\p{L}+", first.casefold()) == regex.findall(r"\p{L}+", second.casefold())


def _copy_source(segment: Segment, _: Segment) -> str:
    """A copy is no error where the translator kept the same words."""
    return "" if _have_same_words(segment.source, segment.target) else segment.source


def _replace_language(segment: Segment, other: Segment) -> str:
    """Neither another region's translation nor one in the same words is in another language."""
    languages = {get_primary_language(s.target_lang) for s in (segment, other)}
    is_error = len(languages) == 2 and not _have_same_words(segment.target, other.target)
    return other.target if is_error else ""


def _repeat_fragment(segment: Segment, _: Segment) -> str:
    half = segment.target[: len(segment.target) // 2]
    return half + half[-12:] * 5 if len(half) >= 12 else ""


def _convert_script(segment: Segment, _: Segment) -> str:
    return _TO_TRADITIONAL(segment.target) if re.match("zho?.CN", segment.target_lang) else ""


def _exceed_limit(segment: Segment, _: Segment, rng: Random) -> Segment:
    return replace(segment, max_length=max(len(segment.target) - rng.randint(1, 5), 0))


def _delete(_: str) -> str:
    return ""


def _swap_letters(word: str) -> str:
    middle = len(word) // 2
    return word[: middle - 1] + word[middle] + word[middle - 1] + word[middle + 1 :]


def _garble(text: str) -> str:
    return text.encode().decode("cp1252", "replace")


# A source with whole quotations, and no markup attribute.
_PAIRED_QUOTES = r'^(?!(?s:.*)=")(?:[^"“”]*(?:["“][^"“”]+["”][^"“”]*)+$|.*(?<!\w)[\'‘]%\S+[\'’])'
# For each error, the category that must report it.
CORRUPTIONS: dict[str, tuple[str, Corruption]] = {
    "digit changed": (
        "number",
        make_substitution(_NUMBER, lambda n: n[:-1] + str((int(n[-1]) + 3) % 10), is_shared=True),
    ),
    "number times ten": (
        "number",
        # Ten times zero is zero.
        make_substitution(rf"(?!0+(?!\d)){_NUMBER}", lambda n: n + "0", is_shared=True),
    ),
    "number dropped": ("number", make_substitution(_NUMBER, _delete, is_shared=True)),
    "placeholder dropped": ("tag", make_substitution(r"%(\d\$)?[@ds]", _delete, is_shared=True)),
    "only punctuation": ("omission", make_rewrite(lambda *_: ".")),
    "source copied": ("untranslated", make_rewrite(_copy_source)),
    "another language": ("language", make_rewrite(_replace_language)),
    "stuck in a loop": ("repetition", make_rewrite(_repeat_fragment)),
    "bracket dropped": ("bracket", make_substitution(r"(?<!%\w*)[()（）](?![sd]\b)", _delete)),
    "quotation mark dropped": (
        "quotation",
        make_substitution('["“”„«»「」]', _delete, _PAIRED_QUOTES),
    ),
    "word doubled": ("doubled_word", make_substitution(_WORD % 1, lambda word: f"{word} {word}")),
    "space doubled": ("whitespace", make_substitution(_INNER_SPACE, lambda _: "  ")),
    "leading space added": ("whitespace", make_substitution(r"^(?=\S)", lambda _: " ", r"^\S")),
    "trailing space added": ("whitespace", make_substitution(r"(?<=\S)\Z", lambda _: " ", r"\S\Z")),
    "trailing space dropped": ("whitespace", make_substitution(r" +\Z", _delete, r" \Z")),
    "space before a comma": ("whitespace", make_substitution(r"(?<=\p{L}),(?= )", lambda _: " ,")),
    "end mark dropped": (
        "punctuation",
        make_substitution(r"\s?[.。।?？؟!！:：…]+\Z", _delete, r"[.?!:…]\Z"),
    ),
    "question as statement": (
        "punctuation",
        make_substitution(r"[?？؟]\Z", lambda _: ".", r"\?\Z"),
    ),
    "comma doubled": ("punctuation", make_substitution(r"[,，、،](?!\d)", lambda mark: mark * 2)),
    "first capital lost": (
        "capitalization",
        make_substitution(r"^\p{Lu}(?=\p{Ll})", str.lower, r"^\p{Lu}\p{Ll}"),
    ),
    "product name changed": (
        "name",
        make_substitution(r"\b[A-Z]?[a-z]+[A-Z][a-z]{2,}\b", _swap_letters, is_shared=True),
    ),
    "accelerator dropped": (
        "accelerator",
        make_substitution(r"[&_](?=\p{L})", _delete, r"^\p{Lu}?[\p{Ll} ]*[&_]\p{L}[\p{L} .…:]*$"),
    ),
    "wrong encoding": ("character", make_substitution(r"(?s)^.*[^\x00-\x7f].*", _garble)),
    "wrong Chinese script": ("script", make_rewrite(_convert_script)),
    "limit exceeded": ("length", _exceed_limit),
    "letters swapped": ("spelling", make_substitution(_WORD % 5, _swap_letters)),
}
