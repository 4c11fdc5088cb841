import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_generated_code_is_that_of_the_contract(tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run([ROOT / "proto/generate", tmp_path], check=True, env=os.environ | {"PATH": path})
    generated = list((tmp_path / "segscore/v1").iterdir())
    assert len(generated) == len(list((ROOT / "segscore/v1").glob("*_pb2*")))
    for file in generated:
        assert file.read_text() == (ROOT / "segscore/v1" / file.name).read_text(), file.name
