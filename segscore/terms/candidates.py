"""Term candidates: n-grams of one to five words, and their occurrences."""

from array import array
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from segscore.checks.language_id import are_confusable, identify_language
from segscore.terms.tokens import can_delimit_term, find_word_spans
from segscore.terms.word_frequencies import get_word_frequencies

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

MAX_WORDS = 5
_MAX_WORD_CHARACTERS = 50
# A wrapped line does not end a term, but a tab does.
_SPACES = " \xa0\r\n"
# A job is often one file, so the statistics that count documents count passages of this length.
_PASSAGE_WORDS = 250


class TermCandidates:
    """A candidate crosses no punctuation, and has a content word at each end. Case is ignored.

    A text counts once however often it recurs: a repeated sentence makes no terms of its phrases.
    """

    def __init__(self, texts: Iterable[str], language: str) -> None:
        distinct = dict.fromkeys(texts)
        self.general = get_word_frequencies(language, distinct)
        self.texts = [text for text in distinct if not self._is_foreign(text)]
        self.is_mostly_foreign = 2 * sum(map(len, self.texts)) < sum(map(len, distinct))
        self._read_tokens()
        self.zipf = np.array([self.general.get_zipf(word) for word in self.words])
        self.is_content = np.array([self._is_content_word(word) for word in self.words], bool)
        self.word_count = np.bincount(self.word, minlength=len(self.words))
        # The candidate that has n + 1 words and starts at each token, or -1.
        self.id_table = self._assign_candidate_ids()
        extra_words, self.token = np.nonzero(self.id_table >= 0)
        # With `token`, one entry for each occurrence of any candidate.
        self.candidate = self.id_table[extra_words, self.token]
        self.last_token = self.token + extra_words
        _, firsts, self.count = np.unique(self.candidate, return_index=True, return_counts=True)
        # One entry for each candidate.
        self.first_token, self.size = self.token[firsts], extra_words[firsts] + 1

    def __len__(self) -> int:
        return len(self.count)

    def _is_foreign(self, text: str) -> bool:
        """Whether `text` is in another language, whose words would all look rare."""
        language = self.general.language
        return bool(language) and not are_confusable(
            identify_language(text, language) or language, language
        )

    def _is_content_word(self, word: str) -> bool:
        fits = len(word) <= _MAX_WORD_CHARACTERS and can_delimit_term(word)
        return fits and not self.general.is_function_word(word)

    def _read_tokens(self) -> None:
        numbers: dict[str, int] = {}
        tokens = array("q")
        for index, text in enumerate(self.texts):
            passage, previous_end = len(tokens) // 8 // _PASSAGE_WORDS, None
            for start, end in find_word_spans(text, self.general.language):
                word = text[start:end]
                number = numbers.setdefault(word.lower(), len(numbers))
                joined = previous_end is not None and not text[previous_end:start].strip(_SPACES)
                capital, rest_lower = word[0].isupper(), word[1:].islower()
                tokens.extend((number, index, passage, start, end, joined, capital, rest_lower))
                previous_end = end
        self.words = list(numbers)
        columns: Integers = np.frombuffer(tokens, np.int64).reshape(-1, 8).T
        self.word, self.text, self.passage, self.start, self.end = columns[:5]
        # Whether only a space separates a token from the previous one.
        self.joined, capitals, lower_rests = columns[5:].astype(bool)
        self.is_titled, self.is_acronym = capitals & lower_rests, capitals & ~lower_rests

    def _assign_candidate_ids(self) -> Integers:
        table = np.full((MAX_WORDS, len(self.word)), -1)
        content = self.is_content[self.word]
        starts = np.flatnonzero(content)
        grams, id_count = np.zeros(len(starts), np.int64), 0
        continues = np.append(self.joined, False)
        for extra in range(MAX_WORDS):
            if extra:
                unbroken = continues[starts + extra]
                starts, grams = starts[unbroken], grams[unbroken]
            longer = grams * len(self.words) + self.word[starts + extra]
            grams = np.unique(longer, return_inverse=True)[1]
            whole = content[starts + extra]
            distinct, numbers = np.unique(grams[whole], return_inverse=True)
            table[extra, starts[whole]] = id_count + numbers
            id_count += len(distinct)
        return table

    def compute_means(self, occurrence_values: NDArray[np.generic]) -> Floats:
        """Return, for each candidate, the mean of `occurrence_values`."""
        return sum_by_group(self.candidate, occurrence_values, len(self)) / self.count

    @cached_property
    def _members(self) -> tuple[Integers, NDArray[np.bool_]]:
        offsets = np.arange(MAX_WORDS)
        words = self.word[np.minimum(self.first_token[:, None] + offsets, len(self.word) - 1)]
        return words, (offsets < self.size[:, None]) & self.is_content[words]

    def gather_word_values(self, values: NDArray[np.generic]) -> Floats:
        """Return a row per candidate with the `values` of its content words, else NaN."""
        words, is_member = self._members
        padded: Floats = values[words].astype(float)
        padded[~is_member] = np.nan
        return padded

    def get_surface_form(self, token: int, last_token: int) -> str:
        text = self.texts[self.text[token]]
        return " ".join(text[self.start[token] : self.end[last_token]].split())

    def list_surface_forms(self) -> list[str]:
        """Return the text of each candidate in lower case."""
        spans = zip(self.first_token, self.first_token + self.size - 1, strict=True)
        return [self.get_surface_form(int(first), int(last)).lower() for first, last in spans]


def sum_by_group(groups: Integers, values: NDArray[np.generic], length: int) -> Floats:
    return np.bincount(groups, values.astype(float), length).astype(float)
