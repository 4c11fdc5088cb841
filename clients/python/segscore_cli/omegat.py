"""`segscore omegat`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from segscore.errors import InputError
from segscore.files import atomic_write
from segscore_cli.messages import print_status

# Built by `python clients/omegat/install.py --package`, since OmegaT's users have no compiler.
PACKAGED_JAR = Path(__file__).with_name("omegat.jar")

app = typer.Typer(help="Install or remove the OmegaT plugin.", no_args_is_help=True)

ConfigDirectory = Annotated[
    Path | None,
    typer.Option("--config-dir", help="OmegaT's settings directory, if not the usual one."),
]


def get_default_config_directory() -> Path:
    if sys.platform == "win32":
        return Path(os.environ["APPDATA"]) / "OmegaT"
    return Path.home() / ("Library/Preferences/OmegaT" if sys.platform == "darwin" else ".omegat")


def get_plugin_path(config_directory: Path | None) -> Path:
    if config_directory and config_directory.is_file():
        raise InputError(
            f"--config-dir {config_directory} is a file: name OmegaT's settings directory"
        )
    return (config_directory or get_default_config_directory()) / "plugins" / "segscore.jar"


@app.command("install")
def install_plugin(config_directory: ConfigDirectory = None) -> None:
    """Copy the plugin to OmegaT's plugin directory, replacing an older version."""
    path = get_plugin_path(config_directory)
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as file:
        file.write(PACKAGED_JAR.read_bytes())
    print_status(f"Installed {path}. Run `segscore serve --http-port 8551`, and restart OmegaT.")


@app.command("uninstall")
def uninstall_plugin(config_directory: ConfigDirectory = None) -> None:
    """Remove the plugin from OmegaT's plugin directory."""
    path = get_plugin_path(config_directory)
    try:
        path.unlink()
    except FileNotFoundError:
        print_status(f"The plugin is not installed in {path.parent}.")
    else:
        print_status(f"Removed {path}.")
