"""Check for a word that is typed twice in a row.

Languages that reduplicate words, such as Vietnamese, are not checked.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import regex

from segscore.checks.surface_text import SurfaceText
from segscore.results import Highlight

_DOUBLED_WORD = regex.compile(
    r"(?i)(?<![\p{L}\p{M}\p{N}'’\-./])(\p{L}[\p{L}\p{M}]*+)\s++(\1)(?![\p{L}\p{M}\p{N}'’\-/]|\.\w)"
)
_EDGE_PUNCTUATION = ".,;:!?\"'()[]«»“”„…،؟।。"
_DOUBLED_PARTICLE = re.compile(
    r"(を)(を)|(が)(が)(?<![なわ]がが)|(?<![目标標])(的)(的)(?![确確士])"
)
# Languages that often repeat a word, and write a space between the two.
_REDUPLICATING_LANGUAGES = (
    *("as", "bn", "ee", "fj", "haw", "ig", "mey", "mn", "nso", "pa", "ps", "sd", "shi", "sm", "st"),
    *("sw", "ti", "tn", "ty", "ur", "ve", "vi", "wo", "xh"),
)
# Words that the grammar of a language can put twice in a row.
_REPEATABLE_WORDS = {
    "af": "nie is baie",
    "ar": "بي سي إن",
    "da": "det der for om",
    "de": "sie",
    "en": "had that",
    "fa": "کم تک",
    "fr": "nous vous faire",
    "hi": "अपनी अपने अलग एक कभी कहीं कौन क्या छोटे जल्दी जैसे धीरे बड़े बार समय साथ",
    "it": "piano via man",
    "lb": "déi si",
    "nb": "det for om",
    "nl": "dat die je het zijn er was",
    "no": "det for om",
    "pt": "se",
    "ro": "mai a",
    "sv": "det om för var",
    "tr": "adım ayrı bir çeşit yavaş sık tek teker yer zaman uzun parça satır kat",
}
# A relative pronoun and an article are homographs: "die Taste, die die Pumpe startet".
_GERMAN_RELATIVE_CLAUSE = re.compile(r"[,(–] ?(?:\w+ )?(?:der|die|das|den|dem)$")


def _has_equal_neighbors(text: str) -> bool:
    """A test that is several times faster than `_DOUBLED_WORD`, and ignores punctuation."""
    words = [word.strip(_EDGE_PUNCTUATION) for word in text.lower().split()]
    return any(first == second and first[:1].isalpha() for first, second in pairwise(words))


def check_doubled_words(source: SurfaceText, target: SurfaceText) -> Iterator[Highlight]:
    if target.language in _REDUPLICATING_LANGUAGES:
        return
    if target.language in ("ja", "zh"):
        for particle in _DOUBLED_PARTICLE.finditer(target.text):
            message = f"“{particle[0][0]}” is doubled."
            yield target.create_finding(particle.span(), "doubled_word", message, particle[0][0])
    if not _has_equal_neighbors(target.text) or _has_equal_neighbors(source.text):
        return
    for match in _DOUBLED_WORD.finditer(target.text):
        if not _is_intended(target, match):
            message = f"“{match[1]}” is doubled."
            yield target.create_finding(match.span(), "doubled_word", message, match[1])


def _is_intended(target: SurfaceText, match: regex.Match[str]) -> bool:
    first, second = match[1], match[2]
    if first.lower() in _REPEATABLE_WORDS.get(target.language, "").split():
        return True
    # A capitalized second word is a name, a noun or a parameter: "Essen essen", "file FILE".
    if first != second and not (first.istitle() and second.islower()):
        return True
    if target.has_code(match.end(1), match.start(2)):
        return True
    start = max(match.start() - 20, 0)
    is_relative_clause = _GERMAN_RELATIVE_CLAUSE.search(target.text, start, match.end(1))
    return target.language == "de" and bool(is_relative_clause)
