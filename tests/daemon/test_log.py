import json
import subprocess
import sys


def test_a_warning_is_logged_with_only_its_type_and_location(tmp_path):
    script = tmp_path / "warns.py"
    script.write_text(
        "import warnings\n"
        "from segscore_daemon.logs import enable_json_logging\n"
        "with enable_json_logging():\n"
        "    warnings.warn('a secret segment')\n"
    )
    log = subprocess.run([sys.executable, script], capture_output=True, text=True).stderr
    assert json.loads(log)["message"] == f"A UserWarning at {script}:4"
    assert "secret" not in log
