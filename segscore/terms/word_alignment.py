"""Align a source term to target words by the encoder's nearest neighbours."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from segscore.results import Result
from segscore.terms.tokens import can_delimit_term
from segscore.terms.word_frequencies import WordFrequencies

# How many function words may lie between two words of a term, as in "nombre de la cuenta".
_MAX_GAP = 2
_MAX_GUESSED_WORDS = 3


class AlignedPhrase(NamedTuple):
    text: str = ""
    is_guess: bool = False


class _AlignmentSide:
    def __init__(self, result: Result, side: str, general: WordFrequencies) -> None:
        self.text: str = getattr(result, side)
        self.words = [word for word in result.attention if word.side == side]
        self.written = [self.text[word.start : word.end] for word in self.words]
        self.is_content = [
            can_delimit_term(w) and not general.is_function_word(w) for w in self.written
        ]
        self._indices_by_counterpart: dict[int, list[int]] = defaultdict(list)
        for index, word in enumerate(self.words):
            if self.is_content[index]:
                self._indices_by_counterpart[word.counterpart].append(index)

    def find_linked_words(self, others: Iterable[int]) -> set[int]:
        """Return the content words whose nearest word on the other side is in `others`."""
        return {index for other in others for index in self._indices_by_counterpart.get(other, ())}

    def get_text(self, span: range) -> str:
        return " ".join(self.text[self.words[span[0]].start : self.words[span[-1]].end].split())


class TermAligner:
    def __init__(self, result: Result, source: WordFrequencies, target: WordFrequencies) -> None:
        self._source = _AlignmentSide(result, "source", source)
        self._target = _AlignmentSide(result, "target", target)
        self._ends = [word.end for word in self._source.words]
        backward = {j: word.counterpart for j, word in enumerate(self._target.words)}
        forward = enumerate(word.counterpart for word in self._source.words)
        # Words that are each other's closest, and the two edges of the segment.
        self._partners = {i: j for i, j in forward if backward.get(j) == i}
        self._partners |= {-1: -1, len(self._ends): len(backward)}
        self._paired_indices = set(self._partners.values())

    def align_span(self, start: int, end: int) -> AlignedPhrase:
        """Return the phrase that translates only the source from `start` to `end`, if any."""
        source, target = self._source, self._target
        term = range(bisect_right(self._ends, start), bisect_right(self._ends, end - 1) + 1)
        linked = target.find_linked_words(term)
        mutual = [
            j for j in sorted(linked) if any(i in term for i in source.find_linked_words([j]))
        ]
        if mutual:
            span = self._expand_span(max(mutual, key=lambda j: target.words[j].similarity), linked)
        else:
            span = self._guess_span(term, linked)
        if not span or any(j not in span for j in mutual) or self._is_shared(term, span):
            return AlignedPhrase()
        return AlignedPhrase(target.get_text(span), not mutual)

    def _is_shared(self, term: range, span: range) -> bool:
        """Whether `span`, such as a compound, also translates a word next to `term`."""
        return any(
            0 < max(term[0] - i, i - term[-1]) <= _MAX_GAP + 1
            and all(j in span for j in self._target.find_linked_words([i]))
            for i in self._source.find_linked_words(j for j in span if self._target.is_content[j])
        )

    def _expand_span(self, anchor: int, linked: set[int]) -> range:
        """Extend `anchor` over `linked` words that only function words separate."""
        target, edges = self._target, []
        for step in (-1, 1):
            edge, index = anchor, anchor + step
            while 0 <= index < len(target.words) and abs(index - edge) <= _MAX_GAP + 1:
                if index in linked:
                    edge = index
                elif target.is_content[index] or not target.written[index][0].isalnum():
                    break
                index += step
            edges.append(edge)
        return range(edges[0], edges[1] + 1)

    def _guess_span(self, term: range, linked: set[int]) -> range:
        """Return the unpaired run with two votes, as the encoder pairs rare words poorly.

        A vote is a one-way link with `term`, or adjacency to its neighbour's partner.
        """
        closest = (word.counterpart for word in self._source.words[term.start : term.stop])
        votes = Counter({self._find_unpaired_run(j) for j in (*linked, *closest)})
        for edge, step in ((term[0], -1), (term[-1], 1)):
            neighbours = range(edge + step, edge + step * (_MAX_GAP + 2), step)
            partner = next((self._partners[i] for i in neighbours if i in self._partners), None)
            if partner is not None:
                votes.update(
                    self._find_unpaired_run(self._find_adjacent_word(partner, direction))
                    for direction in (-1, 1)
                )
        runs = [run for run, count in votes.items() if run and count >= 2]
        return runs[0] if len(runs) == 1 else range(0)

    def _find_adjacent_word(self, index: int, step: int) -> int:
        """Return the next target word in direction `step`, skipping unpaired function words."""
        for j in range(index + step, index + step * (_MAX_GAP + 2), step):
            if j in self._paired_indices or self._is_unpaired(j):
                return j
        return index

    def _is_unpaired(self, j: int) -> bool:
        is_word = 0 <= j < len(self._target.words)
        return is_word and self._target.is_content[j] and j not in self._paired_indices

    def _find_unpaired_run(self, index: int) -> range:
        """Return the unpaired run at `index`. Empty if it is paired, or too long for a term."""
        if not self._is_unpaired(index):
            return range(0)
        start, stop = index, index + 1
        while stop - start <= _MAX_GUESSED_WORDS:
            if self._is_unpaired(start - 1):
                start -= 1
            elif self._is_unpaired(stop):
                stop += 1
            else:
                return range(start, stop)
        return range(0)
