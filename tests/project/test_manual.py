"""Runs the manual's Python examples, and those of the first release."""

import ast
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent
PAGES = [
    Path(__file__).with_name("released_examples.md"),
    ROOT / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]
EXAMPLE_NAMES = {
    code: f"{page.stem}-{index}"
    for page in PAGES
    for index, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
}
# These name other machines or train for minutes, so only their imports run here. The calls are
# tested in daemon/test_cluster.py and adapting/.
IMPORT_ONLY_MARKERS = ("HEAD:6379", "qe1.example", "adapt(")
SOURCE, TARGET = "Close the valve, then wait.", "Ventil schließen, dann warten."
XLIFF = f"""<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="job" source-language="en" target-language="de" datatype="plaintext"><body>
<trans-unit id="12"><source>{SOURCE}</source><target>{TARGET}</target></trans-unit>
</body></file></xliff>"""
TBX = """<martif type="TBX"><text><body><termEntry>
<langSet xml:lang="en"><tig><term>valve</term></tig></langSet>
<langSet xml:lang="de"><tig><term>Ventil</term></tig></langSet>
</termEntry></body></text></martif>"""
TIMES = "source,mt,seconds\n" + "".join(
    f"Close valve {index} now.,Ventil {index} jetzt schließen.,{8 + index % 5}\n"
    for index in range(30)
)
INPUT_FILES = {
    **dict.fromkeys(("job.xlf", "job.sdlxliff", "acme/job.xlf"), XLIFF),
    **dict.fromkeys(("job.en", "corpus.en"), SOURCE),
    **dict.fromkeys(("job.de", "corpus.de"), TARGET),
    "acme/segscore.toml": "",
    "terms.tbx": TBX,
    "times.csv": TIMES,
}


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "acme").mkdir()
    for name, content in INPUT_FILES.items():
        (tmp_path / name).write_text(content, "utf-8")
    for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "user"))
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("code", EXAMPLE_NAMES, ids=EXAMPLE_NAMES.get)
def test_an_example_runs(code, working_directory, daemon, capsys):
    module = ast.parse(code.replace("127.0.0.1:8550", daemon.address))
    if any(marker in code for marker in IMPORT_ONLY_MARKERS):
        module.body = [node for node in module.body if isinstance(node, ast.ImportFrom)]
    exec(compile(module, EXAMPLE_NAMES[code], "exec"), {})
    assert bool(capsys.readouterr().out) == ("print(" in ast.unparse(module))
