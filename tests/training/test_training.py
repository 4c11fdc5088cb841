import json
from dataclasses import replace
from unittest.mock import patch

import pytest
from processes import run_segscore
from safetensors.numpy import load_file
from tiny_model import ERROR_WORD, LAYERS, WIDTH
from typer.testing import CliRunner

from segscore import InputError, Scorer
from segscore.checks import wrong_language
from segscore.scoring.loading.manifest import TRAINED_FILE, Manifest
from segscore.scoring.loading.registry import resolve_model_directory
from segscore_cli.main import app
from segscore_models.training import loop
from segscore_models.training.recipe import Recipe
from segscore_models.training.train import train_model


def evaluate_model(tiny, *arguments, model=None):
    model = model or tiny / "model"
    arguments = "--data", tiny / "data", "--model", model, "-f", "json", *arguments
    # The tiny data's targets are Latin under other language codes, which a check rightly marks.
    with patch.object(wrong_language, "has_foreign_words", return_value=False):
        result = CliRunner().invoke(app, ["evaluate", *map(str, arguments)])
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)["mlqe-pe"]["mean"]


def test_the_model_learns_and_its_bundle_agrees_with_torch(tiny, cache):
    bundle, in_torch = evaluate_model(tiny), evaluate_model(tiny, "--torch")
    assert min(bundle["da_pearson"], bundle["hter_pearson"], bundle["word_mcc"]) > 0.8
    assert bundle == pytest.approx(in_torch, abs=0.02)


def test_a_pruned_model_has_fewer_channels_and_stays_accurate(tiny, tmp_path, cache):
    recipe = replace(Recipe.read(str(tiny / "recipe.toml")), prune_share=0.45, most_steps=30)
    train_model(recipe, tiny / "data", tmp_path, lambda *_: None, "cpu", tiny / "model")
    stored = load_file(tmp_path / TRAINED_FILE)
    kept = {
        part: sum(len(stored[f"layers.{i}.{part}.kept"]) for i in range(LAYERS))
        for part in ("out", "contract")
    }
    assert kept["out"] < LAYERS * WIDTH and kept["contract"] < LAYERS * 2 * WIDTH
    bundle, in_torch = (
        evaluate_model(tiny, model=tmp_path),
        evaluate_model(tiny, "--torch", model=tmp_path),
    )
    assert min(bundle["da_pearson"], bundle["hter_pearson"], bundle["word_mcc"]) > 0.8
    assert bundle == pytest.approx(in_torch, abs=0.02)
    with pytest.raises(InputError, match="not pruned yet"):
        train_model(recipe, tiny / "data", tmp_path / "again", lambda *_: None, "cpu", tmp_path)


def test_a_fraction_of_the_starting_model_is_averaged_in(tiny, tmp_path):
    recipe = replace(Recipe.read(str(tiny / "recipe.toml")), most_steps=3)
    name, biases = "reader.token_out.bias", []
    # The second run finds the first one's checkpoint, and only averages.
    for fraction in (0.0, 0.25):
        arguments = tiny / "data", tmp_path, lambda *_: None, "cpu", tiny / "model"
        train_model(replace(recipe, start_share=fraction), *arguments)
        biases.append(load_file(tmp_path / TRAINED_FILE)[name].astype(float))
    trained, averaged = biases
    start = load_file(tiny / "model" / TRAINED_FILE)[name].astype(float)
    assert abs(trained - start).max() > 1e-3
    assert averaged == pytest.approx(0.75 * trained + 0.25 * start, rel=2e-3, abs=1e-4)


def test_attention_and_highlights_point_at_the_error(tiny, cache):
    target = f"sol luna {ERROR_WORD} rivus saxum."
    (result,) = Scorer(tiny / "model").score(
        [("sun moon tree river stone.", target)], attention=True
    )
    top_word = max((w for w in result.attention if w.side == "target"), key=lambda w: w.weight)
    assert target[top_word.start : top_word.end] == ERROR_WORD
    assert [target[h.start : h.end] for h in result.highlights if h.side == "target"] == [
        ERROR_WORD
    ]


def test_an_interrupted_run_resumes_to_the_same_weights(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    recipe, steps = Recipe.read(str(tiny / "recipe.toml")), []

    def interrupt(label, step, total):
        if step == 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_model(recipe, tiny / "data", tmp_path, interrupt, "cpu", None)
    monkeypatch.undo()
    train_model(
        recipe, tiny / "data", tmp_path, lambda _, step, total: steps.append(step), "cpu", None
    )
    assert min(filter(None, steps)) == 21
    assert (tmp_path / TRAINED_FILE).read_bytes() == (tiny / "model" / TRAINED_FILE).read_bytes()


def test_another_seed_does_not_resume_this_run(tiny):
    arguments = ("--data", tiny / "data", "--recipe", tiny / "recipe.toml", "-o", tiny / "model")
    process = run_segscore("train", *arguments, "--seed", 5)
    assert (process.returncode, "another recipe" in process.stderr) == (2, True)


@pytest.mark.parametrize("name", ["mlqe-pe", "mixed", "pruned", "broad", "default", "fast"])
def test_built_in_recipes_have_the_shipped_shape(name):
    assert Recipe.read(name).shape == Manifest.read(resolve_model_directory()).shape


def test_the_recipe_accurate_describes_the_shipped_model():
    recipe, manifest = Recipe.read("accurate"), Manifest.read(resolve_model_directory("accurate"))
    assert (recipe.encoder, recipe.base.shares) == (manifest.encoder, manifest.base.shares)
    assert replace(recipe.shape, window_tokens=manifest.shape.window_tokens) == manifest.shape


@pytest.mark.parametrize("text", ["", "name = ", 'name = "a"\n[shape]\ndepth = 3'])
def test_an_invalid_recipe_error_names_the_file(tmp_path, text):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=r"mine\.toml is not a recipe"):
        Recipe.read(str(tmp_path / "mine.toml"))
