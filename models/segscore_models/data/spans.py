"""The datasets in which raters marked error spans: MQM and ESA."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from segscore_models.data.example import ErrorSpan, Example, Split
from segscore_models.data.files import (
    TarArchive,
    assign_split,
    parse_tsv_rows,
    read_gzip_lines,
    read_json_rows,
)

PENALTIES = {"minor": 1.0, "major": 5.0, "critical": 10.0}
# The MQM penalty at which quality has fallen to 1/e.
PENALTY_SCALE = 15.0
# Excluded from training, to measure zero-shot accuracy.
ZERO_SHOT_PAIRS = ("en-eu", "it-en")

_CATEGORY_PATTERNS = {
    "omission": "omission",
    "addition": "addition",
    "untranslated": "untranslated|source language",
    "mistranslation": "accuracy|terminology|non-translation",
    "fluency": "fluency|style|linguistic|locale",
}


def _map_category(name: str) -> str | None:
    return next(
        (
            category
            for category, pattern in _CATEGORY_PATTERNS.items()
            if re.search(pattern, name, re.I)
        ),
        None,
    )


@dataclass
class Rating:
    """One rater's error annotations on one translation."""

    source_spans: list[ErrorSpan] = field(default_factory=list)
    target_spans: list[ErrorSpan] = field(default_factory=list)
    penalty: float = 0.0
    has_major: bool = False
    quality: float | None = None

    def add_error(
        self,
        severity: str,
        category: str,
        error_range: tuple[int, int] | None,
        in_source: bool = False,
    ) -> None:
        penalty = PENALTIES.get(severity.lower())
        if penalty is None or category.startswith("Source") or "Creative" in category:
            return
        self.penalty += 0.1 if penalty == 1 and "Punctuation" in category else penalty
        self.has_major |= penalty > 1
        if error_range:
            spans = self.source_spans if in_source else self.target_spans
            spans.append(ErrorSpan(*error_range, penalty > 1, _map_category(category)))


