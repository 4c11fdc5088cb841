"""The corpora of correct translations into which errors are injected."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from segscore.languages import get_primary_language
from segscore_models.data import chromium, mlqe, parallel, ratings
from segscore_models.data.example import Example
from segscore_models.data.leakage import LeakFilter

# The languages of most paid translation are drawn more often.
_COMMON_LANGUAGES = "ar cs de es fi fr hi hu id it ja ko nl pl pt ro ru sv th tr uk vi zh"
_COMMON_WEIGHT = 4
# The relative number of pairs from each corpus. A pivot joins two translations of one source.
_CORPUS_WEIGHTS = {
    "chromium": 18,
    "ntrex": 17,
    "tico19": 8,
    "pivot": 6,
    "mlqe-pe": 8,
    "system-outputs": 22,
    "faultless": 21,
}


def _flatten_texts(group: str, texts: dict[str, parallel.ParallelText]) -> Iterator[Example]:
    for text in texts.values():
        for source, target in zip(text.english, text.lines, strict=True):
            yield Example(group, source, target, "en", text.language)


def read_corpora(
    data_directory: Path,
    labelled: Iterable[Example],
    languages: Collection[str],
    leak_filter: LeakFilter,
) -> dict[str, list[Example]]:
    """Read each corpus in `data_directory`, and add the error-free rows of `labelled`."""
    readers: dict[str, Callable[[], Iterable[Example]]] = {
        "chromium": lambda: chromium.read_strings(data_directory),
        "ntrex": lambda: _flatten_texts("ntrex", parallel.read_ntrex(data_directory, "train")),
        "tico19": lambda: _flatten_texts("tico19", parallel.read_tico(data_directory)),
        "mlqe-pe": lambda: mlqe.read_post_edits(data_directory),
        "system-outputs": lambda: ratings.read_references(data_directory),
    }
    corpora = {name: read() for name, read in readers.items() if (data_directory / name).is_dir()}
    corpora["faultless"] = (
        e for e in labelled if e.target_spans == () and (e.quality or 0) >= 0.85
    )
    allowed = set(languages) - set(map(get_primary_language, parallel.ZERO_SHOT_LANGUAGES))
    return {
        name: leak_filter.filter_examples(
            e for e in pairs if {e.source_lang, e.target_lang} <= allowed
        )
        for name, pairs in corpora.items()
    }


def get_foreign_language(example: Example) -> str:
    return example.source_lang if example.target_lang == "en" else example.target_lang


def sample_pairs(pairs: Sequence[Example], count: int, random: Random) -> list[Example]:
    """Sample up to `count` distinct `pairs`, preferring the common languages."""
    common = set(_COMMON_LANGUAGES.split())

    def draw_priority(pair: Example) -> float:
        return random.expovariate(_COMMON_WEIGHT if get_foreign_language(pair) in common else 1)

    return sorted(pairs, key=draw_priority)[:count]


def _build_pivots(pairs: Iterable[Example], random: Random) -> Iterator[Example]:
    by_source, common = defaultdict(list), set(_COMMON_LANGUAGES.split())
    for pair in pairs:
        if pair.target_lang in common:
            by_source[pair.source].append(pair)
    for translations in by_source.values():
        for first, second in zip(
            *(random.choices(translations, k=3) for _ in range(2)), strict=True
        ):
            if first.target_lang != second.target_lang:
                yield replace(second, source=first.target, source_lang=first.target_lang)


def sample_corpora(corpora: dict[str, list[Example]], count: int, random: Random) -> list[Example]:
    """Sample about `count` pairs from `corpora`, in proportion to `_CORPUS_WEIGHTS`."""
    multilingual = (e for name in ("chromium", "ntrex", "tico19") for e in corpora.get(name, ()))
    corpora = corpora | {"pivot": list(_build_pivots(multilingual, random))}
    total = sum(_CORPUS_WEIGHTS[name] for name, pairs in corpora.items() if pairs)
    return [
        pair
        for name, pairs in corpora.items()
        for pair in sample_pairs(pairs, count * _CORPUS_WEIGHTS[name] // max(total, 1), random)
    ]
