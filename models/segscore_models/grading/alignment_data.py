"""Aligner test data: parallel news with sentences merged, dropped and added."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from segscore.engine import Engine
from segscore.grading.alignment import SentenceAligner
from segscore.grading.alignment_search import SentenceLink
from segscore.grading.sentences import join_sentences
from segscore_models.data.example import Split
from segscore_models.data.parallel import read_ntrex

LINK_KIND_WEIGHTS = {"1-1": 0.68, "1-2": 0.08, "2-1": 0.08, "1-0": 0.08, "0-1": 0.08}


@dataclass(frozen=True)
class MisalignedPage:
    sources: list[str]
    targets: list[str]
    links: list[SentenceLink]


def _build_page(pairs: list[tuple[str, str]], rng: random.Random) -> MisalignedPage:
    page = MisalignedPage([], [], [])
    while pairs:
        (kind,) = (
            rng.choices(list(LINK_KIND_WEIGHTS), list(LINK_KIND_WEIGHTS.values()))
            if len(pairs) > 1
            else ("1-1",)
        )
        counts = [int(count) for count in kind.split("-")]
        taken, pairs = pairs[: max(counts)], pairs[max(counts) :]
        ranges = []
        for side, count, lines in zip(
            (page.sources, page.targets), counts, zip(*taken, strict=True), strict=True
        ):
            ranges.append(range(len(side), len(side) + count))
            side += [join_sentences(lines)] if count == 1 else lines[:count]
        page.links.append(SentenceLink(*ranges))
    return page


def generate_pages(
    data: Path, split: Split, names: Iterable[str], lines: int, count: int
) -> Iterator[tuple[str, MisalignedPage]]:
    """Yield the same `count` pages of `lines` lines for each NTREX text in `names`."""
    texts = read_ntrex(data, split)
    for name in names:
        rng = random.Random(0)
        pairs = list(zip(texts[name].english, texts[name].lines, strict=True))
        for start in range(0, lines * count, lines):
            yield name, _build_page(pairs[start : start + lines], rng)


def count_recovered_links(engine: Engine, page: MisalignedPage) -> Counter[tuple[str, bool]]:
    """Count `page`'s links by kind and by whether the aligner recovers them exactly."""
    predicted = set(SentenceAligner(engine, page.sources).align(page.targets))
    return Counter(
        (f"{len(link.source)}-{len(link.target)}", link in predicted) for link in page.links
    )
