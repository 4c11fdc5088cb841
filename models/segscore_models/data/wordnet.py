"""English antonyms and sister terms, from WordNet's database files."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wordfreq import zipf_frequency

# For "antonym" and "sister": each word's alternatives.
WordRelations = dict[str, dict[str, list[str]]]
# A part of speech's letter, with a synset's offset or with a word.
_Key = tuple[str, str]

_PARTS_OF_SPEECH = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
_SUFFIXES = {"antonym": ("s", "ed", "ing"), "sister": ("s",)}
# The most co-hyponyms that still count as similar: for any word, and for one that is also a verb
# or an adjective.
_MAX_SISTERS, _MAX_AMBIGUOUS_SISTERS = 39, 11


class _Synset(NamedTuple):
    words: list[str]
    # Each is a symbol, an offset, a part of speech, and two word numbers in hexadecimal.
    pointers: list[list[str]]


def _read_records(directory: Path, prefix: str) -> Iterator[tuple[str, list[str]]]:
    for part, letter in _PARTS_OF_SPEECH.items():
        for line in (directory / f"{prefix}.{part}").read_text("utf-8").splitlines():
            if not line.startswith(" "):
                yield letter, line.partition(" | ")[0].split()


def _read_synsets(directory: Path) -> dict[_Key, _Synset]:
    synsets = {}
    for letter, fields in _read_records(directory, "data"):
        start = 5 + 2 * int(fields[3], 16)
        words = [re.sub(r"\(.*", "", word) for word in fields[4 : start - 1 : 2]]
        pointers = [fields[start + 4 * i :][:4] for i in range(int(fields[start - 1]))]
        synsets[letter, fields[0]] = _Synset(words, pointers)
    return synsets


def _is_common(word: str, min_zipf: float) -> bool:
    is_plain = word.isalpha() and word.islower() and len(word) > 2
    return is_plain and zipf_frequency(word, "en") >= min_zipf


def _find_antonyms(synsets: dict[_Key, _Synset]) -> Iterator[tuple[str, str]]:
    for words, pointers in synsets.values():
        for symbol, offset, letter, numbers in pointers:
            if symbol == "!":
                word = words[int(numbers[:2], 16) - 1]
                other = synsets[letter.replace("s", "a"), offset].words[int(numbers[2:], 16) - 1]
                if _is_common(word, 2) and _is_common(other, 2):
                    yield word, other


def _find_sisters(directory: Path, synsets: dict[_Key, _Synset]) -> Iterator[tuple[str, str]]:
    """Yield nouns whose commonest senses have the same hypernym, and that share no synset."""
    senses = {(p, f[0]): f[-int(f[2]) :] for p, f in _read_records(directory, "index")}
    for (letter, _), (_, pointers) in synsets.items():
        children = [offset for symbol, offset, *_ in pointers if symbol == "~" and letter == "n"]
        hyponyms = [
            word
            for offset in children
            if _is_common(word := synsets["n", offset].words[0], 3)
            and senses["n", word][0] == offset
        ]
        for word in hyponyms:
            is_ambiguous = ("v", word) in senses or ("a", word) in senses
            if len(hyponyms) <= (_MAX_AMBIGUOUS_SISTERS if is_ambiguous else _MAX_SISTERS):
                word_senses = set(senses["n", word])
                yield from (
                    (word, other)
                    for other in hyponyms
                    if word_senses.isdisjoint(senses["n", other])
                )


def read_relations(data_directory: Path) -> WordRelations:
    """Return the relations with their regular inflections, or none if WordNet is absent."""
    directory, relations = data_directory / "wordnet", {}
    if not directory.is_dir():
        return {}
    synsets = _read_synsets(directory)
    pairs_by_relation = {
        "antonym": _find_antonyms(synsets),
        "sister": _find_sisters(directory, synsets),
    }
    for name, pairs in pairs_by_relation.items():
        table = defaultdict(set)
        for pair in pairs:
            table[pair[0]].add(pair[1])
            for suffix in _SUFFIXES[name]:
                word, other = ((w if suffix == "s" else w.removesuffix("e")) + suffix for w in pair)
                if _is_common(word, 2.3) and _is_common(other, 2.3):
                    table[word].add(other)
        relations[name] = {word: sorted(others) for word, others in table.items()}
    return relations
