"""The options that several commands share, and the engine that they select."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from segscore.errors import InputError
from segscore_cli.messages import print_status
from segscore_cli.project import wrap_in_project

if TYPE_CHECKING:
    from segscore.checks.glossary import Glossary
    from segscore.engine import Engine
    from segscore.memory import TranslationMemory
    from segscore.scoring.inference.runtime import BatcherPool


_INPUT_PANEL, _ENGINE_PANEL = "Input", "Model or daemon"

SourceLang = Annotated[
    str,
    typer.Option(
        help="Choose or name the source language.", rich_help_panel=_INPUT_PANEL, metavar="CODE"
    ),
]
TargetLang = Annotated[
    str,
    typer.Option(
        help="Choose or name the target language.", rich_help_panel=_INPUT_PANEL, metavar="CODE"
    ),
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write to this file.", dir_okay=False)
]
TargetFile = Annotated[
    Path | None,
    typer.Option(help="The translation of a text or key-based file.", rich_help_panel=_INPUT_PANEL),
]
GlossaryFile = Annotated[
    Path | None,
    typer.Option(
        "--glossary", help="Check terms against a TBX, XLSX or CSV.", rich_help_panel=_INPUT_PANEL
    ),
]
MemoryFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--tm",
        help="A translation memory: a bilingual file or a directory. Repeat it for several.",
        rich_help_panel=_INPUT_PANEL,
        metavar="FILE",
    ),
]
Model = Annotated[
    str | None,
    typer.Option(
        help="A name from `segscore model list`, or a directory.",
        rich_help_panel=_ENGINE_PANEL,
        metavar="MODEL",
    ),
]
Device = Annotated[
    Literal["auto", "cpu", "cuda"],
    typer.Option(help="Where the network runs.", rich_help_panel=_ENGINE_PANEL),
]
Threads = Annotated[
    int | None,
    typer.Option(min=1, help="Cores to use; all by default.", rich_help_panel=_ENGINE_PANEL),
]
NoCache = Annotated[
    bool,
    typer.Option(
        "--no-cache",
        envvar="SEGSCORE_NO_CACHE",
        help="Neither read nor write the cache of results.",
        rich_help_panel=_ENGINE_PANEL,
    ),
]
Server = Annotated[
    str | None,
    typer.Option(help="Score on this daemon.", rich_help_panel=_ENGINE_PANEL, metavar="HOST:PORT"),
]
Token = Annotated[
    str | None,
    typer.Option(
        envvar="SEGSCORE_TOKEN", help="The daemon's token.", rich_help_panel=_ENGINE_PANEL
    ),
]
TlsCa = Annotated[
    Path | None,
    typer.Option(help="Use TLS, trusting this certificate.", rich_help_panel=_ENGINE_PANEL),
]
Data = Annotated[
    Path,
    typer.Option(
        envvar="SEGSCORE_DATA",
        exists=True,
        file_okay=False,
        help="The directory of labelled sets (docs/training.md).",
    ),
]
DataOrTable = Annotated[
    Path,
    typer.Option(
        envvar="SEGSCORE_DATA",
        exists=True,
        help="The directory of labelled sets (docs/training.md), or a table (docs/systems.md).",
    ),
]


def infer_format[Format](
    output: Path | None, by_suffix: Mapping[str, Format]
) -> Format | Literal["table"] | None:
    return by_suffix.get(output.suffix.lower()) if output else "table"


@dataclass(frozen=True)
class EngineOptions:
    """The options that select a local model or a daemon. Each field is a command-line option."""

    model: Model = None
    device: Device = "auto"
    threads: Threads = None
    server: Server = None
    token: Token = None
    tls_ca: TlsCa = None
    no_cache: NoCache = False

    @property
    def has_hardware_options(self) -> bool:
        return bool(self.threads) or self.device != "auto"


def expand_engine_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `EngineOptions` in place of `command`'s `engine_options`.

    Typer has no option groups: it reads a command's options from its signature.
    """
    fields = inspect.signature(EngineOptions).parameters
    parameters = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, declared in inspect.signature(command).parameters.items()
        for parameter in (fields.values() if name == "engine_options" else [declared])
    ]

    @wraps(command)
    def run_command(**arguments: Any) -> None:
        engine_options = EngineOptions(**{name: arguments.pop(name) for name in fields})
        command(**arguments, engine_options=engine_options)

    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {p.name: p.annotation for p in parameters}
    return run_command


def open_memory(paths: list[Path] | None) -> TranslationMemory | None:
    if not paths:
        return None
    from segscore.memory import TranslationMemory

    return TranslationMemory(paths, print_status)


def apply_memory(engine: Engine, memory: TranslationMemory | None) -> Engine:
    if not memory:
        return engine
    from segscore.memory import MemoryEngine

    return MemoryEngine(engine, memory)


def open_engine(
    options: EngineOptions,
    *,
    typing: bool = False,
    memory: TranslationMemory | None = None,
    batchers: BatcherPool | None = None,
) -> Engine:
    """Return the engine that `options` select, with the active project applied to its results.

    With `typing`, the default model is `TYPING_MODEL`. `batchers` is passed to a `Scorer`.
    """
    return wrap_in_project(apply_memory(_open_base_engine(options, typing, batchers), memory))


def open_engine_without_project(options: EngineOptions, memory: TranslationMemory | None) -> Engine:
    return apply_memory(_open_base_engine(options, False, None), memory)


def _open_base_engine(options: EngineOptions, typing: bool, batchers: BatcherPool | None) -> Engine:
    """Return a `Client` if `options.server` is set, and otherwise a local `Scorer`."""
    from segscore.scoring.loading.registry import MODELS, TYPING_MODEL, get_chosen_model

    model = options.model
    if options.server is None:
        from segscore.scoring.scorer import Scorer

        model_name = get_chosen_model(model) or (TYPING_MODEL if typing else None)
        return Scorer(
            model_name,
            device=options.device,
            threads=options.threads,
            cache=not options.no_cache,
            batchers=batchers,
        )
    if (model and model not in MODELS) or options.has_hardware_options:
        raise InputError(
            "--model DIR, --device and --threads belong to the daemon, not to --server"
        )
    from segscore_client import Client

    return Client(
        options.server, token=options.token, tls_ca=options.tls_ca, model=model or "", typing=typing
    )


def open_glossary(path: Path | None) -> Glossary | None:
    from segscore.checks.glossary import read_glossary

    return read_glossary(path) if path else None
