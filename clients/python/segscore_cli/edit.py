"""`segscore edit`."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from segscore.errors import InputError
from segscore_cli import options
from segscore_cli.inputs import check_outputs_are_not_inputs, find_documents
from segscore_cli.messages import print_status
from segscore_cli.project import get_active_project

if TYPE_CHECKING:
    from segscore.engine import Engine
    from segscore_web.context import References
    from segscore_web.job import EditorJob


@contextmanager
def _lock_output(state_directory: Path, output: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    try:
        lock = FileLock(state_directory / "lock", mode=0o600).acquire(blocking=False)
    except Timeout:
        raise InputError(f"{output} is already open in another `segscore edit`") from None
    with lock:
        yield


def _list_directory_files(
    directory: Path, output: Path, references: list[Path | None]
) -> list[Path]:
    """Return the files under `directory` that can be edited, and report the others."""
    from segscore.documents.formats import detect_format
    from segscore_web.working_file import get_default_output_path

    documents = find_documents([directory], "", "", exclude=[output, *references])
    copies = {get_default_output_path(Path(document.name)) for document in documents}
    files = []
    for document in documents:
        if (path := Path(document.name)) in copies:
            print_status(f"Left out {path}: it is an edited copy of another file of the job.")
        elif path.suffix.lower() == ".xlsx" or (
            detect_format(document.get_stream()) not in ("xml", "po", "zip")
        ):
            print_status(f"Left out {path}: its format cannot be edited.")
        else:
            files.append(path)
    return files


def _open_job(
    stack: ExitStack,
    original: Path,
    output: Path,
    languages: tuple[str, str],
    references: list[Path | None],
) -> EditorJob:
    """Open the file or directory `original`. `stack` holds the locks of the outputs."""
    from segscore_web.job import EditorJob
    from segscore_web.storage import ensure_state_directory
    from segscore_web.working_file import NoSegmentsError, WorkingFile
    from segscore_web.workspace import EditorWorkspace

    if is_directory := original.is_dir():
        if output.exists() and not output.is_dir():
            raise InputError(f"{output} is a file: a directory is saved to a directory")
        files = _list_directory_files(original, output, references)
        outputs = [output / file.relative_to(original) for file in files]
    else:
        files, outputs = [original], [output]
    check_outputs_are_not_inputs(outputs, [*references, *(files if output != original else ())])
    workspaces = {}
    for file, file_output in zip(files, outputs, strict=True):
        state_directory = ensure_state_directory(file_output)
        stack.enter_context(_lock_output(state_directory, file_output))
        prefix = f"{file.relative_to(original).as_posix()}/" if is_directory else ""
        if is_directory:
            file_output.parent.mkdir(parents=True, exist_ok=True)
        try:
            working_file = WorkingFile(file, file_output, *languages)
            workspaces[prefix] = EditorWorkspace(working_file, state_directory)
        except NoSegmentsError as error:
            if not is_directory:
                raise
            print_status(f"Left out {error}.")
    if not workspaces:
        raise InputError(f"{original}: no file in this directory can be edited")
    return EditorJob(original, output, workspaces)


def _relocate_decisions(output: Path) -> None:
    """Make the active project store its decisions where scoring `output` finds them."""
    from segscore.files import atomic_write
    from segscore.project import find_project

    project = get_active_project()
    path = project.decisions.path
    if path is None or output.resolve().is_relative_to(path.parent.resolve()):
        return
    if project.settings_path:
        print_status(f"{output} is outside the project: score it with --project {path.parent}")
        return
    store = find_project([output]).decisions
    inherited = [file.read_bytes() for file in project.decisions.paths if file.is_file()]
    if inherited and store.path and not store.path.exists():
        # The union of the lines of decisions files is their merge.
        with atomic_write(store.path) as file:
            file.write(b"\n".join(inherited))
    project.decisions = store


def _open_engines(
    stack: ExitStack,
    engine_options: options.EngineOptions,
    references: References,
    languages: tuple[str, str],
) -> tuple[Engine, Engine | None]:
    """Return the default engine and, if it has another model, the engine for typing."""
    from segscore.scoring.inference.runtime import BatcherPool
    from segscore.scoring.loading import registry
    from segscore_daemon.server import warm_up_engine
    from segscore_web.server import GlossaryEngine

    # A keystroke goes before the scoring of the whole job.
    batchers = stack.enter_context(closing(BatcherPool()))

    def open_engine(*, typing: bool) -> Engine:
        base_engine = options.open_engine(
            engine_options, typing=typing, memory=references.memory, batchers=batchers
        )
        engine = GlossaryEngine(stack.enter_context(base_engine), references.glossary)
        # This also indexes the memory for `languages`, before the page opens.
        return warm_up_engine(engine, *languages)

    engine = open_engine(typing=False)
    if not engine_options.server and registry.get_chosen_model(engine_options.model):
        return engine, None
    typing_engine = open_engine(typing=True)
    is_same_model = typing_engine.info().signature == engine.info().signature
    return engine, None if is_same_model else typing_engine


def _print_startup_status(job: EditorJob) -> None:
    if job.output == job.original:
        print_status(f"Editing {job.original} in place.")
    else:
        is_resumed = any(w.file.path == w.file.output for w in job.workspaces.values())
        verb = "Resuming" if is_resumed else "Saving to"
        print_status(f"{verb} {job.output}; {job.original} stays as it is.")
    if job.notice:
        print_status(job.notice)
    if job.unsaved_count:
        print_status(f"Segments with unsaved edits recovered: {job.unsaved_count:,}.")


def _save_on_exit(job: EditorJob) -> None:
    if job.unsaved_count:
        if problem := job.save_documents():
            raise InputError(f"{problem} Run the same command to get them back.")
        print_status(f"Saved {job.output}.")
    elif not any(workspace.file.output.exists() for workspace in job.workspaces.values()):
        print_status(f"No segment changed, so nothing was written to {job.output}.")
    if job.conflict_count:
        print_status(f"Texts set aside: {job.conflict_count:,}. The editor shows them next time.")


@options.expand_engine_options
def edit_file(
    file: Annotated[
        Path, typer.Argument(help="An XLIFF, TMX or PO file, a package or a directory.")
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="Save to, and resume, this; NAME.edited.EXT by default."
        ),
    ] = None,
    in_place: Annotated[bool, typer.Option("--in-place", help="Save over the file.")] = False,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="The page's port; a free one by default.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in the default browser.")] = True,
    times: Annotated[bool, typer.Option(help="Log editing times on this machine.")] = True,
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
    glossary: options.GlossaryFile = None,
    tm: options.MemoryFiles = None,
    *,
    engine_options: options.EngineOptions,
) -> None:
    """Post-edit a job in the browser, with scores and highlights as you type."""
    import asyncio
    import threading
    import webbrowser

    from segscore_web.address import EditorAddress
    from segscore_web.app import EditorSession
    from segscore_web.context import References
    from segscore_web.server import run_editor
    from segscore_web.storage import ensure_state_directory
    from segscore_web.time_log import EditingTimeLog
    from segscore_web.working_file import get_default_output_path

    if in_place and output:
        raise InputError("--in-place goes without -o")
    if not (file.is_file() or file.is_dir()):
        raise InputError(f"{file}: {'not a file' if file.exists() else 'no such file'}")
    if output and output.exists() and output.samefile(file):
        raise InputError(f"{output} is an input: name another output, or give --in-place")
    output = file if in_place else output or get_default_output_path(file)
    memory, project = options.open_memory(tm), get_active_project()
    reference_paths = [glossary, *(memory.paths if memory else ())]
    with ExitStack() as stack:
        job = _open_job(stack, file, output, (source_lang, target_lang), reference_paths)
        _relocate_decisions(output)
        state_directory = ensure_state_directory(output)
        terms = options.open_glossary(glossary)
        log = EditingTimeLog(state_directory, str(output.resolve())) if times else None
        address = EditorAddress(state_directory)
        if port not in (None, address.port):
            address.change_port(port or 0)
        _print_startup_status(job)
        if log:
            print_status(f"Editing times go to {log.path}.")

        def show_editor() -> None:
            print_status(f"The editor is at {address.url}\nPress Ctrl+C here to save and stop.")
            if browser:
                page = address.write_redirect_page().as_uri()
                threading.Thread(target=webbrowser.open, args=[page], daemon=True).start()

        _, first = job.list_segments()[0]
        languages = first.source_lang, first.target_lang
        engines = _open_engines(stack, engine_options, References(terms, memory), languages)
        references = References(project.load_glossary(terms), memory)
        session = EditorSession(job, project, references, log)
        asyncio.run(
            run_editor(*engines, session, address, show_editor, allow_other_port=port is None)
        )
        try:
            _save_on_exit(job)
        finally:
            address.discard_token()
