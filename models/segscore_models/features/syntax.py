"""Syntactic features. Phrases and semantic roles are derived from the dependencies."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from segscore_models.features.compose import Columns, compute_mean, transpose_rows
from segscore_models.features.pairs import TextSide
from segscore_models.features.parsing import Parse, list_relations

# Counts are given per this many words (Yuan, "Human Translation Quality Estimation", 3.1).
PER_WORDS = 10
NOUN_TAGS = ("NOUN", "PROPN")
CONTENT_TAGS = (*NOUN_TAGS, "VERB", "ADJ", "ADV")

# The twelve universal tags of the thesis's table 3.1, from today's seventeen.
_TAGS = {
    **{"NOUN": "noun", "PROPN": "noun", "VERB": "verb", "AUX": "verb", "ADJ": "adjective"},
    **{"ADV": "adverb", "PRON": "pronoun", "DET": "determiner", "ADP": "adposition"},
    **{"NUM": "numeral", "CCONJ": "conjunction", "SCONJ": "conjunction", "PART": "particle"},
    **{"PUNCT": "punctuation", "X": "other"},
}
_PHRASES = ("noun", "verb", "adjective", "adverb", "adposition", "clause")
_CLAUSES = ("ccomp", "advcl", "acl", "csubj")
_ROLES = {
    **dict.fromkeys(("nsubj", "csubj", "agent"), "arg0"),
    **dict.fromkeys(("dobj", "nsubjpass", "ccomp", "xcomp"), "arg1"),
    **dict.fromkeys(("iobj", "cop"), "arg2"),
    **dict.fromkeys(("advmod", "advcl", "nmod", "case", "neg", "discourse"), "other"),
}


def compute_rates(
    side: TextSide, prefix: str, names: Iterable[str], find: Callable[[Parse], Iterable[str]]
) -> Columns:
    counts = [(Counter(find(parse)), max(len(parse.words), 1)) for parse in side.parses]
    return {f"{prefix}_{n}": [PER_WORDS * c[n] / words for c, words in counts] for n in names}


def count_parts_of_speech(side: TextSide) -> Columns:
    return compute_rates(
        side, "pos", _TAGS.values(), lambda p: (_TAGS.get(t, "other") for t in p.tags)
    )


def count_dependencies(side: TextSide) -> Columns:
    return compute_rates(side, "dep", list_relations(side.language), lambda parse: parse.relations)


def list_phrases(parse: Parse) -> list[str]:
    """List the phrase types in `parse`. Every word heads a phrase, unless it is part of
    another word's name, tense or degree.
    """
    found = []
    for tag, relation, head in zip(parse.tags, parse.relations, parse.heads, strict=True):
        is_degree = tag == "ADV" and relation == "advmod" and parse.tags[head] in ("ADJ", "ADV")
        if not is_degree and relation not in ("compound", "aux", "auxpass", "det", "neg"):
            found.append("noun" if tag == "PRON" else _TAGS.get(tag, "other"))
        if relation in _CLAUSES:
            found.append("clause")
    return found


def count_phrases(side: TextSide) -> Columns:
    return compute_rates(side, "phrase", _PHRASES, list_phrases)


def _list_roles(parse: Parse) -> list[str]:
    return [
        _ROLES[relation]
        for relation, head in zip(parse.relations, parse.heads, strict=True)
        if relation in _ROLES and (parse.tags[head] in ("VERB", "AUX") or relation == "cop")
    ]


def count_roles(side: TextSide) -> Columns:
    return compute_rates(side, "role", _ROLES.values(), _list_roles)


def count_word_classes(side: TextSide) -> Columns:
    def classify_words(parse: Parse) -> list[str]:
        return ["content" if t in CONTENT_TAGS else "function" for t in parse.tags if t != "PUNCT"]

    return compute_rates(side, "words", ("content", "function"), classify_words)


def count_sentences(side: TextSide) -> Columns:
    return {
        "sentences": [len(parse.sentences) for parse in side.parses],
        "sentence_length": [
            compute_mean([len(s) for s in parse.sentences]) for parse in side.parses
        ],
    }


def _compute_depth(heads: Sequence[int], word: int) -> int:
    depth = 0
    while heads[word] != word:
        word, depth = heads[word], depth + 1
    return depth


def measure_tree_shape(side: TextSide) -> Columns:
    """Return tree depth and dependency length, as spaCy gives no parse probability."""
    return transpose_rows(
        [
            {
                "tree_depth": max(
                    (_compute_depth(parse.heads, head) for head in parse.heads), default=0
                ),
                "dependency_length": compute_mean(
                    [abs(i - head) for i, head in enumerate(parse.heads)]
                ),
            }
            for parse in side.parses
        ]
    )
