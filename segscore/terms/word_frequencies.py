"""Word frequencies in general language, from the lists of wordfreq."""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, chain, islice

import regex

from segscore.checks.language_id import identify_language
from segscore.checks.locales import parse_language

_ALIASES = {"no": "nb", "nn": "nb", "hr": "sh", "bs": "sh", "sr": "sh", "tl": "fil", "yue": "zh"}
_FUNCTION_WORD_COUNT = 120
# The nouns among the commonest words, which do begin and end terms.
_COMMON_NOUNS = regex.compile(
    r"time|work|zeit|temps|vie|tiempo|vida|trabajo|estado|tempo|vita|lavoro|stato|tijd|время"
    r"|工作|时间|问题|公司|国家|发展"
)
# Common words are the most frequent ones that together cover this fraction of general text.
_COMMON_WORD_COVERAGE = 0.9
_PARTS = regex.compile(r"[\p{L}\p{M}]+")
_HIRAGANA = regex.compile(r"[\p{Hiragana}ー]+")


class WordFrequencies:
    """The fallback for a language without a list: longer words are assumed rarer.

    Frequencies are on the Zipf scale: log10 of the occurrences per 10 ** 9 words.
    """

    has_word_list = False
    common_word_zipf = 3.5

    def __init__(self, language: str) -> None:
        self.language = language

    def get_zipf(self, word: str) -> float:
        return max(7 - 0.4 * len(word), 1.0)

    def is_function_word(self, word: str) -> bool:
        return len(word) < 4


class _ListedFrequencies(WordFrequencies):
    has_word_list = True

    def __init__(self, language: str, bins: list[list[str]]) -> None:
        """The words of bin n have a frequency of 10 ** (-n / 100)."""
        super().__init__(language)
        self._zipfs: dict[str, float] = {}
        for n, words in enumerate(bins):
            self._zipfs.update(dict.fromkeys(words, 9 - n / 100))
        # The lists end at different frequencies, and a missing word is rarer than the last.
        self._unlisted_zipf = 9 - len(bins) / 100 - 0.5
        cumulative_frequencies = list(
            accumulate(len(words) * 10 ** (-n / 100) for n, words in enumerate(bins))
        )
        self.common_word_zipf = (
            9
            - sum(
                s < _COMMON_WORD_COVERAGE * cumulative_frequencies[-1]
                for s in cumulative_frequencies
            )
            / 100
        )
        commonest = islice(filter(_PARTS.match, chain.from_iterable(bins)), _FUNCTION_WORD_COUNT)
        self._function_words = {word for word in commonest if not _COMMON_NOUNS.fullmatch(word)}

    def _normalize_word(self, word: str) -> str:
        if word.isascii() and self.language != "tr":
            return word.lower()
        from wordfreq.preprocess import preprocess_text

        key = preprocess_text(word.replace("’", "'"), self.language)  # type: ignore[arg-type]
        if self.language == "zh":
            from wordfreq.chinese import simplify_chinese

            return str(simplify_chinese(key))
        return key

    def get_zipf(self, word: str) -> float:
        key = self._normalize_word(word)
        if key in self._zipfs:
            return self._zipfs[key]
        if self.language == "ko":
            # The list holds stems, and a written word carries its particles.
            stems = (key[:end] for end in range(min(len(key), 8), 1, -1))
            return next((self._zipfs[s] for s in stems if s in self._zipfs), self._unlisted_zipf)
        # A hyphenated word or a code is rarer than its rarest part.
        parts = [self._zipfs.get(part, -math.inf) for part in _PARTS.findall(key)]
        return max(min(parts, default=0) - 1, self._unlisted_zipf)

    def is_function_word(self, word: str) -> bool:
        return self._normalize_word(word).rstrip("'") in self._function_words or bool(
            _HIRAGANA.fullmatch(word)
        )


# A list takes up to 100 MB, so a daemon keeps only those in use.
@lru_cache(maxsize=4)
def _load_frequencies(language: str) -> WordFrequencies:
    import wordfreq

    path = wordfreq.available_languages().get(_ALIASES.get(language, language))
    if path is None:
        return WordFrequencies(language)
    return _ListedFrequencies(language, wordfreq.read_cBpack(path))


def get_word_frequencies(code: str, sample: Iterable[str] = ()) -> WordFrequencies:
    """Return the frequencies for `code`, or else for the language detected in `sample`."""
    return _load_frequencies(
        parse_language(code) or identify_language(" ".join(islice(sample, 200)))
    )
