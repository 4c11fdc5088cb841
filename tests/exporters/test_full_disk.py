import os
import subprocess
import sys
import tempfile

import pytest
from documents.samples import make_result

from segscore.segments import Segment
from segscore_exporters.reports import xlsx

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full and RLIMIT_FSIZE")

# The real command with fake results. The first argument limits the size of every file.
SCRIPT = """
import resource, sys
from segscore.results import Result
from segscore_cli import batch, main
max_bytes, row_count = int(sys.argv.pop(1)), int(sys.argv.pop(1))
resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, max_bytes))
result = Result("a", "1", "Word " * 50, "Wort " * 50, "en", "de", 90.0, "standard")
batch.FileBatch.score_document = lambda *_: [result] * row_count
main.main()
"""


@pytest.mark.parametrize(
    ("max_bytes", "row_count", "arguments"),
    [
        (20_000, 200, ["-o", "report.xlsx"]),
        (-1, 1, ["-f", "xlsx"]),
        (-1, 200, ["-f", "xlsx", "-o", "/dev/full"]),
    ],
    ids=["sheet buffer", "standard output", "output file"],
)
def test_a_full_disk_gives_one_line_and_status_2(
    example, tmp_path, max_bytes, row_count, arguments
):
    command = [sys.executable, "-c", SCRIPT, max_bytes, row_count, "score", example, *arguments]
    environment = os.environ | {"TMPDIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    with open("/dev/full", "wb") as stdout:  # noqa: PTH123
        completed = subprocess.run(
            map(str, command), stdout=stdout, stderr=subprocess.PIPE, cwd=tmp_path, env=environment
        )
    assert (completed.returncode, len(completed.stderr.splitlines())) == (2, 1), completed.stderr
    assert b"No space left" in completed.stderr or b"File too large" in completed.stderr
    assert not list(tmp_path.iterdir())


def test_xlsx_export_creates_no_named_temporary_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    listings = []

    def generate_results():
        for _ in range(3):
            yield make_result(Segment("Secret.", "Geheim."))
            listings.append(list(tmp_path.iterdir()))

    with tempfile.TemporaryFile() as out:
        xlsx.write(generate_results(), out)
    assert listings == [[], [], []]
