from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from tiny_model import ERROR_WORD, LAYERS, WIDTH, format_encoder_table

from segscore import InputError, Scorer
from segscore.scoring.loading.manifest import TRAINED_FILE
from segscore_models.data import datasets
from segscore_models.data.example import Example
from segscore_models.metrics import compute_pearson
from segscore_models.training.dataset import TokenizedDataset
from segscore_models.training.distillation import match_tokens
from segscore_models.training.mixture import interleave_samples
from segscore_models.training.recipe import Recipe, TeacherConfig
from segscore_models.training.torch_runtime import load_torch_scorer
from segscore_models.training.train import TrainingRun, train_model

CPU = torch.device("cpu")


def ignore_report(*_):
    pass


@pytest.fixture(scope="module")
def recipe(tiny, tiny_cross_encoder):
    teacher = TeacherConfig(["mlqe-pe"], str(tiny_cross_encoder / "model"))
    return replace(Recipe.read(str(tiny / "recipe.toml")), tutor=teacher)


def assert_finds_the_error(directory):
    source, target = "sun moon tree river stone.", f"sol luna {ERROR_WORD} rivus saxum."
    with Scorer(directory) as scorer:
        corrupted, clean = scorer.score(
            [(source, target), (source, target.replace(ERROR_WORD, "arbor"))]
        )
    assert corrupted.score < clean.score
    assert [target[h.start : h.end] for h in corrupted.highlights if h.side == "target"] == [
        ERROR_WORD
    ]


def test_tokens_are_matched_by_their_middle_character(recipe, tiny_cross_encoder):
    texts = [("sun", "sol"), ("", "sol"), ("moon river", "luna  rivus.")]
    examples = [Example("", *pair, "en", "de") for pair in texts]
    teacher_encoder = Recipe.read(str(tiny_cross_encoder / "recipe.toml")).encoder
    student, teacher = (
        TokenizedDataset(examples, e, 48, CPU) for e in (recipe.encoder, teacher_encoder)
    )
    (batch,) = student.make_batches(np.array([2]), 100)
    tokens = student.index_tokens(batch)[student.collate_inputs(batch).is_text]
    offsets = teacher.tensors["offsets"][match_tokens(student, teacher)[tokens]].tolist()
    joined = "luna  rivus.moon river"
    assert [joined[start:end] for start, end in offsets] == ["lu", "vus", ".", "mo", "ver"]


def test_soft_labels_reach_their_own_rows_and_tokens_and_are_cached(tiny, recipe, tmp_path):
    examples = datasets.load_dataset(tiny / "data", "mlqe-pe", "train")
    mixture = interleave_samples(
        {"mlqe-pe": examples, "other": [replace(examples[0], group="other/en-de")]}
    )
    dataset = TokenizedDataset(mixture.examples, recipe.encoder, 48, CPU)
    run = TrainingRun(recipe, mixture, tmp_path, "cpu", ignore_report)
    run.add_soft_labels(recipe.tutor, dataset)
    segment, token = dataset.soft_labels
    assert segment[-1].isnan().all()
    assert compute_pearson(segment[:-1, 0], [example.quality for example in examples]) > 0.8
    (batch,) = dataset.make_batches(np.arange(len(examples)), 10**6)
    inputs, labels = dataset.collate_inputs(batch), dataset.collate_labels(batch)
    in_target = inputs.is_text & (inputs.sides == 0)
    assert compute_pearson(labels.soft.token[in_target][:, 0] > 0, labels.error[in_target]) > 0.9
    second_run = replace(run, report=lambda *_: pytest.fail("the teacher ran twice"))
    second_run.add_soft_labels(recipe.tutor, dataset)
    assert torch.equal(dataset.soft_labels.token, token)


def test_an_ensemble_labels_rows_as_it_scores_them(tiny, tiny_ensemble, recipe, tmp_path):
    examples = datasets.load_dataset(tiny / "data", "mlqe-pe", "train")[:20]
    dataset = TokenizedDataset(examples, recipe.encoder, 48, CPU)
    run = TrainingRun(recipe, interleave_samples({"a": examples}), tmp_path, "cpu", ignore_report)
    run.add_soft_labels(TeacherConfig(model=str(tiny_ensemble / "model")), dataset)
    runner = load_torch_scorer(tiny_ensemble / "model", "cpu").create_runner()
    expected = [p.windows[0][0] for p in runner.predict([example.texts for example in examples])]
    assert dataset.soft_labels.segment.numpy() == pytest.approx(np.array(expected), abs=0.05)


def test_one_recipe_distils_and_prunes_without_a_starting_model(tiny, recipe, tmp_path, cache):
    train_model(
        replace(recipe, prune_share=0.3), tiny / "data", tmp_path, ignore_report, "cpu", None
    )
    stored = load_file(tmp_path / TRAINED_FILE)
    assert sum(len(v) for name, v in stored.items() if name.endswith(".kept")) < LAYERS * 3 * WIDTH
    assert_finds_the_error(tmp_path)


def test_a_teacher_config_without_a_model_trains_a_teacher(
    tiny, tiny_cross_encoder, tmp_path, cache
):
    (tmp_path / "recipe.toml").write_text(f"""{(tiny / "recipe.toml").read_text()}
[tutor]
sets = ["mlqe-pe"]
layers = {LAYERS}
frozen_layers = 1
heads = 2
learning_rate = 1e-2
batch_tokens = 200
{format_encoder_table("tutor.encoder", tiny_cross_encoder / "encoder")}""")
    recipe = Recipe.read(str(tmp_path / "recipe.toml"))
    train_model(recipe, tiny / "data", tmp_path / "model", ignore_report, "cpu", None)
    assert_finds_the_error(tmp_path / "model")


def test_a_teacher_with_no_rows_is_rejected(tiny, recipe, tmp_path):
    without_rows = replace(recipe, tutor=replace(recipe.tutor, sets=["critical"]))
    with pytest.raises(InputError, match="no rows from its tutor's sets"):
        train_model(without_rows, tiny / "data", tmp_path, ignore_report, "cpu", None)
