"""MLQE-PE: direct assessments and post-edits, with word tags mapped onto the raw text."""

import html
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from segscore_models.data.example import ErrorSpan, Example, Split
from segscore_models.data.files import TarArchive, detokenize_text, parse_tsv_rows, split_lines

LANGUAGE_PAIRS = ("en-de", "en-zh", "ro-en", "et-en", "ne-en", "si-en", "ru-en")
UNSEEN_PAIRS = ("en-cs", "en-ja", "km-en", "ps-en")


def locate_words(words: Sequence[str], text: str) -> list[tuple[int, int]]:
    """Return the range of each of the tokenized `words` in the raw `text`, or (0, 0).

    The words were normalized and truecased, so characters are aligned, not searched for.
    """
    offsets = [i for i, character in enumerate(text) if not character.isspace()]
    words = [html.unescape(word) for word in words]
    raw, joined = "".join(text[i] for i in offsets), "".join(words)
    offset_by_index = dict(enumerate(offsets))
    if raw != joined:
        offset_by_index = {}
        for _, a0, a1, b0, b1 in SequenceMatcher(None, joined, raw, autojunk=False).get_opcodes():
            if b1 > b0:
                offset_by_index |= {a: offsets[min(b0 + a - a0, b1 - 1)] for a in range(a0, a1)}
    ranges, start = [], 0
    for word in words:
        word_offsets = [
            offset_by_index[a] for a in range(start, start + len(word)) if a in offset_by_index
        ]
        ranges.append((word_offsets[0], word_offsets[-1] + 1) if word_offsets else (0, 0))
        start += len(word)
    return ranges


def rescale_z_scores(rows: Sequence[dict[str, str]]) -> list[float]:
    """Map the z-scores of `rows`, which remove rater bias, to the raw scale over 100."""
    z, raw = (np.array([float(row[key]) for row in rows]) for key in ("z_mean", "mean"))
    return list(((z - z.mean()) / z.std() * raw.std() + raw.mean()) / 100)


def read_examples(data_directory: Path, split: Split) -> Iterator[Example]:
    root = data_directory / "mlqe-pe" / "data"
    for pair in LANGUAGE_PAIRS:
        source_lang, target_lang = pair.split("-")
        name = f"{split}/{pair}-{split}.tar.gz"
        rows = parse_tsv_rows(
            TarArchive(root / "direct-assessments" / name).read_lines(".df.short.tsv")
        )
        edits = TarArchive(root / "post-editing" / name)
        suffixes = (".src", ".mt", ".source_tags", ".tags", ".alignments", ".hter")
        for row, quality, src, mt, source_tags, tags, alignments, hter in zip(
            rows, rescale_z_scores(rows), *map(edits.read_lines, suffixes), strict=True
        ):
            source, target = row["original"], row["translation"]
            aligned = {int(link.split("-")[0]) for link in alignments.split()}
            source_words, target_words = (
                locate_words(src.split(), source),
                locate_words(mt.split(), target),
            )
            yield Example(
                f"mlqe-pe/{pair}",
                source,
                target,
                source_lang,
                target_lang,
                quality=quality,
                hter=min(float(hter), 1.0),
                source_spans=tuple(
                    ErrorSpan(*word, category="mistranslation" if i in aligned else "omission")
                    for i, (word, tag) in enumerate(
                        zip(source_words, source_tags.split(), strict=True)
                    )
                    if tag == "BAD"
                ),
                # Every other tag stands for a gap between words.
                target_spans=tuple(
                    ErrorSpan(*word)
                    for word, tag in zip(target_words, tags.split()[1::2], strict=True)
                    if tag == "BAD"
                ),
                target_words=tuple(target_words),
            )


def _add_word_tags(example: Example, words: Sequence[str], tags: Sequence[str]) -> Example:
    ranges = locate_words(words, example.target)
    spans = tuple(ErrorSpan(*word) for word, tag in zip(ranges, tags, strict=True) if tag == "BAD")
    return replace(example, target_spans=spans, target_words=tuple(ranges))


def read_unseen_pairs(data_directory: Path, split: Split) -> Iterator[Example]:
    """Yield test21's pairs that have no training data. Their `quality` is a z-score."""
    root = data_directory / "mlqe-pe" / "data" / "test21_goldlabels" / "zero-shot"
    for pair in UNSEEN_PAIRS if split == "test" else ():
        archive = TarArchive(root / f"{pair}-test21.tar.gz")
        tagged_words = defaultdict(list)
        for line in archive.read_lines("/task2_wordlevel_mt.tags"):
            *_, row_index, _, word, tag = line.split("\t")
            tagged_words[int(row_index)].append((word, tag))
        columns = (archive.read_lines(f"/test21.{name}") for name in ("src", "mt", "da", "hter"))
        for index, (source, target, quality, hter) in enumerate(zip(*columns, strict=True)):
            example = Example(
                f"mlqe-pe-unseen/{pair}",
                source,
                target,
                pair[:2],
                pair[3:],
                quality=float(quality),
                hter=min(float(hter), 1.0),
            )
            yield _add_word_tags(example, *zip(*tagged_words[index], strict=True))


def read_marathi(data_directory: Path, split: Split) -> Iterator[Example]:
    """Yield WMT22's English-Marathi dev post-edits. The pair has no training labels."""
    if split != "dev":
        return
    path = data_directory / "wmt22-qe/train-dev_data/task1_word-level/dev/en-mr/en-mr-dev-2022.zip"
    columns = (
        split_lines(zipfile.Path(path, f"en-mr-dev-2022/wordlevel_dev_2022.{name}").read_bytes())
        for name in ("src", "mt", "tags", "hter")
    )
    for source, target, tags, hter in zip(*columns, strict=True):
        words = target.removesuffix("<EOS>").split()
        texts = detokenize_text(source, "en"), detokenize_text(" ".join(words), "en")
        example = Example("marathi-pe/en-mr", *texts, "en", "mr", hter=min(float(hter), 1.0))
        yield _add_word_tags(example, words, tags.split()[: len(words)])


def read_post_edits(data_directory: Path) -> Iterator[Example]:
    """Yield the training split's sources with their post-edits, as clean text."""
    root = data_directory / "mlqe-pe" / "data"
    for pair in LANGUAGE_PAIRS:
        name, language = f"train/{pair}-train.tar.gz", pair[3:]
        rows = parse_tsv_rows(
            TarArchive(root / "direct-assessments" / name).read_lines(".df.short.tsv")
        )
        for row, line in zip(
            rows, TarArchive(root / "post-editing" / name).read_lines(".pe"), strict=True
        ):
            text = detokenize_text(html.unescape(line), language)
            if language == "zh":
                text = text.replace(",", "，").rstrip(".。") + "。"
            yield Example(
                "post-edits", row["original"], text[:1].upper() + text[1:], pair[:2], language
            )