class RatingCollector:
    """Merges the ratings of each distinct translation into one example."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._ratings: dict[tuple[str, str, str], dict[str, Rating]] = defaultdict(dict)

    def get_or_create_rating(self, pair: str, source: str, target: str, rater: str) -> Rating:
        return self._ratings[pair, source, target].setdefault(rater, Rating())

    def build_examples(self, *, has_source_spans: bool) -> Iterator[Example]:
        for (pair, source, target), by_rater in self._ratings.items():
            ratings = sorted(by_rater.values(), key=lambda rating: rating.penalty)
            median = ratings[len(ratings) // 2]
            yield Example(
                f"{self._name}/{pair}",
                source,
                target,
                pair[:2],
                pair[3:],
                quality=fmean(
                    math.exp(-r.penalty / PENALTY_SCALE) if r.quality is None else r.quality
                    for r in ratings
                ),
                has_major=fmean(rating.has_major for rating in ratings),
                source_spans=tuple(median.source_spans) if has_source_spans else None,
                target_spans=tuple(median.target_spans),
            )


def _find_nearest_match(term: str, text: str, start: int) -> tuple[int, int] | None:
    """Return the range of `term` in `text` nearest to `start`, which is often inexact."""
    ranges = [match.span() for match in re.finditer(re.escape(term), text)] if term else []
    return min(ranges, key=lambda span: abs(span[0] - start), default=None)


def read_bio_mqm(data_directory: Path, split: Split) -> Iterator[Example]:
    ratings = RatingCollector("bio-mqm")
    for path in sorted((data_directory / "bio-mqm").glob("*.jsonl.gz")):
        pair = f"{path.name[:2]}-{path.name[3:5]}"
        for row in read_json_rows(path):
            document_split = assign_split(row["filename"])
            if (
                document_split if pair not in ZERO_SHOT_PAIRS or document_split == "test" else "dev"
            ) != split:
                continue
            rater = f"{row['Annotator_ID']}/{row['MT_Engine']}"
            rating = ratings.get_or_create_rating(pair, row["source"], row["target"], rater)
            for side in ("source", "target"):
                for error in row[f"{side}_errors"]:
                    error_range = _find_nearest_match(error["term"], row[side], error["startIndex"])
                    category = f"{error['error_category']}/{error['error_subcategory']}"
                    if error_range:
                        rating.add_error(error["severity"], category, error_range, side == "source")
    return ratings.build_examples(has_source_spans=True)


def _strip_span_tags(text: str) -> tuple[str, tuple[int, int] | None]:
    start, end = text.find("<v>"), text.find("</v>") - len("<v>")
    return re.sub("</?v>", "", text), (start, end) if 0 <= start < end else None


def _load_google_tables(data_directory: Path) -> Iterable[tuple[str, list[str]]]:
    for pair in ("en-de", "zh-en"):
        short = pair.replace("-", "")
        yield (
            pair,
            read_gzip_lines(data_directory / f"google-mqm/ted/{short}/mqm_ted_{short}.tsv.gz"),
        )
        (archive,) = (data_directory / "google-mqm" / "generalMT2023" / short).glob("*.tar.gz")
        yield pair, TarArchive(archive).read_lines(".tsv")


def read_google_mqm(data_directory: Path, split: Split) -> Iterator[Example]:
    return _read_google_tables("google-mqm", _load_google_tables(data_directory), split)


def read_wmt20(data_directory: Path, split: Split) -> Iterator[Example]:
    """Yield Google's MQM ratings of WMT20 news, from WMT22's word-level archives."""
    root, tables = data_directory / "wmt22-qe/train-dev_data/task1_word-level/train", []
    for pair in ("en-de", "zh-en"):
        archive = TarArchive(root / f"{pair}_mqm" / f"{pair}-train-2020.tar.gz")
        tables.append((pair, archive.read_lines(f"/mqm_newstest2020_{pair.replace('-', '')}.tsv")))
    return _read_google_tables("wmt20-mqm", tables, split)


def _read_google_tables(
    name: str, tables: Iterable[tuple[str, list[str]]], split: Split
) -> Iterator[Example]:
    ratings = RatingCollector(name)
    for pair, lines in tables:
        for row in parse_tsv_rows(lines):
            # HOTW-test rows are attention checks, with errors inserted to test the rater.
            if assign_split(row["doc"]) != split or row["severity"] == "HOTW-test":
                continue
            (source, in_source), (target, in_target) = map(
                _strip_span_tags, (row["source"], row["target"])
            )
            rating = ratings.get_or_create_rating(
                pair, source, target, f"{row['rater']}/{row['system']}"
            )
            rating.add_error(
                row["severity"], row["category"], in_target or in_source, not in_target
            )
    return ratings.build_examples(has_source_spans=True)


def read_wmt21(data_directory: Path, split: Split) -> Iterator[Example]:
    """Yield the ratings of WMT21 news, and of the one TED pair that google-mqm lacks."""
    ratings = RatingCollector("wmt21-mqm")
    for name in ("en-de", "en-ru", "zh-en", "TED_en-ru"):
        for line in read_gzip_lines(
            data_directory / f"wmt23-qe/task_2/train/2021_{name}_processed.tsv.gz"
        ):
            system, document, _, rater, source, target, *marks = line.split("\t")
            if system == "mt_system" or len(marks) != 3 or assign_split(document) != split:
                continue
            rating = ratings.get_or_create_rating(name[-5:], source, target, f"{rater}/{system}")
            for start, end, severity in zip(*map(str.split, marks), strict=False):
                rating.add_error(severity, "", (int(start), int(end)))
    return ratings.build_examples(has_source_spans=False)


def read_esa(data_directory: Path, split: Split) -> Iterator[Example]:
    ratings = RatingCollector("wmt24-esa")
    for row in read_json_rows(data_directory / "wmt24-esa" / "esa.jsonl.gz"):
        if assign_split(row["doc_id"]) == split:
            rater = f"{row['annotator']}/{row['system']}"
            rating = ratings.get_or_create_rating(row["lp"], row["src"], row["tgt"], rater)
            rating.quality = row["score"] / 100
            for span in row["spans"]:
                start, end = span["start_i"], span["end_i"]
                has_range = isinstance(start, int) and isinstance(end, int)
                rating.add_error(span["severity"], "", (start, end + 1) if has_range else None)
    return ratings.build_examples(has_source_spans=False)


def read_indic(data_directory: Path, split: Split) -> Iterator[Example]:
    """Yield IndicMT's ratings, except Marathi, which is never trained on."""
    codes = {"guj": "gu", "hin": "hi", "mal": "ml", "tam": "ta"}
    codes |= {"ass": "as", "kan": "kn", "pun": "pa"}
    ratings = RatingCollector("indicmt")
    for path in sorted((data_directory / "indicmt").glob("*.jsonl.gz")):
        language = codes.get(path.name[:3].lower())
        for row in read_json_rows(path) if language else ():
            if assign_split(row["src"]) != split or not row["da_norm_score"]:
                continue
            rating = ratings.get_or_create_rating(
                f"en-{language}", row["src"], row["translation"], ""
            )
            rating.quality = min(float(row["da_norm_score"]), 1.0)
            words = [word.span() for word in re.finditer(r"\S+", row["translation"])]
            for span in row["completion"]:
                first, last = span["span_start_offset"], span["span_end_offset"]
                marked = [] if last is None else words[first : last + 1]
                # An omission's offsets count the source's words.
                has_range = marked and "Omission" not in span["span_type"]
                rating.add_error(
                    "major" if "High" in span["span_severity"] else "minor",
                    span["span_type"],
                    (marked[0][0], marked[-1][1]) if has_range else None,
                )
    return ratings.build_examples(has_source_spans=False)
