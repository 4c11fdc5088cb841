"""`segscore init`."""

from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

from segscore.errors import InputError
from segscore.project import SETTINGS_FILE
from segscore_cli.messages import print_status


def init_project(
    directory: Annotated[
        Path, typer.Argument(file_okay=False, help="The directory that holds the client's jobs.")
    ] = Path(),
) -> None:
    """Write a commented segscore.toml, with settings for every job in a directory."""
    path = directory / SETTINGS_FILE
    template = (resources.files("segscore.project") / "template.toml").read_bytes()
    directory.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(template)
    except FileExistsError:
        raise InputError(f"{path} already exists, and is left as is") from None
    print_status(f"Wrote {path}. Its settings hold for every file in and below its directory.")
