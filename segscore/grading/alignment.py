"""Align the sentences of a translation with those of its source.

A false omission costs a student the whole sentence, and embeddings alone are often
wrong. So the network rescores every sentence that the search leaves unaligned.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

import numpy as np

from segscore.engine import Engine
from segscore.grading.alignment_search import (
    MAX_LINK_SENTENCES,
    EmbeddedSentences,
    SentenceLink,
    find_best_links,
)
from segscore.grading.sentences import join_sentences

# A sentence and an unrelated one score about 2, and half a translation about 30.
_MIN_MERGE_SCORE = 15.0
_MIN_MOVED_SCORE = 40.0
# The number of additions that are scored against each omission.
_CANDIDATES_PER_OMISSION = 2


def _is_paired(link: SentenceLink) -> bool:
    return bool(link.source and link.target)


def _merge_links(first: SentenceLink, last: SentenceLink) -> SentenceLink:
    return SentenceLink(*(range(a.start, b.stop) for a, b in zip(first, last, strict=True)))


def _is_valid_link(link: SentenceLink) -> bool:
    return _is_paired(link) and max(map(len, link)) <= MAX_LINK_SENTENCES


def get_link_texts(
    link: SentenceLink, sources: Sequence[str], targets: Sequence[str]
) -> tuple[str, str]:
    return join_sentences([sources[i] for i in link.source]), join_sentences(
        [targets[i] for i in link.target]
    )


class _LinkRefiner:
    """Corrects the links of one translation by the network's scores."""

    def __init__(self, engine: Engine, sources: Sequence[str], targets: Sequence[str]) -> None:
        self._engine, self._sides = engine, (sources, targets)
        self._scores: dict[SentenceLink, float] = {}

    def _score_links(self, links: Iterable[SentenceLink]) -> None:
        new = [link for link in dict.fromkeys(links) if link not in self._scores]
        results = self._engine.score(get_link_texts(link, *self._sides) for link in new)
        self._scores |= {link: result.score or 0 for link, result in zip(new, results, strict=True)}

    def close_gaps(self, links: list[SentenceLink]) -> list[SentenceLink]:
        """Merge each run of omissions and additions that scores as a rephrased passage."""
        runs = [(paired, list(run)) for paired, run in groupby(links, _is_paired)]
        gaps = (_merge_links(run[0], run[-1]) for paired, run in runs if not paired)
        self._score_links(filter(_is_valid_link, gaps))
        closed = []
        for paired, run in runs:
            whole = _merge_links(run[0], run[-1])
            is_rephrased = not paired and self._scores.get(whole, 0) > _MIN_MOVED_SCORE
            closed += [whole] if is_rephrased else run
        return closed

    def merge_neighbours(self, links: list[SentenceLink]) -> list[SentenceLink]:
        """Merge each unaligned sentence with an adjacent link if that raises the score."""
        unions = {
            index: union
            for index, pair in enumerate(pairwise(links))
            if not all(map(_is_paired, pair)) and _is_valid_link(union := _merge_links(*pair))
        }
        separate_links = {
            index: [*filter(_is_paired, links[index : index + 2])] for index in unions
        }
        self._score_links(
            [*unions.values(), *(link for pair in separate_links.values() for link in pair)]
        )

        def compute_gain(index: int) -> float:
            before = max(
                [_MIN_MERGE_SCORE, *(self._scores[link] for link in separate_links[index])]
            )
            return self._scores[unions[index]] - before

        joined: set[int] = set()
        for index in sorted(unions, key=compute_gain, reverse=True):
            if compute_gain(index) > 0 and not joined & {index - 1, index + 1}:
                joined.add(index)
        return [
            unions[index] if index in joined else link
            for index, link in enumerate(links)
            if index - 1 not in joined
        ]

    def link_moved_sentences(
        self, links: list[SentenceLink], source: EmbeddedSentences, target: EmbeddedSentences
    ) -> list[SentenceLink]:
        """Link an omission to an addition elsewhere if they score as one moved sentence."""
        omitted = [link.source for link in links if not link.target]
        added = [link.target for link in links if not link.source]
        if not (omitted and added):
            return links
        cosines = source.compute_unit_vectors(omitted) @ target.compute_unit_vectors(added).T
        candidates = [
            SentenceLink(sentence, added[column])
            for sentence, row in zip(omitted, cosines, strict=True)
            for column in np.argsort(-row)[:_CANDIDATES_PER_OMISSION]
        ]
        self._score_links(candidates)
        moved: dict[range, SentenceLink] = {}
        used_targets: set[range] = set()
        for link in sorted(candidates, key=self._scores.__getitem__, reverse=True):
            free = link.source not in moved and link.target not in used_targets
            if free and self._scores[link] > _MIN_MOVED_SCORE:
                moved[link.source] = link
                used_targets.add(link.target)
        return [moved.get(link.source, link) for link in links if link.target not in used_targets]


class SentenceAligner:
    """Embeds one source text once, and aligns any number of its translations."""

    def __init__(self, engine: Engine, sources: Sequence[str]) -> None:
        self._engine, self._sources = engine, sources
        self._side = EmbeddedSentences(sources, engine.embed(sources))

    def align(self, targets: Sequence[str]) -> list[SentenceLink]:
        """Return links that cover each source and each of `targets` once, in source order."""
        if not targets:
            return [SentenceLink(range(i, i + 1), range(0)) for i in range(len(self._sources))]
        side = EmbeddedSentences(targets, self._engine.embed(targets))
        refiner = _LinkRefiner(self._engine, self._sources, targets)
        links = refiner.close_gaps(find_best_links(self._side, side))
        while len(joined := refiner.merge_neighbours(links)) < len(links):
            links = joined
        return refiner.link_moved_sentences(links, self._side, side)
