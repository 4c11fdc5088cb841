"""Word-level highlights and their messages, from token predictions and check findings."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segscore.checks.categories import hides_network_highlights
from segscore.checks.segment_text import quote_words
from segscore.low_score import LOW_SCORE_CATEGORY
from segscore.messages.markup import find_ansi_sequences
from segscore.results import Highlight, Range, Severity, Side, WordAttention
from segscore.scoring.inference.predictions import (
    CATEGORIES,
    CATEGORY_COLUMNS,
    KIND_COLUMNS,
    KINDS,
    TokenOutput,
    TokenPredictions,
)
from segscore.scoring.postprocessing.calibration import OutputCalibration, compute_error_features
from segscore.words import find_word_ranges

_CATEGORY_MESSAGES = {
    "mistranslation": "{words} may not be what the source says",
    "omission": "{words} may be missing from the translation",
    "addition": "{words} may not be in the source",
    "untranslated": "{words} may have been left untranslated",
    "fluency": "Check the grammar or wording of {words}",
}
_LINKED_MESSAGE = "{words} may not translate {linked}"
_LOW_SCORE_MESSAGES = {
    "target": "{words} is the most doubtful part of a low-scoring translation.",
    "source": "{words} is the part most likely to be missing from a low-scoring translation.",
}
# The detail appended to the message for each of KINDS except "other".
_KIND_DETAILS = {
    "negation": "a negation may be lost or added",
    "opposite": "it may say the opposite",
    "term": "it may be the wrong term",
    "name": "it may be the wrong name",
    "quantity": "the quantity may differ",
    "roles": "the roles or the order may be swapped",
    "modality": "the obligation, condition or tense may differ",
}


def explain_highlight(category: str, kind: str, words: str, linked: str) -> str:
    """Return the message for the highlighted `words`, aligned with `linked` (may be empty)."""
    is_mistranslation = category == "mistranslation"
    template = _LINKED_MESSAGE if linked and is_mistranslation else _CATEGORY_MESSAGES[category]
    message = template.format(words=quote_words(words), linked=quote_words(linked))
    if kind in _KIND_DETAILS and (is_mistranslation or kind == "negation"):
        return f"{message}: {_KIND_DETAILS[kind]}."
    return f"{message}."


MIN_CRITICAL_PROBABILITY = 0.9
_OMISSION_INDEX = CATEGORIES.index("omission")
# The minimum probability at which a message names the kind of error.
MIN_KIND_PROBABILITY = 0.6
# The minimum error probability at which an unaligned word is added to existing links.
_MIN_LINKED_ERROR = 0.3
# The fraction of the top word's confidence from which an adjacent word joins its highlight.
_MIN_RELATIVE_CONFIDENCE = 0.8


def _compute_sigmoid(x: NDArray[np.float32]) -> NDArray[np.float64]:
    return 0.5 + 0.5 * np.tanh(x.astype(np.float64) / 2)


def _compute_softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities: NDArray[np.float32] = odds / odds.sum(axis=1, keepdims=True)
    return probabilities


class _Alignment(NamedTuple):
    # For each token, its closest token on the other side, and whether that one links back.
    links: list[int]
    is_mutual: list[bool]
    # The tokens of the other side that have no mutual link.
    unmatched: NDArray[np.intp]


class WordPredictions:
    """One side's token predictions, pooled by word. Word splitting is slow, so it is lazy."""

    def __init__(
        self,
        side: Side,
        text: str,
        language: str,
        predictions: TokenPredictions,
        calibration: OutputCalibration,
    ) -> None:
        self.side, self._text, self._language = side, text, language
        self._predictions, self._calibration = predictions, calibration
        self._alignment: _Alignment | None = None
        features = compute_error_features(
            predictions.logits[:, TokenOutput.ERROR], predictions.relative_attention
        )
        self._token_error = _compute_sigmoid(
            features @ np.array(calibration.error_weights, np.float32)
        )
        self._threshold = (
            calibration.omission_threshold if side == "source" else calibration.error_threshold
        )

    @cached_property
    def _token_category(self) -> NDArray[np.float32]:
        return _compute_softmax(self._predictions.logits[:, CATEGORY_COLUMNS])

    @cached_property
    def _error_probability(self) -> NDArray[np.float64]:
        """For each token, at most its `_token_error`."""
        if self.side == "target":
            return self._token_error
        # Only omissions are highlighted in the source. Other errors are fixed in the target.
        return self._token_error * self._token_category[:, _OMISSION_INDEX]

    @cached_property
    def ranges(self) -> list[tuple[int, int]]:
        # An ANSI sequence ends with a letter, which must not join the next word.
        text, sequences = self._text, [(t.start, t.end) for t in find_ansi_sequences(self._text)]
        for start, end in sequences:
            text = text[:start] + " " * (end - start) + text[end:]
        return sorted(find_word_ranges(text, self._language) + sequences)

    @cached_property
    def _token_bounds(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The start and the exclusive end of each word, as token indices."""
        tokens = self._predictions.tokens
        offsets = np.fromiter(chain.from_iterable(self.ranges), np.int64)
        first = tokens.ends.searchsorted(offsets[0::2], "right")
        return first, tokens.starts.searchsorted(offsets[1::2])

    @cached_property
    def _token_bound_lists(self) -> tuple[list[int], list[int]]:
        """`_token_bounds` as lists, which are several times faster to index."""
        first, stop = self._token_bounds
        return first.tolist(), stop.tolist()

    @cached_property
    def _token_counts(self) -> NDArray[np.intp]:
        first, stop = self._token_bounds
        return np.maximum(stop - first, 1)

    def _sum_by_word(self, values: NDArray[np.floating]) -> NDArray[np.float64]:
        first, stop = self._token_bounds
        running = np.zeros(len(values) + 1)
        np.add.accumulate(values, dtype=np.float64, out=running[1:])
        sums: NDArray[np.float64] = running[stop] - running[first]
        return sums

    def _average_by_word(self, values: NDArray[np.floating]) -> NDArray[np.float64]:
        means: NDArray[np.float64] = self._sum_by_word(values) / self._token_counts
        return means

    def find_overlapping_words(self, start: int, end: int) -> range:
        """Return the indices of the words that overlap the characters from `start` to `end`."""
        return range(
            bisect_right(self.ranges, start, key=lambda word: word[1]),
            bisect_left(self.ranges, end, key=lambda word: word[0]),
        )

    def get_character_range(self, words: range) -> Range:
        return Range(self.ranges[words[0]][0], self.ranges[words[-1]][1])

    def extend_highlight(self, highlight: Highlight, words: range) -> Highlight:
        """Return `highlight` on the whole of `words`, with its suggestion extended likewise."""
        extent, suggestion = self.get_character_range(words), highlight.suggestion
        if highlight.start < extent.start or extent.end < highlight.end:
            suggestion = None
        if suggestion is not None:
            before = self._text[extent.start : highlight.start]
            suggestion = before + suggestion + self._text[highlight.end : extent.end]
        return replace(highlight, start=extent.start, end=extent.end, suggestion=suggestion)

    def build_attention(self, other: WordPredictions) -> list[WordAttention]:
        weights = self._sum_by_word(self._predictions.relative_attention)
        weights /= weights.sum() or 1
        columns = (
            weights.round(4),
            self._average_by_word(self._token_error).round(4),
            self._find_closest_words(other),
            self._average_by_word(self._predictions.similarity).round(4),
        )
        return [
            WordAttention(self.side, *word, *values)
            for word, *values in zip(self.ranges, *(c.tolist() for c in columns), strict=True)
        ]

    def _find_closest_words(self, other: WordPredictions) -> NDArray[np.intp]:
        """For each word, return the word of `other` that its most similar token links to."""
        similarity, last = self._predictions.similarity.tolist(), len(self._predictions.tokens) - 1
        best = [
            max(range(first, stop), key=similarity.__getitem__, default=min(first, last))
            for first, stop in zip(*self._token_bound_lists, strict=True)
        ]
        words = other._token_bounds[1].searchsorted(self._predictions.links[best], "right")
        return words.clip(max=max(len(other.ranges) - 1, 0))

    def compute_confidences(self) -> NDArray[np.float64]:
        return self._average_by_word(self._error_probability)

    def _compute_major_probabilities(self) -> NDArray[np.float64]:
        return self._average_by_word(
            _compute_sigmoid(self._predictions.logits[:, TokenOutput.MAJOR])
        )

    def compute_max_major_probability(self) -> float:
        """The highest probability of a major error among the highlighted words."""
        return float(
            self._compute_major_probabilities()[self.compute_confidences() >= self._threshold].max(
                initial=0
            )
        )

    def is_predicted_copy(self) -> bool:
        untranslated = self._token_category[:, CATEGORIES.index("untranslated")]
        return bool((self._token_error * untranslated).mean() > 0.5)

    def iter_highlights(
        self, other: WordPredictions, excluded_words: set[int]
    ) -> Iterator[Highlight]:
        """Yield the network's highlights, except on the words in `excluded_words`."""
        if (
            max(self._token_error.tolist()) < self._threshold
            or max(self._error_probability.tolist()) < self._threshold
        ):
            return
        confidence = self.compute_confidences().tolist()
        flagged = (word for word, value in enumerate(confidence) if value >= self._threshold)
        if not (runs := _group_consecutive(w for w in flagged if w not in excluded_words)):
            return
        major, (first, stop) = self._compute_major_probabilities().tolist(), self._token_bound_lists
        for run in runs:
            words, tokens = slice(run.start, run.stop), slice(first[run[0]], stop[run[-1]])
            category = self._select_category(tokens)
            is_linked = category not in ("omission", "addition")
            links = (
                other.find_word_ranges(self._find_aligned_tokens(run, other)) if is_linked else ()
            )
            extent, severity = (
                self.get_character_range(run),
                self._select_severity(max(major[words]), category),
            )
            # The kind outputs were trained only on major and critical errors.
            kind = "" if severity == "minor" else self._find_kind(tokens)
            linked_text = " … ".join(other._text[link.start : link.end] for link in links)
            yield Highlight(
                self.side,
                extent.start,
                extent.end,
                severity,
                category,
                round(max(confidence[words]), 3),
                explain_highlight(
                    category, kind, self._text[extent.start : extent.end], linked_text
                ),
                links,
                from_network=True,
            )

    def highlight_most_doubtful_words(self) -> Highlight | None:
        """Return a minor highlight around the top word, or None without a letter or digit."""
        is_word = [any(map(str.isalnum, self._text[start:end])) for start, end in self.ranges]
        if not any(is_word):
            return None
        confidence = np.where(is_word, self.compute_confidences(), -1.0)
        top_index = int(confidence.argmax())
        doubtful = np.flatnonzero(confidence >= _MIN_RELATIVE_CONFIDENCE * confidence[top_index])
        extent = self.get_character_range(
            next(run for run in _group_consecutive(doubtful.tolist()) if top_index in run)
        )
        words = quote_words(self._text[extent.start : extent.end])
        return Highlight(
            self.side,
            extent.start,
            extent.end,
            "minor",
            LOW_SCORE_CATEGORY,
            round(float(confidence[top_index]), 3),
            _LOW_SCORE_MESSAGES[self.side].format(words=words),
            from_network=True,
        )

    def _find_kind(self, tokens: slice) -> str:
        """Return the one of KINDS on which `tokens` agree, or an empty string."""
        probabilities = _compute_softmax(self._predictions.logits[tokens, KIND_COLUMNS])
        weights = self._token_error[tokens]
        votes = (probabilities * weights[:, None]).sum(axis=0) / weights.sum()
        return KINDS[votes.argmax()] if votes.max() >= MIN_KIND_PROBABILITY else ""

    def _find_aligned_tokens(self, words: range, other: WordPredictions) -> list[int]:
        """Return the tokens of `other` that are aligned with `words`.

        A mistranslated word may have no mutual link. It then gets a nearby unaligned token.
        """
        first, stop = self._token_bound_lists
        links, is_mutual, unmatched = self._get_alignment(other)
        tokens = range(first[words[0]], stop[words[-1]])
        linked = [links[token] for token in tokens if is_mutual[token]]
        if not len(unmatched) or all(any(is_mutual[first[word] : stop[word]]) for word in words):
            return linked
        expected = next((links[i] + 1 for i in reversed(range(tokens.start)) if is_mutual[i]), 0)
        candidate_scores = other._token_error[unmatched] / (3 + np.abs(unmatched - expected))
        best = int(unmatched[candidate_scores.argmax()])
        is_needed = not linked or other._token_error[best] >= _MIN_LINKED_ERROR
        return [*linked, best] if is_needed else linked

    def _get_alignment(self, other: WordPredictions) -> _Alignment:
        if self._alignment is None:
            links, reverse_links = self._predictions.links, other._predictions.links
            is_mutual = reverse_links[links] == np.arange(len(links))
            (unmatched,) = (links[reverse_links] != np.arange(len(reverse_links))).nonzero()
            self._alignment = _Alignment(links.tolist(), is_mutual.tolist(), unmatched)
        return self._alignment

    def find_word_ranges(self, token_indices: Sequence[int]) -> tuple[Range, ...]:
        first, stop = self._token_bound_lists
        found = {
            word
            for token in token_indices
            if (word := bisect_right(stop, token)) < len(first) and first[word] <= token
        }
        return tuple(self.get_character_range(run) for run in _group_consecutive(sorted(found)))

    def _select_category(self, tokens: slice) -> str:
        if self.side == "source":
            return "omission"
        votes = self._token_category[tokens].sum(axis=0)
        votes[_OMISSION_INDEX] = -1
        return CATEGORIES[votes.argmax()]

    def _select_severity(self, major: float, category: str) -> Severity:
        if major < self._calibration.major_threshold:
            return "minor"
        return (
            "critical" if major >= MIN_CRITICAL_PROBABILITY and category != "fluency" else "major"
        )


def _group_consecutive(ascending: Iterable[int]) -> list[range]:
    runs: list[range] = []
    for i in ascending:
        runs.append(range(runs.pop().start if runs and runs[-1].stop == i else i, i + 1))
    return runs


def merge_highlights(
    source: WordPredictions,
    target: WordPredictions,
    findings: Sequence[Highlight],
    *,
    from_network: bool,
) -> tuple[Highlight, ...]:
    """Return `findings` extended to whole words, and the network's on the other words."""
    highlights = []
    for side, other in ((source, target), (target, source)):
        excluded_words: set[int] = set()
        for finding in findings:
            if finding.side == side.side and (
                words := side.find_overlapping_words(finding.start, finding.end)
            ):
                highlights.append(side.extend_highlight(finding, words))
                if hides_network_highlights(finding):
                    excluded_words.update(words)
        if from_network:
            highlights += side.iter_highlights(other, excluded_words)
    return tuple(sorted(highlights, key=lambda h: (h.side, h.start, h.end)))
