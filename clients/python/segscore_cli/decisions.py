"""`segscore dismiss`, `accept`, `decisions` and `undo`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache, partial
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal, NamedTuple

import typer

from segscore.errors import InputError
from segscore.project import DECISIONS_FILE, SETTINGS_FILE, Decision
from segscore.project.decisions import format_relative_path
from segscore.results import Highlight, Result, as_dict
from segscore.segments import Segment
from segscore_cli import options
from segscore_cli.batch import FileBatch, open_output
from segscore_cli.inputs import find_bilingual_documents
from segscore_cli.messages import print_status, track_progress
from segscore_cli.project import get_active_project

JobArgument = Annotated[Path, typer.Argument(help="A bilingual file, or a directory of them.")]
IdsArgument = Annotated[
    list[str] | None,
    typer.Argument(help="Segment ids, as `segscore score` shows them, or FILE#ID."),
]
NoteOption = Annotated[str, typer.Option(help="The reason, which is stored with the decision.")]


class _SegmentList(NamedTuple):
    name: str
    items: list[Segment]

    def segments(self) -> Iterator[Segment]:
        return iter(self.items)


def _read_segments(
    path: Path, target_file: Path | None, source_lang: str, target_lang: str, *exclude: Path | None
) -> list[Segment]:
    documents = find_bilingual_documents([path], target_file, source_lang, target_lang, *exclude)
    return [segment for document in documents for segment in document.segments()]


@lru_cache(maxsize=64)
def _list_path_suffixes(path: Path) -> list[str]:
    parts = PureWindowsPath(path).parts
    return ["/".join(parts[start:]) for start in range(1, len(parts))]


def _list_segment_names(segment: Segment) -> list[str]:
    """Return the id of `segment`, and FILE#ID for each trailing part of its file's path."""
    files = {segment.file, *_list_path_suffixes(Path(segment.file).absolute())}
    return [segment.id, *(f"{file}#{segment.id}" for file in files)]


def _select_segments(path: Path, segments: list[Segment], ids: Sequence[str]) -> list[Segment]:
    by_id: dict[str, list[Segment]] = {segment_id: [] for segment_id in ids}
    for segment in segments:
        for name in _list_segment_names(segment):
            by_id.get(name, []).append(segment)
    for segment_id, matches in by_id.items():
        if not matches:
            raise InputError(f"{path} has no segment with the id {segment_id!r}")
        if (count := len({(s.source, s.target) for s in matches})) > 1:
            qualified_id = f"{format_relative_path(matches[0].file, path)}#{matches[0].id}"
            raise InputError(
                f"{count} different segments in {path} have the id {segment_id!r}: name one file, "
                f"or write the id as {qualified_id!r}"
            )
    return [segment for matches in by_id.values() for segment in matches]


def _normalize_text(text: str) -> str:
    return " ".join(text.casefold().split())


def _add_context(selected: list[Segment], segments: list[Segment]) -> list[Segment]:
    """Return the `segments` that share a text with `selected`, for the consistency checks."""
    texts = {_normalize_text(text) for s in selected for text in (s.source, s.target)}
    return [s for s in segments if {_normalize_text(s.source), _normalize_text(s.target)} & texts]


def _describe_decision(decision: Decision) -> str:
    # repr() escapes control characters, which the terminal would interpret.
    def escape_text(text: str) -> str:
        return repr(text)[1:-1]

    subject = "accepted"
    if decision.action == "dismiss":
        subject = f"dismissed {escape_text(decision.category)} {decision.excerpt!r}"
    columns = decision.id, decision.time[:10], f"{decision.file}#{decision.segment_id}"
    note = f"  Note: {decision.note!r}" if decision.note else ""
    return "  ".join([*map(escape_text, columns), subject + note])


def _print_lines(lines: Iterable[str]) -> None:
    with open_output(None) as stdout:
        stdout.writelines(f"{line}\n".encode(errors="replace") for line in lines)


def _store_decisions(subjects: Iterable[tuple[Segment, Highlight | None]], note: str) -> None:
    project = get_active_project()
    decisions = dict.fromkeys(project.decisions.add_decisions(subjects, note))
    _print_lines(map(_describe_decision, decisions))
    print_status(f"Decisions stored in {project.decisions.path}: {len(decisions):,}.")
    if not project.settings_path:
        print_status(
            "They hold for files in and below that directory. To share decisions between jobs, "
            "run `segscore init` in a directory above them all."
        )


def _get_words(result: Result, highlight: Highlight) -> str:
    return str(getattr(result, highlight.side)[highlight.start : highlight.end])


def _require_one_highlight(result: Result) -> None:
    if len(result.highlights) > 1:
        lines = (f"\n  {h.category} {_get_words(result, h)!r}" for h in result.highlights)
        raise InputError(
            f"segment {result.id!r} has {len(result.highlights)} highlights: "
            f"select with --category or --text, or give --all{''.join(lines)}"
        )


