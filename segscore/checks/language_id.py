"""Language identification with py3langid."""

from collections import defaultdict
from functools import cache, lru_cache

import regex

from segscore.checks.language_model import load_classifier
from segscore.languages import get_primary_language

_WORD = regex.compile(r"[\p{L}\p{M}]+")
_SAMPLE_CHARACTERS = 1000
# The length of the prefix that suffices to confirm an expected language.
_PREFIX_BYTES = 60
# In UTF-8, so that a Chinese character counts for more than a letter.
_MIN_BYTES = 10
_MIN_PROBABILITY = 0.7
# Ruling out an expected language needs less certainty about the actual one, but long odds.
_MIN_PROBABILITY_AGAINST_EXPECTED = 0.5
_MIN_ODDS, _MIN_SHORT_ODDS = 30, 300
_SHORT_BYTES = 30

# Languages that the classifier confuses, and in which a sentence can be spelled alike.
_CONFUSABLE_GROUPS = (
    "bs hr sr sh cnr sl", "sr mk bg", "cs sk", "da nb nn no", "fo is", "id ms jv su", "es gl",
    "gl pt", "ca oc", "af nl", "zh yue cmn", "hi mr ne bh bho mai sa kok gom", "as bn", "fa prs ps",
    "am ti", "bo dz", "rn rw", "nd nr ss xh zu", "nso st tn", "ba tt", "en sco pcm jam kri tpi bi",
    "ceb fil tl war", "az tr", "ckb ku",
)  # fmt: skip
# Labels of regional and historical varieties, each counted as its standard language.
_STANDARD_LANGUAGES = {
    "an": "es", "ary": "ar", "arz": "ar", "bcl": "fil", "crh": "tr", "ext": "es", "fuv": "ff",
    "gcf": "ht",
    "gcr": "ht", "grc": "el", "hbo": "he", "lij": "it", "ltg": "lv", "pcm": "en", "sdh": "ku",
    "uzs": "fa", "vec": "it", "wa": "fr", "wuu": "zh", "yue": "zh", "zxx": "",
}  # fmt: skip


@lru_cache(maxsize=1024)
def _get_confusable_languages(language: str) -> frozenset[str]:
    groups = (group for group in map(str.split, _CONFUSABLE_GROUPS) if language in group)
    return frozenset({language}.union(*groups))


def are_confusable(first: str, second: str) -> bool:
    return second in _get_confusable_languages(first)


@cache
def _get_language(label: str) -> str:
    return get_primary_language(_STANDARD_LANGUAGES.get(label, label))


@cache
def get_detectable_languages() -> frozenset[str]:
    # The label "no" stands for Bokmål too.
    return frozenset({"nb", *map(_get_language, load_classifier().labels)} - {""})


def detect_prefix_language(text: str) -> str:
    """Return the most probable language of the start of `text`: fast, but never uncertain."""
    prefix = text[:_PREFIX_BYTES].lower().encode(errors="replace")[:_PREFIX_BYTES]
    return _get_language(load_classifier().classify(prefix)[0])


def compute_language_probabilities(text: str) -> defaultdict[str, float]:
    probabilities: defaultdict[str, float] = defaultdict(float)
    for label, probability in load_classifier().rank(text):
        probabilities[_get_language(label)] += probability
    return probabilities


def identify_language(text: str, expected: str = "") -> str:
    """Return the language of `text`, or "" if that is uncertain.

    `expected` is returned if `text` starts in it. Another language must be `_MIN_ODDS` times
    more probable, or `_MIN_SHORT_ODDS` times for a short text.
    """
    if expected and are_confusable(expected, detect_prefix_language(text)):
        return expected
    # Distinct words only: repeating an ambiguous word is no further evidence.
    words = " ".join(dict.fromkeys(_WORD.findall(text[:_SAMPLE_CHARACTERS].lower())))
    if (size := len(words.encode())) < _MIN_BYTES:
        return ""
    probabilities = compute_language_probabilities(words)

    def sum_group_probability(language: str) -> float:
        return sum(probabilities[member] for member in _get_confusable_languages(language))

    language = max(probabilities, key=probabilities.__getitem__)
    probability = sum_group_probability(language)
    if not expected or are_confusable(language, expected):
        return language if probability >= _MIN_PROBABILITY else ""
    odds = _MIN_SHORT_ODDS if size < _SHORT_BYTES else _MIN_ODDS
    threshold = max(_MIN_PROBABILITY_AGAINST_EXPECTED, odds * sum_group_probability(expected))
    return language if probability >= threshold else ""
