import subprocess
import sys
import zipfile
from pathlib import Path

from segscore.scoring.loading.registry import MODELS

ROOT = Path(__file__).parents[2]


def test_the_wheel_holds_the_model_and_asks_for_no_torch(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    (path,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(path) as wheel:
        sizes = {member.filename: member.file_size for member in wheel.infolist()}
        (metadata,) = (wheel.read(name).decode() for name in sizes if name.endswith("/METADATA"))
    for name in MODELS:
        assert 0 < sizes[f"segscore_weights/{name}/trained.safetensors"] < 25e6
        assert f"segscore_weights/{name}/model.json" in sizes
    assert "segscore_models/recipes/default.toml" in sizes
    assert sizes["segscore_cli/omegat.jar"] > 0
    assert not [name for name in sizes if "__pycache__" in name]
    assert all(name.startswith("segscore") for name in sizes)
    required = [line for line in metadata.splitlines() if line.startswith("Requires-Dist")]
    assert not [line for line in required if "torch" in line and "extra" not in line]
