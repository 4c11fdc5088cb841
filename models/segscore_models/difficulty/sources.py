"""Sources labelled with the mean human score of their translations by many systems."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from segscore_models.data.datasets import normalize_source
from segscore_models.data.example import Split
from segscore_models.data.files import assign_split, read_json_rows, read_xz_rows

# With fewer rated translations, the mean mostly reflects one system and one rater.
MIN_TRANSLATIONS = 5
_RATING_FILE_PATTERNS = ("google-mqm-*", "wmt24-esa-*")


@dataclass(frozen=True, slots=True)
class RatedSource:
    """A `group` is one dataset and language pair. Scores are comparable only within it."""

    group: str
    document: str
    text: str
    language: str
    mean_score: float


def _iter_ratings(data_directory: Path) -> Iterator[tuple[str, str, str, str, float]]:
    """Yield the dataset, language pair, document, source and score of each rating."""
    for pattern in _RATING_FILE_PATTERNS:
        for path in sorted((data_directory / "more-ratings").glob(f"{pattern}.jsonl.xz")):
            name = path.name.partition(".")[0].removesuffix("-waves01")
            for row in read_xz_rows(path):
                pair = f"{row['source_lang']}-{row['target_lang']}"
                yield name, pair, str(row["doc"]), row["source"], row["score"]
    for row in read_json_rows(data_directory / "wmt24-esa" / "esa.jsonl.gz"):
        yield "wmt24-esa", row["lp"], row["doc_id"], row["src"], row["score"]


def read_rated_sources(data_directory: Path) -> dict[Split, list[RatedSource]]:
    """Return the sources by split. No document or source text is in two splits."""
    scores = defaultdict(list)
    for name, pair, document, text, score in _iter_ratings(data_directory):
        scores[f"{name}/{pair}", document, text, pair.partition("-")[0]].append(score)
    rated = [
        RatedSource(*key, fmean(values))
        for key, values in scores.items()
        if len(values) >= MIN_TRANSLATIONS
    ]
    by_split: dict[Split, list[RatedSource]] = {"test": [], "dev": [], "train": []}
    seen_texts: set[str] = set()
    for split, sources in by_split.items():
        sources += (
            source
            for source in rated
            if assign_split(source.document) == split
            and normalize_source(source.text) not in seen_texts
        )
        seen_texts.update(normalize_source(source.text) for source in sources)
    return by_split
