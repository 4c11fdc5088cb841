"""Parts of speech and dependencies from spaCy, under labels that all languages share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from segscore.errors import InputError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# spaCy's English, Chinese and German pipelines each use a different treebank. Their labels
# map to the nearest in Universal Dependencies 1, which the Stanford parser outputs.
_RELATIONS = {
    "root": "ROOT",
    "nsubj": "nsubj sb",
    "nsubjpass": "nsubjpass nsubj:pass",
    "csubj": "csubj csubjpass",
    "dobj": "dobj obj oa og",
    "iobj": "iobj dative da",
    "ccomp": "ccomp oc",
    "xcomp": "xcomp oprd",
    "cop": "cop attr acomp pd",
    "agent": "agent obl:agent sbp",
    "nmod": "nmod obl pobj poss npadvmod ag pg mnr op",
    "case": "case prep ac",
    "amod": "amod",
    "nummod": "nummod quantmod nmc",
    "det": "det predet",
    "acl": "acl relcl rc",
    "appos": "appos app",
    "advcl": "advcl pcomp",
    "advmod": "advmod mo",
    "neg": "neg ng",
    "aux": "aux",
    "auxpass": "auxpass aux:pass",
    "mark": "mark cp pm cm",
    "cc": "cc preconj cd ju",
    "conj": "conj cj",
    "compound": "compound name flat fixed prt pnc svp",
    "expl": "expl ep ph",
    "discourse": "discourse intj vocative dm vo",
    "parataxis": "parataxis par rs",
    "punct": "punct",
}
_RELATION_BY_LABEL = {
    label: ours for ours, labels in _RELATIONS.items() for label in labels.split()
}
# The German treebank has one label for everything inside a noun phrase.
_KERNEL_LABEL, _KERNEL = "nk", {"DET": "det", "ADJ": "amod", "NUM": "nummod"}


@dataclass(frozen=True, slots=True)
class Parse:
    """One item for each word. A sentence's root is its own head."""

    words: list[str]
    starts: list[int]
    # Universal parts of speech: "NOUN", "VERB" and so on.
    tags: list[str]
    relations: list[str]
    heads: list[int]
    sentences: list[range]


def require_extra(*modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise InputError(
            "this needs the systems extra: run `pip install '.[systems]'` in the checkout"
        )


def find_pipeline_name(language: str) -> str | None:
    """Return the name of the smallest installed spaCy pipeline for `language`, or None."""
    names = (f"{language}_core_{g}_{size}" for size in ("sm", "md", "lg") for g in ("web", "news"))
    return next((name for name in names if find_spec(name)), None)


@cache
def load_pipeline(language: str) -> Language:
    if not language:
        raise InputError("parsing needs the languages: give --source-lang and --target-lang")
    require_extra("spacy", *(["spacy_pkuseg"] if language == "zh" else []))
    if not (name := find_pipeline_name(language)):
        raise InputError(
            f"these features need a spaCy pipeline for {language}: see docs/features.md"
        )
    import spacy

    return spacy.load(name, exclude=["ner", "lemmatizer", "senter"])


def _map_relation(label: str, tag: str) -> str:
    if label == _KERNEL_LABEL:
        return _KERNEL.get(tag, "nmod")
    return _RELATION_BY_LABEL.get(label) or _RELATION_BY_LABEL.get(label.partition(":")[0], "dep")


def list_relations(language: str) -> list[str]:
    """List the relations that the parser for `language` outputs. "dep" is the fallback."""
    labels = load_pipeline(language).pipe_labels["parser"]
    found = {_map_relation(label, tag) for label in labels for tag in ("", *_KERNEL)}
    return [relation for relation in (*_RELATIONS, "dep") if relation in found]


def _convert_doc(doc: Doc) -> Parse:
    return Parse(
        [word.text for word in doc],
        [word.idx for word in doc],
        [word.pos_ for word in doc],
        [_map_relation(word.dep_, word.pos_) for word in doc],
        [word.head.i for word in doc],
        [range(sentence.start, sentence.end) for sentence in doc.sents],
    )


def parse_texts(texts: Sequence[str], language: str) -> list[Parse]:
    return [_convert_doc(doc) for doc in load_pipeline(language).pipe(texts, batch_size=64)]
