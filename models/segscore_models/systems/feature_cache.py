"""The corpus, engine and features that systems share, so each segment is analysed once."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from segscore.engine import Engine
from segscore.errors import InputError
from segscore.results import Side
from segscore.scoring.loading.base_model import list_member_directories
from segscore.scoring.loading.encoder import Encoder
from segscore.scoring.loading.manifest import Manifest
from segscore.scoring.loading.registry import ModelSpec, resolve_model_directory
from segscore.scoring.tokenization.tokenizer import PairInput, SubwordTokenizer, load_tokenizer
from segscore.segments import Segment
from segscore_models.data.datasets import normalize_source
from segscore_models.data.labelled_table import LabelledSegments
from segscore_models.features import Corpus, Pairs, extract, sets


def build_disjoint_corpus(
    human: Sequence[Segment],
    machine: Sequence[Segment],
    labelled: Sequence[Segment],
    engine: Callable[[], Engine],
    monolingual: Mapping[Side, Sequence[str]] | None = None,
) -> Corpus:
    """Build a corpus without the text of `labelled`, whose features it would inflate."""
    known = {normalize_source(segment.source) for segment in labelled}
    known_texts = known | {normalize_source(segment.target) for segment in labelled}
    kept_monolingual = {
        side: [text for text in texts if normalize_source(text) not in known_texts]
        for side, texts in (monolingual or {}).items()
    }
    kept = [
        [s for s in part if normalize_source(s.source) not in known] for part in (human, machine)
    ]
    if not kept[0] or (machine and not kept[1]):
        raise InputError("the corpus has only the labelled table's sources: name other text")
    return Corpus(kept[0], kept[1], engine, kept_monolingual)


class EncoderVocabulary:
    """The encoder's tokens and their embeddings."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    @cached_property
    def rows(self) -> NDArray[np.float32]:
        return self.encoder.read_weights(layers=0)["words"]

    @cached_property
    def _tokenizer(self) -> SubwordTokenizer:
        return load_tokenizer(self.encoder)

    def tokenize_pairs(self, table: LabelledSegments) -> list[PairInput]:
        split, pair = self._tokenizer.tokenize_texts, self._tokenizer.build_pair
        return [pair(*split([segment.source, segment.target])) for segment in table.segments]


class FeatureCache:
    """`engine` must return the same engine on each call, with `model` loaded."""

    def __init__(
        self, corpus: Corpus | None, engine: Callable[[], Engine], model: ModelSpec | None = None
    ) -> None:
        self.corpus, self.engine, self._model = corpus, engine, model
        self._analysed: dict[int, tuple[LabelledSegments, Pairs]] = {}

    @cached_property
    def vocabulary(self) -> EncoderVocabulary:
        first, *_ = list_member_directories(resolve_model_directory(self._model))
        return EncoderVocabulary(Manifest.read(first).encoder)

    def get_columns(
        self, names: Sequence[str], table: LabelledSegments
    ) -> dict[str, NDArray[np.float64]]:
        """Return the feature sets `names` for `table`. A subset reuses its origin's features."""
        if table.origin:
            whole, rows = table.origin
            return {name: values[rows] for name, values in self.get_columns(names, whole).items()}
        if id(table) not in self._analysed:
            others = table.references, table.back_translations
            # The reference to `table` prevents the reuse of its id.
            self._analysed[id(table)] = (
                table,
                Pairs(table.segments, self.corpus, self.engine, *others),
            )
        return extract(sets.select_feature_sets(names), self._analysed[id(table)][1])
