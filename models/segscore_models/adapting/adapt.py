"""Fine-tune a model on post-edits, and write it if it passes validation.

Each post-edit is labelled with its HTER (sacrebleu's case-sensitive TER) and its changed words, and
all trained weights learn from these. Post-edits have no severity, so `risk` is trained to stay the
base model's, and `score` to move by half of the HTER that the base model did not predict. Major
errors are injected into 15% of the post-edits, and trained on too. Of an ensemble, only the first
network is trained; the second still judges the meaning.

15% of the sources are held out, at least 80 and at most 1,000. The highlight threshold is fitted on
them, and on them the new model must have:

- the higher Pearson correlation with HTER in 90% of 1,000 resamples, and no larger mean error;
- fractions of injected errors that lower the score, raise the risk and need attention that are
  each at most 4 points below the base model's.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
import torch
from safetensors.numpy import load

from segscore.errors import InputError
from segscore.files import require_empty_directory
from segscore.scoring.inference.backend import LoadedNetwork
from segscore.scoring.inference.runtime import Device
from segscore.scoring.loading.base_model import list_member_directories
from segscore.scoring.loading.manifest import DEFAULT_EXPORTER, Manifest
from segscore.scoring.loading.registry import ModelSpec, resolve_model_directory
from segscore.scoring.pipeline import Pipeline
from segscore.scoring.tokenization.tokenizer import (
    SPECIAL_TOKEN_COUNT,
    SubwordTokenizer,
    load_tokenizer,
)
from segscore_models.adapting.decisions import DecidedSegments, label_decisions
from segscore_models.adapting.labels import (
    add_base_predictions,
    build_contrastive_pairs,
    label_post_edit,
)
from segscore_models.adapting.post_edits import PostEdit
from segscore_models.adapting.serialization import write_adapted_model
from segscore_models.adapting.validation import ModelValidation, ValidationMetrics
from segscore_models.data.datasets import normalize_source
from segscore_models.training.activation_ranges import record_activation_ranges
from segscore_models.training.calibration import fit_calibration
from segscore_models.training.dataset import TokenizedDataset
from segscore_models.training.loop import ProgressCallback, run_training_steps
from segscore_models.training.recipe import Recipe
from segscore_models.training.torch_runtime import (
    TorchRuntime,
    create_network,
    load_wrapped_network,
)

MIN_SOURCES, MAX_TRAINING_ROWS = 200, 20_000
# Above this mean HTER, the second column or file is not a post-edit of the first.
MAX_MEAN_HTER = 0.9
HELD_OUT_FRACTION, MIN_HELD_OUT_ROWS, MAX_HELD_OUT_ROWS = 0.15, 80, 1000
# The fraction of training rows that get an injected error, and the limits on validation pairs.
INJECTED_FRACTION, MAX_VALIDATION_PAIRS, MIN_VALIDATION_PAIRS = 0.15, 150, 20


@dataclass(frozen=True)
class AdaptOptions:
    """`model` is the name or directory of the model to start from."""

    model: ModelSpec | None = None
    epochs: int = 2
    learning_rate: float = 6e-4
    seed: int = 0
    device: Device = "auto"


@dataclass(frozen=True, slots=True)
class Adaptation:
    trained_rows: int
    held_back_rows: int
    before: ValidationMetrics
    after: ValidationMetrics
    # The reason that no model was written, or an empty string.
    declined: str
    # Accepted segments and dismissed highlights that were trained on, besides `trained_rows`.
    decided_rows: int = 0


def _filter_by_length(
    edits: Iterable[PostEdit], tokenizer: SubwordTokenizer, window_tokens: int
) -> list[PostEdit]:
    """Return the distinct `edits` that have tokens on each side and fit `window_tokens`."""
    kept = []
    for edit in dict.fromkeys(edits):
        source, *targets = map(
            len, tokenizer.tokenize_texts([edit.source, edit.machine, edit.edited])
        )
        if source and min(targets) and source + max(targets) + SPECIAL_TOKEN_COUNT <= window_tokens:
            kept.append(edit)
    return kept


def _split_by_source(
    edits: Sequence[PostEdit], random: Random
) -> tuple[list[PostEdit], list[PostEdit]]:
    """Split `edits` into training and held-out rows that have no source in common."""
    by_source: dict[str, list[PostEdit]] = {}
    for edit in edits:
        by_source.setdefault(normalize_source(edit.source), []).append(edit)
    if len(by_source) < MIN_SOURCES:
        raise InputError(
            f"adapting needs post-edits of at least {MIN_SOURCES} different sources, "
            f"and only {len(by_source)} fit in the model's window"
        )
    groups = random.sample(list(by_source.values()), len(by_source))
    held_out_count = min(
        max(round(HELD_OUT_FRACTION * len(groups)), MIN_HELD_OUT_ROWS), MAX_HELD_OUT_ROWS
    )
    training = [edit for group in groups[held_out_count:] for edit in group]
    return training[:MAX_TRAINING_ROWS], [group[0] for group in groups[:held_out_count]]


def adapt(
    edits: Iterable[PostEdit],
    out: Path,
    options: AdaptOptions | None = None,
    report: ProgressCallback = lambda *_: None,
    decided: DecidedSegments | None = None,
) -> Adaptation:
    """Fine-tune on `edits` and `decided`, and write the model to the new directory `out`.

    If validation rejects the model, nothing is written and `declined` gives the reason.
    """
    options = options or AdaptOptions()
    require_empty_directory(out)
    base_directory, random = resolve_model_directory(options.model), Random(options.seed)
    trained_directory, *fixed_directories = list_member_directories(base_directory)
    original, base = Manifest.read(base_directory), Manifest.read(trained_directory)
    if base.exporter != DEFAULT_EXPORTER:
        raise InputError(
            f"{base_directory} holds a published system, which only `segscore train` can fit"
        )
    tensors = load(base.read_trained_weights(trained_directory))
    tokenizer = load_tokenizer(base.encoder)
    window_tokens = base.shape.window_tokens
    training, held_out = _split_by_source(
        _filter_by_length(edits, tokenizer, window_tokens), random
    )
    if all(edit.machine == edit.edited for edit in (*training, *held_out)):
        raise InputError("the post-edits are all the same as the machine's output")
    validation_examples = list(map(label_post_edit, held_out))
    if (mean_hter := fmean(example.hter or 0 for example in validation_examples)) > MAX_MEAN_HTER:
        raise InputError(
            "the post-edits share almost no words with the machine's output: "
            f"their mean HTER is {mean_hter:.2f}, and the limit is {MAX_MEAN_HTER}"
        )

    report("Measuring the base model", 0, 0)
    torch.manual_seed(options.seed)
    network = create_network(base.encoder, base.shape, options.device, tensors)
    network.freeze_aligned_states()
    networks = [LoadedNetwork(tokenizer, TorchRuntime(network))]
    runner = Pipeline(base, networks).create_runner()
    networks += (load_wrapped_network(path, options.device) for path in fixed_directories)
    pipeline = Pipeline(original, networks)
    validation_pairs = build_contrastive_pairs(held_out[:MAX_VALIDATION_PAIRS], runner, random)
    if len(validation_pairs) < MIN_VALIDATION_PAIRS:
        raise InputError(
            "the post-edits have too little text: errors could be injected into "
            f"{len(validation_pairs)} validation rows, and the minimum is {MIN_VALIDATION_PAIRS}"
        )
    before = ModelValidation(pipeline, validation_examples, validation_pairs)

    report("Labelling the post-edits", 0, 0)
    training_pairs = build_contrastive_pairs(
        training[: round(INJECTED_FRACTION * len(training))], runner, random
    )
    examples = [*map(label_post_edit, training), *(corrupted for _, corrupted in training_pairs)]
    held_out_sources = {normalize_source(edit.source) for edit in held_out}
    decided_examples = [
        example
        for example in (label_decisions(decided, pipeline) if decided else ())
        if normalize_source(example.source) not in held_out_sources
    ]
    # Validation measures post-edits, so decisions may not outnumber them.
    if len(decided_examples) > len(training):
        decided_examples = random.sample(decided_examples, len(training))
    # A decision replaces the base model's labels for the same pair.
    decided_texts = {example.texts for example in decided_examples}
    examples = [e for e in add_base_predictions(examples, runner) if e.texts not in decided_texts]
    dataset = TokenizedDataset(
        [*examples, *decided_examples], base.encoder, window_tokens, network.device
    )

    recipe = Recipe(base.name, base.shape, {}, base.encoder, options.seed, options.learning_rate)
    with TemporaryDirectory() as work_directory:
        checkpoint = Path(work_directory, "state.safetensors")
        rng = np.random.default_rng(options.seed)
        rows = np.concatenate(
            [rng.permutation(len(dataset.examples)) for _ in range(options.epochs)]
        )
        for step, step_count, _ in run_training_steps(network, dataset, rows, recipe, checkpoint):
            report("Adapting", step, step_count)

    report("Measuring the adapted model", 0, 0)
    with record_activation_ranges(network) as ranges:
        predictions = pipeline.create_runner().predict(
            [example.texts for example in validation_examples]
        )
    fitted = fit_calibration(
        [(e, r) for e, r in zip(validation_examples, predictions, strict=True) if r]
    )
    # Post-edits give word labels only, so severity and omissions keep the base calibration.
    calibration = replace(
        original.calibration,
        error_weights=fitted.error_weights,
        error_threshold=fitted.error_threshold,
        pair_thresholds={},
    )
    manifest = replace(original, calibration=calibration)
    after = ModelValidation(Pipeline(manifest, networks), validation_examples, validation_pairs)
    if not (declined := after.find_rejection_reason(before)):
        write_adapted_model(
            out, manifest, base_directory, tensors, network.get_trained_parameters(), ranges
        )
    return Adaptation(
        len(training), len(held_out), before.metrics, after.metrics, declined, len(decided_examples)
    )
