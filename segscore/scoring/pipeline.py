"""Runs segments through preprocessing, inference, the checks and postprocessing."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import batched
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from segscore import __version__
from segscore.checks.glossary import Glossary
from segscore.checks.runner import check_message
from segscore.engine import CHUNK_SEGMENTS, Engine, iter_chunks
from segscore.languages import get_primary_language
from segscore.messages.parser import parse_message
from segscore.results import Highlight, ModelInfo, Result
from segscore.scoring.inference.backend import LoadedNetwork
from segscore.scoring.inference.ensemble import SecondNetwork
from segscore.scoring.inference.predictions import Prediction
from segscore.scoring.inference.runner import (
    InferenceRunner,
    PendingPrediction,
    TextPair,
)
from segscore.scoring.loading.manifest import Manifest
from segscore.scoring.postprocessing.effort import TargetEffort, add_effort
from segscore.scoring.postprocessing.scores import build_result, build_unscored_result
from segscore.scoring.postprocessing.source_copy import is_same_language
from segscore.scoring.preprocessing.branches import NetworkInput
from segscore.scoring.preprocessing.normalization import NormalizedSegment
from segscore.scoring.preprocessing.validation import build_skipped_result, is_scorable
from segscore.scoring.tokenization.tokenizer import SPECIAL_TOKEN_COUNT
from segscore.segments import Pair, Segment

if TYPE_CHECKING:
    from segscore.scoring.caching.persistent_cache import PersistentCache

_MAX_UNKNOWN_TOKEN_FRACTION = 0.3
# Each stage runs on this many segments in a row, so that its code stays in the processor's cache.
_GROUP_SEGMENTS = 32


class Pipeline(Engine):
    """An `Engine` that computes its results with any `InferenceBackend`.

    `networks` are in the order of `list_member_directories`.
    """

    def __init__(
        self,
        manifest: Manifest,
        networks: Sequence[LoadedNetwork],
        small_models: Mapping[str, bytes] | None = None,
    ) -> None:
        self._small_models = small_models or {}
        effort = self.get_small_model("effort")
        self._effort = TargetEffort.from_bytes(effort) if effort else None
        self._manifest, (self._tokenizer, self._network) = manifest, networks[0]
        base = manifest.base
        self._second_network = SecondNetwork(*networks[1], base.shares) if base else None
        self._languages = frozenset(manifest.encoder.languages.split())
        self._signature = f"{manifest.name}:{manifest.digest}|{self._network.device}|v{__version__}"
        self._cache: PersistentCache | None = None

    def create_runner(self) -> InferenceRunner:
        window_tokens = self._manifest.shape.window_tokens
        return InferenceRunner(self._tokenizer, self._network, window_tokens, self._second_network)

    def info(self) -> ModelInfo:
        manifest = self._manifest
        return ModelInfo(
            self._signature,
            manifest.name,
            manifest.encoder.name,
            manifest.shape.layers,
            self._network.device,
            manifest.shape.window_tokens,
            tuple(sorted(self._languages)),
            __version__,
        )

    def get_small_model(self, name: str) -> bytes:
        return self._small_models.get(name, b"")

    def close(self) -> None:
        self._network.close()
        if self._second_network:
            self._second_network.backend.close()

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if not texts:
            return np.empty((0, 0), np.float32)
        index_by_text = {text: i for i, text in enumerate(dict.fromkeys(texts))}
        distinct = list(index_by_text)
        starts = range(0, len(distinct), CHUNK_SEGMENTS)
        cache, embed_chunk = self._cache, self._embed_chunk
        chunks = (distinct[i : i + CHUNK_SEGMENTS] for i in starts)
        means = np.concatenate(
            [cache.embed_texts(embed_chunk, c) if cache else embed_chunk(c) for c in chunks]
        )
        return (
            means
            if len(index_by_text) == len(texts)
            else means[[index_by_text[text] for text in texts]]
        )

    def _embed_chunk(self, texts: Sequence[str]) -> NDArray[np.float32]:
        empty_source, *tokenized_texts = self._tokenizer.tokenize_texts(["", *texts])
        max_tokens = self._manifest.shape.window_tokens - SPECIAL_TOKEN_COUNT
        pairs = [
            self._tokenizer.build_pair(empty_source, tokens[:max_tokens])
            for tokens in tokenized_texts
        ]
        means = self._network.compute_target_sums(pairs)
        means /= np.linalg.norm(means, axis=1, keepdims=True).clip(min=1e-12)
        return means

    def stream(
        self, pairs: Iterable[Pair], *, attention: bool = False, glossary: Glossary | None = None
    ) -> Iterator[Result]:
        runner = self.create_runner()
        signature = self._signature + (f"|terms:{glossary.signature}" if glossary else "")

        def postprocess_group(
            group: Sequence[tuple[NormalizedSegment, NetworkInput | None]],
            pending: Mapping[TextPair, PendingPrediction],
        ) -> list[Result]:
            views, inputs = zip(*group, strict=True)
            # The checks run while inference does.
            findings = [check_message(item.message, glossary) if item else [] for item in inputs]
            predictions = [item.collect_prediction(pending) if item else None for item in inputs]
            results = list(
                map(postprocess_segment, views, inputs, findings, predictions, strict=True)
            )
            return [
                result if result.skipped else view.restore_result(add_effort(result, self._effort))
                for view, result in zip(views, results, strict=True)
            ]

        def postprocess_segment(
            normalized: NormalizedSegment,
            network_input: NetworkInput | None,
            findings: list[Highlight],
            prediction: Prediction | None,
        ) -> Result:
            if network_input is None or prediction is None:
                original = normalized.original
                return build_skipped_result(original, build_unscored_result(original, signature))
            segment = normalized.segment
            is_approved = False
            if segment.memory_match:
                from segscore.memory.comparison import check_memory_match, has_approved_wording

                is_approved = has_approved_wording(normalized.original)
                findings += check_memory_match(normalized)
            warnings = tuple(self._iter_warnings(segment, prediction, glossary, is_approved))
            unscored_result = build_unscored_result(segment, signature)
            return build_result(
                replace(unscored_result, warnings=warnings) if warnings else unscored_result,
                prediction,
                findings,
                self._manifest.calibration,
                attention,
                is_copy=network_input.is_copy,
                is_approved=is_approved,
            )

        def submit_segments(segments: Sequence[Segment]) -> Iterator[Result]:
            views = list(map(NormalizedSegment, segments))
            inputs = [
                NetworkInput(parse_message(view.segment)) if is_scorable(view.original) else None
                for view in views
            ]
            pending = runner.submit_texts(texts for item in inputs if item for texts in item.texts)
            groups = batched(zip(views, inputs, strict=True), _GROUP_SEGMENTS, strict=False)
            return (result for group in groups for result in postprocess_group(group, pending))

        submit_chunk: Callable[[Sequence[Segment]], Iterator[Result]] = submit_segments
        if self._cache:
            # The glossary's signature has only 32 bits.
            options = attention, glossary and glossary.terms
            submit_chunk = self._cache.wrap_submit_function(submit_segments, options)
        # Each chunk is submitted before the previous is postprocessed, so inference never idles.
        previous_results: Iterable[Result] = ()
        for chunk in iter_chunks(pairs):
            results = submit_chunk(chunk)
            yield from previous_results
            previous_results = results
        yield from previous_results

    def _iter_warnings(
        self, segment: Segment, prediction: Prediction, glossary: Glossary | None, is_approved: bool
    ) -> Iterator[str]:
        if glossary and not glossary.index.supports_direction(
            segment.source_lang, segment.target_lang
        ):
            yield "The glossary has no term in this direction between these languages."
        # The other warnings concern the network, on which an approved score does not depend.
        if is_approved:
            return
        if is_same_language(segment):
            yield "Both sides are in one language, which the model was not trained to judge."
        for code in dict.fromkeys((segment.source_lang, segment.target_lang)):
            if code and get_primary_language(code) not in self._languages:
                yield f"The model does not know the language {code}, so this score is unreliable."
        for name, side in (("source", prediction.source), ("target", prediction.target)):
            unknown = side.tokens.ids.tolist().count(self._tokenizer.unknown_id)
            if unknown > _MAX_UNKNOWN_TOKEN_FRACTION * len(side.tokens):
                yield f"The model cannot read many of the characters in the {name}."
