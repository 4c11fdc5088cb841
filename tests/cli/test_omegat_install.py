import runpy
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from segscore_cli import omegat

INSTALLER = Path(__file__).parents[2] / "clients" / "omegat" / "install.py"


def test_the_packaged_jar_was_built_from_the_current_sources():
    installer = runpy.run_path(str(INSTALLER))
    digest = installer["compute_source_digest"](
        installer["SOURCE_DIRECTORY"], installer["MANIFEST"]
    )
    with zipfile.ZipFile(omegat.PACKAGED_JAR) as jar:
        assert jar.comment == digest, "run `python clients/omegat/install.py --package`"


def test_install_needs_no_compiler_and_uninstall_reverts_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    options, plugin = ["--config-dir", str(tmp_path)], tmp_path / "plugins" / "segscore.jar"
    for _ in range(2):
        assert CliRunner().invoke(omegat.app, ["install", *options]).exit_code == 0
        assert plugin.read_bytes() == omegat.PACKAGED_JAR.read_bytes()
    assert CliRunner().invoke(omegat.app, ["uninstall", *options]).exit_code == 0
    assert not list(plugin.parent.iterdir())


@pytest.mark.parametrize(
    ("platform", "expected"),
    [("win32", "Roaming/OmegaT"), ("darwin", "Library/Preferences/OmegaT"), ("linux", ".omegat")],
)
def test_the_default_config_directory(tmp_path, monkeypatch, platform, expected):
    with monkeypatch.context() as patch:
        patch.setattr(omegat.sys, "platform", platform)
        patch.setattr(Path, "home", lambda: tmp_path)
        patch.setenv("APPDATA", str(tmp_path / "Roaming"))
        directory = omegat.get_default_config_directory()
    assert directory == tmp_path / expected


def test_uninstall_without_the_plugin_succeeds(tmp_path):
    completed = CliRunner().invoke(omegat.app, ["uninstall", "--config-dir", str(tmp_path)])
    assert completed.exit_code == 0 and "The plugin is not installed" in completed.stderr


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_file_as_the_config_directory_is_refused(tmp_path, command):
    (path := tmp_path / "omegat.prefs").touch()
    completed = CliRunner().invoke(omegat.app, [command, "--config-dir", str(path)])
    assert "is a file: name OmegaT's settings directory" in str(completed.exception)
