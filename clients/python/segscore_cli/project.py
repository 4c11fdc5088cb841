"""The one hook that applies a project to a command."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.models import ArgumentInfo

from segscore.engine import Engine
from segscore.errors import InputError
from segscore.project import Project, ProjectEngine, Settings, find_project, read_project
from segscore_cli.messages import print_status

_ACTIVE_PROJECT: ContextVar[Project] = ContextVar("active_project")


def get_active_project() -> Project:
    """Return the running command's project, or an empty one if the command takes none."""
    return _ACTIVE_PROJECT.get(None) or Project()


def wrap_in_project(engine: Engine) -> Engine:
    """Return `engine`, in a `ProjectEngine` if a project is active."""
    project = _ACTIVE_PROJECT.get(None)
    return ProjectEngine(engine, project) if project else engine


def _declare_options(
    project_context: typer.Context,
    project_path: Annotated[
        Path | None,
        typer.Option(
            "--project",
            metavar="PATH",
            help="A segscore.toml or its directory. By default the nearest one above the files.",
            rich_help_panel="Project",
        ),
    ] = None,
    no_project: Annotated[
        bool,
        typer.Option(
            "--no-project", help="Ignore project settings and decisions.", rich_help_panel="Project"
        ),
    ] = False,
) -> None:
    """Its parameters are appended to the signature of each command."""


def _build_option_values(settings: Settings) -> dict[str, object]:
    """Return `settings` as the values of command parameters, by name. None means unset."""
    fractions = {
        "publish_risk": settings.publish_risk,
        "senior_risk": settings.senior_risk,
        "senior_share": settings.senior_share,
    }
    return {
        "model": settings.model,
        "tm": list(settings.memories) or None,
        "threshold": settings.weak_below,
        "fail_under": settings.fail_under,
        **{name: f"{100 * value:.10g}%" for name, value in fractions.items() if value is not None},
        "senior_hours": settings.senior_hours,
        "rate": settings.rate,
        "currency": settings.currency,
        "words_per_hour": settings.words_per_hour,
        "profile": settings.profile,
        "grid": ";".join(f"{band}={value:g}" for band, value in settings.grid.items()) or None,
    }


def _is_positional(parameter: inspect.Parameter) -> bool:
    metadata = getattr(parameter.annotation, "__metadata__", ())
    return any(isinstance(item, ArgumentInfo) for item in metadata)


def _iter_input_paths(
    signature: inspect.Signature, arguments: Mapping[str, Any], search_names: Sequence[str]
) -> Iterator[Path]:
    positional_names = [name for name, p in signature.parameters.items() if _is_positional(p)]
    for value in map(arguments.get, (*positional_names, *search_names)):
        yield from (
            v for v in (value if isinstance(value, list) else [value]) if isinstance(v, Path)
        )


def _open_project(path: Path | None, is_disabled: bool, input_paths: list[Path]) -> Project:
    if path and is_disabled:
        raise InputError("--project and --no-project exclude each other")
    if is_disabled:
        return Project()
    if path:
        return read_project(path)
    project = find_project(input_paths)
    # A file that came with a delivery can switch checks off, so its use is never silent.
    if found := [p for p in (project.settings_path, *project.decisions.paths) if p and p.exists()]:
        print_status(f"Using {', '.join(map(str, found))}.")
    return project


def apply_project(
    command: Callable[..., None],
    *,
    ignored_names: Sequence[str] = (),
    search_names: Sequence[str] = (),
) -> Callable[..., None]:
    """Add the project options to `command`, and run it with its project active.

    The project is searched for from the positional paths, and from the options in `search_names`.
    Settings replace the parameters that the command line leaves out, except `ignored_names`.
    """
    signature = inspect.signature(command)
    declared = (
        *signature.parameters.values(),
        *inspect.signature(_declare_options).parameters.values(),
    )
    parameters = [p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in declared]

    @wraps(command)
    def run_command(
        project_context: typer.Context,
        project_path: Path | None,
        no_project: bool,
        **arguments: Any,
    ) -> None:
        input_paths = list(_iter_input_paths(signature, arguments, search_names))
        project = _open_project(project_path, no_project, input_paths)
        for name, value in _build_option_values(project.settings).items():
            source = project_context.get_parameter_source(name)
            is_unset = source is not None and source.name != "COMMANDLINE"
            if is_unset and value is not None and name not in ignored_names:
                arguments[name] = value
        if "glossary" in arguments and not arguments["glossary"]:
            # Report an invalid glossary once, before the model loads.
            project.load_glossary()
        token = _ACTIVE_PROJECT.set(project)
        try:
            command(**arguments)
        finally:
            _ACTIVE_PROJECT.reset(token)

    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {p.name: p.annotation for p in parameters}
    return run_command