@options.expand_engine_options
def dismiss_highlights(
    path: JobArgument,
    ids: IdsArgument = None,
    category: Annotated[str, typer.Option(help="Only highlights of this category.")] = "",
    text: Annotated[str, typer.Option(help="Only highlights whose words contain this.")] = "",
    all_highlights: Annotated[
        bool, typer.Option("--all", help="Every highlight of the segments or, with no id, the job.")
    ] = False,
    note: NoteOption = "",
    target_file: options.TargetFile = None,
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
    glossary: options.GlossaryFile = None,
    tm: options.MemoryFiles = None,
    *,
    engine_options: options.EngineOptions,
) -> None:
    """Dismiss false alarms. They stay dismissed in the project until the segment changes."""
    has_filter = bool(category or text or all_highlights)
    if not (ids or has_filter):
        raise InputError("name segment ids, or select highlights with --category, --text or --all")
    memory = options.open_memory(tm)
    references = glossary, *(memory.paths if memory else ())
    segments = _read_segments(path, target_file, source_lang, target_lang, *references)
    if ids:
        segments = _add_context(_select_segments(path, segments, ids), segments)
    engine_factory = partial(options.open_engine, engine_options, memory=memory)
    terms = options.open_glossary(glossary)
    subjects: list[tuple[Segment, Highlight]] = []
    with (
        track_progress("segments") as report_progress,
        closing(FileBatch(engine_factory, report_progress, terms)) as batch,
    ):
        results = batch.score_document(_SegmentList(str(path), segments))
        for segment, result in zip(segments, results, strict=True):
            if ids and set(_list_segment_names(segment)).isdisjoint(ids):
                continue
            if not has_filter:
                _require_one_highlight(result)
            subjects += (
                (segment, highlight)
                for highlight in result.highlights
                if category in ("", highlight.category)
                and _normalize_text(text) in _normalize_text(_get_words(result, highlight))
            )
    if not subjects:
        raise InputError(f"no highlight in {path} matches: for a low score, use `segscore accept`")
    _store_decisions(subjects, note)


def accept_segments(
    path: JobArgument,
    ids: IdsArgument = None,
    all_segments: Annotated[
        bool, typer.Option("--all", help="Accept every segment that has a target.")
    ] = False,
    note: NoteOption = "",
    target_file: options.TargetFile = None,
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
) -> None:
    """Accept segments as they are. They need no attention in the project until they change."""
    if bool(ids) == all_segments:
        raise InputError("name segment ids, or give --all, but not both")
    segments = _read_segments(path, target_file, source_lang, target_lang)
    if ids:
        segments = _select_segments(path, segments, ids)
    elif not (segments := [segment for segment in segments if segment.target.strip()]):
        raise InputError(f"{path} has no segment with a target")
    _store_decisions(((segment, None) for segment in segments), note)


def list_decisions(
    path: Annotated[
        Path,
        typer.Argument(
            exists=True, help="A directory for all of the project's decisions, or a bilingual file."
        ),
    ] = Path(),
    format: Annotated[Literal["table", "jsonl"], typer.Option("--format", "-f")] = "table",
    target_file: options.TargetFile = None,
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
) -> None:
    """List the project's decisions, or those that hold in one file, with its text."""
    from segscore_exporters.json_lines import write_rows

    project = get_active_project()
    store = project.decisions
    texts: dict[Decision, dict[str, str]] = {}
    if path.is_dir() or path.name in (SETTINGS_FILE, DECISIONS_FILE):
        texts = {decision: {} for decision in store.list_decisions()}
    else:
        for segment in _read_segments(path, target_file, source_lang, target_lang):
            for decision in store.find_decisions(segment):
                texts.setdefault(decision, {"source": segment.source, "target": segment.target})
    if format == "jsonl":
        with open_output(None) as stdout:
            write_rows((as_dict(decision) | sides for decision, sides in texts.items()), stdout)
    else:
        _print_lines(
            line
            for decision, sides in texts.items()
            for line in (
                _describe_decision(decision),
                *(f"  {side.title()}: {text!r}" for side, text in sides.items()),
            )
        )
    print_status(f"Decisions: {len(texts):,}.")


def undo_decisions(
    path: JobArgument,
    ids: Annotated[
        list[str],
        typer.Argument(
            help="Ids from `segscore decisions`, or segment ids for all their decisions."
        ),
    ],
    target_file: options.TargetFile = None,
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
) -> None:
    """Take back decisions."""
    store = get_active_project().decisions
    known_ids = {decision.id for decision in store.list_decisions()}
    decision_ids = [value for value in ids if value in known_ids]
    if segment_ids := [value for value in ids if value not in known_ids]:
        segments = _read_segments(path, target_file, source_lang, target_lang)
        for segment in _select_segments(path, segments, segment_ids):
            if not (decisions := store.find_decisions(segment)):
                raise InputError(f"segment {segment.id!r} of {segment.file} has no decision")
            decision_ids += (decision.id for decision in decisions)
    undone = store.undo_decisions(decision_ids)
    _print_lines(map(_describe_decision, undone))
    print_status(f"Decisions undone: {len(undone):,}.")
