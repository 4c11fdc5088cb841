"""Contrast items: a source with a correct, a free and a wrong translation.

A language model wrote and labelled them (docs/training.md). They ship with the
package, so the readers ignore `data_directory`. Each row of ITEMS_FILE has:

- `source`, `source_lang`, `target_lang`, `domain` and `split`: 1 to 30 words of text.
- `correct` and `free`: a plain translation, and a restructured one that is just as right.
- `wrong`: one of those two, fluent, with one serious error of meaning.
- `source_spans` and `target_spans`: the words of that error, in code points.
- `kind`: a key of `_KINDS`, "omission" or "addition".

The test split has equal numbers of each kind. The others have more roles, terms, senses, idioms
and false friends, which labse-qe finds least often on dev. The last 11,936 items were filtered so
that none shares half of its character n-grams with a test source.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from segscore_models.data.example import ErrorSpan, Example, Split, swap_sides
from segscore_models.data.files import read_xz_rows

ITEMS_FILE = Path(__file__).with_name("contrast.jsonl.xz")
CORRECT_QUALITY, WRONG_QUALITY = 0.95, 0.4
MAX_JOINED_ITEMS = 4

# An item's kind, as one of `outputs.KINDS`. Omissions and additions are categories instead.
_KINDS = {
    "negation": "negation",
    "antonym": "opposite",
    "term": "term",
    "entity": "name",
    "quantity": "quantity",
    "role": "roles",
    "modality": "modality",
    **dict.fromkeys(("sense", "false_friend", "idiom"), "other"),
}
# An ambiguous source may be a right translation of its own mistranslation.
_IRREVERSIBLE_GROUPS = ("contrast/sense", "contrast/false_friend", "contrast/idiom")


def _build_examples(item: dict[str, Any]) -> tuple[Example, Example, Example]:
    correct = Example(
        "contrast/correct",
        item["source"],
        item["correct"],
        item["source_lang"],
        item["target_lang"],
        quality=CORRECT_QUALITY,
        hter=0.03,
        has_major=0.0,
        source_spans=(),
        target_spans=(),
    )
    kind = _KINDS.get(item["kind"])
    category = "mistranslation" if kind else item["kind"]
    source_spans, target_spans = (
        tuple(ErrorSpan(start, end, True, category, kind) for start, end in item[key])
        for key in ("source_spans", "target_spans")
    )
    wrong = replace(
        correct,
        group=f"contrast/{item['kind']}",
        target=item["wrong"],
        quality=WRONG_QUALITY,
        hter=0.18,
        has_major=1.0,
        source_spans=source_spans,
        target_spans=target_spans,
    )
    return correct, replace(correct, group="contrast/free", target=item["free"]), wrong


@cache
def _read_items() -> list[dict[str, Any]]:
    return list(read_xz_rows(ITEMS_FILE))


def read_triples(split: Split) -> list[tuple[Example, Example, Example]]:
    """Return the correct, the free and the wrong translation of each item in `split`."""
    return [_build_examples(item) for item in _read_items() if item["split"] == split]


def read_examples(data_directory: Path, split: Split) -> Iterator[Example]:
    return (example for triple in read_triples(split) for example in triple)


def join_examples(examples: Sequence[Example]) -> Example:
    """Join `examples` of one language pair into a paragraph with their lowest quality."""
    texts = {"source": "", "target": ""}
    spans: dict[str, list[ErrorSpan]] = {"source": [], "target": []}
    for example in examples:
        for side, text in texts.items():
            is_spaced = getattr(example, f"{side}_lang") not in ("ja", "zh")
            prefix = f"{text} " if text and is_spaced else text
            spans[side] += [
                replace(span, start=span.start + len(prefix), end=span.end + len(prefix))
                for span in getattr(example, f"{side}_spans")
            ]
            texts[side] = prefix + getattr(example, side)
    return replace(
        min(examples, key=lambda example: example.quality or 0),
        source=texts["source"],
        target=texts["target"],
        hter=sum(example.hter or 0 for example in examples) / len(examples),
        source_spans=tuple(spans["source"]),
        target_spans=tuple(spans["target"]),
    )


def build_paragraphs(split: Split) -> Iterator[Example]:
    """Yield two paragraphs per sentence in `split`: with it correct, and with it wrong.

    The other sentences are correct translations in the same language pair.
    """
    random, by_pair = Random(0), defaultdict(list)
    for triple in read_triples(split):
        if triple[0].source.endswith((".", "。")):
            by_pair[triple[0].source_lang, triple[0].target_lang].append(triple)
    for triples in by_pair.values():
        for triple in triples if len(triples) > MAX_JOINED_ITEMS else ():
            sampled = random.sample(triples, random.randint(2, MAX_JOINED_ITEMS))
            others = [random.choice(other[:2]) for other in sampled if other is not triple][1:]
            index = random.randint(0, len(others))
            for example in (random.choice(triple[:2]), triple[2]):
                yield join_examples([*others[:index], example, *others[index:]])


def read_derived_examples(data_directory: Path, split: Split) -> Iterator[Example]:
    """Yield the items in the opposite direction, and joined into paragraphs."""
    for example in read_examples(data_directory, split):
        if example.group not in _IRREVERSIBLE_GROUPS:
            yield swap_sides(example)
    yield from build_paragraphs(split)
