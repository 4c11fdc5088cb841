"""The public datasets of timed post-edits."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from segscore.segments import Segment
from segscore.word_count import count_words
from segscore_models.data.datasets import normalize_source
from segscore_models.data.files import (
    assign_split,
    detokenize_text,
    parse_tsv_rows,
    read_gzip_lines,
    read_json_rows,
)

WMT18_TRAIN = ("en_de.nmt", "en_de.smt", "de_en.smt")
WMT18_DEV = (*WMT18_TRAIN, "en_cs.smt")


@dataclass(frozen=True, slots=True)
class TimedEdit:
    """`editor` is unique within a `group`: one dataset, language pair and kind of MT."""

    group: str
    editor: str
    segment: Segment
    seconds: float
    keystrokes: float | None = None
    # The fraction of words that this editor changed.
    hter: float | None = None
    # The MT system, and the direct assessment of this output by separate raters.
    system: str = ""
    quality: float | None = None

    @property
    def has_plausible_time(self) -> bool:
        """False if the timer did not run, or ran during a break."""
        return 0.5 < self.seconds < 300 + 30 * count_words(self.segment.source)


def encode_editors(rows: Sequence[TimedEdit]) -> NDArray[np.bool_]:
    """Return a one-hot matrix with a row for each of `rows` and a column per editor."""
    editors = np.array([f"{row.group}/{row.editor}" for row in rows])
    columns: NDArray[np.bool_] = editors[:, None] == np.unique(editors)
    return columns


def detokenize_row(row: TimedEdit) -> TimedEdit:
    """Detokenize and capitalize a WMT18 `row`, to resemble the raw text that users send."""

    def restore_text(text: str, language: str) -> str:
        joined = detokenize_text(text.replace(" n't", "n't"), language)
        return re.sub(r"^\W*\w", lambda start: start[0].upper(), joined)

    old = row.segment
    source, target = (
        restore_text(old.source, old.source_lang),
        restore_text(old.target, old.target_lang),
    )
    return replace(row, segment=replace(old, source=source, target=target))


def read_wmt18(data_directory: Path, name: str, split: str) -> Iterator[TimedEdit]:
    """Yield tokenized rows: `detokenize_row` is too slow for rows that are never scored."""
    for row in parse_tsv_rows(
        read_gzip_lines(data_directory / "wmt18-qe-time" / f"{name}.{split}.tsv.gz")
    ):
        yield TimedEdit(
            f"wmt18/{name}",
            row["editor"].upper(),
            Segment(html.unescape(row["src"]), html.unescape(row["mt"]), name[:2], name[3:5]),
            float(row["time_s"]),
            sum(float(row[f"k{kind}"]) for kind in range(1, 11)),
            float(row["hter"]),
        )


def read_wmt18_job_rows(data_directory: Path) -> Iterator[TimedEdit]:
    """Yield a tenth of the training files, without the sources of any development file."""
    dev_sources = {
        normalize_source(r.segment.source)
        for n in WMT18_DEV
        for r in read_wmt18(data_directory, n, "dev")
    }
    for name in WMT18_TRAIN:
        for row in read_wmt18(data_directory, name, "train"):
            key = normalize_source(row.segment.source)
            if assign_split(key) == "test" and key not in dev_sources and row.has_plausible_time:
                yield row


def read_iwslt19(data_directory: Path) -> Iterator[TimedEdit]:
    header = (data_directory / "iwslt19-pe" / "header").read_text("utf-8").strip()
    for path in sorted((data_directory / "iwslt19-pe").glob("ann*.gz")):
        for row in parse_tsv_rows([header, *read_gzip_lines(path)]):
            source, target = (html.unescape(html.unescape(row[key])) for key in ("<S>", "<MT>"))
            yield TimedEdit(
                "iwslt19",
                path.stem,
                Segment(source, target, "en", "es"),
                float(row["<time>"]) / 1000,
                float(row["<allkeys>"]),
                float(row["<HTER>"]),
                row["<file_name>"].partition("_doc")[0],
                float(row["<DA>"]),
            )


def read_ufal(data_directory: Path) -> Iterator[TimedEdit]:
    """A segment with no target was translated from scratch."""
    for row in read_json_rows(data_directory / "ufal-pe" / "data-after-phase-1.jsonl.gz"):
        if row["mt_name"] != "ref":
            target = "" if row["mt_name"] == "src" else row["provided"]
            segment = Segment(row["source"], target, "en", "cs")
            yield TimedEdit("ufal", str(row["user_a"]), segment, row["edit_time"])


def read_stanford(data_directory: Path) -> Iterator[TimedEdit]:
    """A segment with no target was translated from scratch, as in `read_ufal`."""
    for row in parse_tsv_rows(read_gzip_lines(data_directory / "stanford-pe" / "joined.tsv.gz")):
        segment = Segment(row["src"], row["mt"] if row["ui_id"] == "2" else "", "en", row["lang"])
        seconds = float(row["time_ms"]) / 1000
        yield TimedEdit(f"stanford/{row['lang']}", row["user_id"], segment, seconds)
