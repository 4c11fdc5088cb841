"""Take the manual's picture: PYTHONPATH=tests python -m clients.omegat.screenshot FILE.png

It needs ImageMagick, and the packages of test_omegat.py.
"""

import sys
import tempfile
from pathlib import Path

from clients.omegat.driver import OmegaT, prepare_project
from processes import Daemon

import segscore.documents

EXAMPLE = Path(__file__).parents[3] / "examples" / "kettle.de.xliff"

with tempfile.TemporaryDirectory() as directory, Daemon() as daemon:
    document = segscore.documents.Document(EXAMPLE.read_bytes(), EXAMPLE.name)
    pairs = [(segment.source, segment.target) for segment in document.segments()]
    prepare_project(Path(directory), {"kettle.po": pairs}, f"address={daemon.url}")
    with OmegaT(Path(directory), "-Dawt.useSystemAAFontSettings=on") as omegat:
        omegat.press_keys("Return", "Return")
        omegat.wait_for_state(lambda state: "Critical number" in state.pane and state.underlines)
        omegat.run_command("import", "-window", "root", sys.argv[1])
