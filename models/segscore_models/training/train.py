"""Train a model from a recipe: sample data, distil, prune, calibrate and write it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load, load_file, save

from segscore.errors import InputError
from segscore.files import atomic_write
from segscore.scoring.inference.runtime import Device
from segscore.scoring.loading.base_model import (
    BASE_DIRECTORY,
    copy_network,
    list_member_directories,
)
from segscore.scoring.loading.manifest import (
    CONTENTS_FILE,
    DEFAULT_EXPORTER,
    TRAINED_FILE,
    BaseModelEntry,
    Manifest,
)
from segscore.scoring.loading.pruning import StoredTensors, select_pruning_tensors
from segscore.scoring.loading.registry import resolve_model_directory
from segscore.scoring.pipeline import Pipeline
from segscore.scoring.postprocessing.calibration import OutputCalibration
from segscore_models.data.example import Example
from segscore_models.network.quality import QualityNetwork
from segscore_models.training.activation_ranges import record_activation_ranges
from segscore_models.training.calibration import fit_calibration
from segscore_models.training.dataset import SoftLabels, TokenizedDataset
from segscore_models.training.distillation import average_soft_labels, compute_soft_labels
from segscore_models.training.loop import ProgressCallback, run_training_steps
from segscore_models.training.mixture import Mixture, read_calibration_examples, read_mixture
from segscore_models.training.pruning import prune_network
from segscore_models.training.recipe import Recipe, TeacherConfig
from segscore_models.training.sensitivity import estimate_kronecker_factors
from segscore_models.training.torch_runtime import (
    create_network,
    get_inference_batch_tokens,
    load_network,
    load_wrapped_network,
    wrap_network,
)

# Without a starting model, this fraction of the rows trains the one that is then pruned.
UNPRUNED_FRACTION = 0.15
SENSITIVITY_ROWS, STANDARDIZATION_TOKENS = 1400, 8192


@dataclass(frozen=True)
class TrainingRun:
    """Each slow stage leaves its result in `work_directory`, from which a second run resumes."""

    recipe: Recipe
    mixture: Mixture
    work_directory: Path
    device: Device
    report: ProgressCallback

    def tokenize_mixture(
        self, recipe: Recipe | Manifest, network: QualityNetwork
    ) -> TokenizedDataset:
        window_tokens = recipe.shape.window_tokens
        return TokenizedDataset(
            self.mixture.examples, recipe.encoder, window_tokens, network.device
        )

    def _get_stage_path(self, stage: str) -> Path:
        recipe = self.recipe
        key = recipe.rows, recipe.seed, recipe.prune_share, recipe.tutor, len(self.mixture.rows)
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:8]
        return self.work_directory / f"{stage}-{digest}.safetensors"

    def create_network(self, recipe: Recipe, stored: StoredTensors | None = None) -> QualityNetwork:
        torch.manual_seed(recipe.seed)
        return create_network(recipe.encoder, recipe.shape, self.device, stored)

    def _run_stage(
        self,
        network: QualityNetwork,
        dataset: TokenizedDataset,
        rows: NDArray[np.int64],
        recipe: Recipe,
        path: Path,
    ) -> None:
        for step, step_count, loss in run_training_steps(network, dataset, rows, recipe, path):
            self.report(f"Training, loss {loss:.3f}", step, step_count)

    def _initialize_network(self, network: QualityNetwork, dataset: TokenizedDataset) -> None:
        rng = np.random.default_rng(0)
        for batch in dataset.make_batches(self.mixture.rows, STANDARDIZATION_TOKENS, rng)[:1]:
            network.initialize_from(dataset.collate_inputs(batch))

    def _label_rows(self, config: TeacherConfig, student: TokenizedDataset) -> SoftLabels:
        by_set = self.mixture.rows_by_set
        rows = np.unique([row for name in config.sets or by_set for row in by_set.get(name, ())])
        if not len(rows):
            raise InputError(f"the recipe has no rows from its tutor's sets {config.sets}")
        if config.model:
            directory, labels = resolve_model_directory(config.model), []
            for member in list_member_directories(directory):
                manifest, network = load_network(member, self.device)
                teacher = self.tokenize_mixture(manifest, network)
                labels.append(compute_soft_labels(network, teacher, student, rows, self.report))
            base = manifest.base
            return average_soft_labels(labels[0], labels[1], base.shares) if base else labels[0]
        recipe = config.derive_recipe(self.recipe)
        network = self.create_network(recipe)
        teacher = self.tokenize_mixture(recipe, network)
        self._initialize_network(network, teacher)
        shuffled = np.random.default_rng(recipe.seed).permutation(rows)
        self._run_stage(network, teacher, shuffled, recipe, self._get_stage_path("teacher"))
        return compute_soft_labels(network, teacher, student, rows, self.report)

    def add_soft_labels(self, config: TeacherConfig, dataset: TokenizedDataset) -> None:
        if not (path := self._get_stage_path("soft-labels")).exists():
            labels = self._label_rows(config, dataset)._asdict()
            with atomic_write(path) as file:
                file.write(save({name: tensor.cpu().numpy() for name, tensor in labels.items()}))
        tensors = {
            name: torch.from_numpy(a).to(dataset.device) for name, a in load_file(path).items()
        }
        dataset.soft_labels = SoftLabels(**tensors)

    def _prune(
        self, network: QualityNetwork, dataset: TokenizedDataset, rows: NDArray[np.int64]
    ) -> StoredTensors:
        """Train `network` on `rows`, which may be none, and return its pruned tensors."""
        if not (path := self._get_stage_path("pruned")).exists():
            if len(rows):
                self._run_stage(
                    network, dataset, rows, self.recipe, self._get_stage_path("unpruned")
                )
            self.report("Pruning", 0, 0)
            sample = np.random.default_rng(0).permutation(self.mixture.rows)[:SENSITIVITY_ROWS]
            batches = dataset.make_batches(sample, get_inference_batch_tokens(dataset.device))
            factors = estimate_kronecker_factors(network, map(dataset.collate_inputs, batches))
            with atomic_write(path) as file:
                file.write(save(prune_network(network, factors, self.recipe.prune_share)))
        return load_file(path)

    def fit_network(
        self, network: QualityNetwork, dataset: TokenizedDataset, start: StoredTensors
    ) -> tuple[QualityNetwork, StoredTensors]:
        """Train `network`, loaded from `start`. Return the result and its pruning tensors."""
        recipe, rows = self.recipe, self.mixture.rows
        if not start:
            self._initialize_network(network, dataset)
        if recipe.prune_share:
            boundary = 0 if start else round(UNPRUNED_FRACTION * len(rows))
            start, rows = self._prune(network, dataset, rows[:boundary]), rows[boundary:]
            network = self.create_network(recipe, start)
        initial = [p.detach().clone() for p in network.get_trained_parameters().values()]
        self._run_stage(network, dataset, rows, recipe, self.work_directory / "state.safetensors")
        if start:
            parameters = network.get_trained_parameters().values()
            for parameter, initial_value in zip(parameters, initial, strict=True):
                parameter.data.lerp_(initial_value, recipe.start_share)
        return network, select_pruning_tensors(start)


def _locate_base_model(recipe: Recipe) -> Path | None:
    if not recipe.base:
        return None
    directory = resolve_model_directory(recipe.base.model)
    manifest = Manifest.read(directory)
    if manifest.base or manifest.exporter != DEFAULT_EXPORTER:
        raise InputError(f"the base model {recipe.base.model} must be a single quality network")
    return directory


def write_model(
    recipe: Recipe,
    network: QualityNetwork,
    pruning: StoredTensors,
    examples: Sequence[Example],
    output_directory: Path,
) -> None:
    """Calibrate `network` on the dev `examples`, and write it to `output_directory`."""
    manifest = Manifest(recipe.name, recipe.encoder, recipe.shape, OutputCalibration(), "")
    networks = [wrap_network(recipe.encoder, network)]
    if recipe.base and (base_directory := _locate_base_model(recipe)):
        base = Manifest.read(base_directory)
        window_tokens = min(recipe.shape.window_tokens, base.shape.window_tokens)
        manifest = replace(
            manifest,
            shape=replace(recipe.shape, window_tokens=window_tokens),
            base=BaseModelEntry(base.name, base.digest, recipe.base.shares),
        )
        device: Device = "cuda" if network.device.type == "cuda" else "cpu"
        networks.insert(0, load_wrapped_network(base_directory, device))
        copy_network(base_directory, output_directory / BASE_DIRECTORY)
    runner = Pipeline(manifest, networks).create_runner()
    with record_activation_ranges(network) as ranges:
        predictions = runner.predict([example.texts for example in examples])
    calibration = fit_calibration([(e, r) for e, r in zip(examples, predictions, strict=True) if r])
    tensors = {**network.get_trained_parameters(), **ranges}
    content = save(
        {name: t.detach().half().cpu().numpy() for name, t in tensors.items()} | {**pruning}
    )
    with atomic_write(output_directory / TRAINED_FILE) as file:
        file.write(content)
    digest = hashlib.sha256(content).hexdigest()
    replace(manifest, calibration=calibration, trained_sha256=digest).write(output_directory)


def _read_starting_tensors(recipe: Recipe, directory: Path) -> StoredTensors:
    manifest = Manifest.read(directory)
    shape = replace(manifest.shape, window_tokens=recipe.shape.window_tokens)
    if (shape, manifest.encoder.family) != (recipe.shape, recipe.encoder.family):
        raise InputError(
            f"--start-from {directory} is a {manifest.encoder.family} model with {manifest.shape}, "
            f"but the recipe requires {recipe.encoder.family} with {recipe.shape}"
        )
    stored = load(manifest.read_trained_weights(directory))
    if recipe.prune_share and select_pruning_tensors(stored):
        raise InputError(
            f"the recipe has prune_share {recipe.prune_share}: "
            "give --start-from a model that is not pruned yet"
        )
    return stored


def train_model(
    recipe: Recipe,
    data_directory: Path,
    output_directory: Path,
    report: ProgressCallback,
    device: Device,
    start_from: Path | None,
) -> None:
    """Train `recipe`. With the same arguments, resume from `output_directory`'s checkpoint."""
    work_directory = output_directory / "checkpoint"
    if (output_directory / CONTENTS_FILE).exists() or (
        (output_directory / TRAINED_FILE).exists() and not work_directory.exists()
    ):
        raise InputError(f"{output_directory} already contains a model: choose another --output")
    _locate_base_model(recipe)
    start = _read_starting_tensors(recipe, start_from) if start_from else {}
    if start_from and recipe.prune_share and not recipe.tutor:
        recipe = replace(recipe, tutor=TeacherConfig(model=str(start_from.resolve())))
    report("Reading the data", 0, 0)
    if not (calibration_examples := read_calibration_examples(recipe, data_directory)):
        raise InputError(f"{data_directory} contains no labelled dataset: see docs/training.md")
    work_directory.mkdir(parents=True, exist_ok=True)
    mixture = read_mixture(recipe, data_directory, work_directory, device)
    run = TrainingRun(recipe, mixture, work_directory, device, report)
    network = run.create_network(recipe, start)
    dataset = run.tokenize_mixture(recipe, network)
    if recipe.tutor:
        run.add_soft_labels(recipe.tutor, dataset)
    network, pruning = run.fit_network(network, dataset, start)
    report("Calibrating", 0, 0)
    write_model(recipe, network, pruning, calibration_examples, output_directory)
