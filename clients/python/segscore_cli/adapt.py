"""`segscore adapt`."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from segscore.errors import InputError
from segscore.segments import Segment
from segscore_cli import options
from segscore_cli.inputs import find_documents
from segscore_cli.messages import EXIT_GATE_FAILED, print_status, track_progress
from segscore_cli.project import get_active_project
from segscore_cli.route import ReportFormatOption
from segscore_cli.train import require_torch

if TYPE_CHECKING:
    from segscore_models.adapting import Adaptation

_METRIC_LABELS = {
    "hter_pearson": "HTER, Pearson",
    "hter_mean_error": "HTER, mean error",
    "word_mcc": "Edited words highlighted, MCC",
    "errors_scored_lower": "Planted errors that lower the score",
    "errors_riskier": "Planted errors that raise the risk",
    "errors_flagged": "Planted errors that need attention",
}


def _format_table(result: Adaptation) -> str:
    title = f"Trained on {result.trained_rows:,}, tested on {result.held_back_rows:,}"
    lines = [f"{title:38}{'Before':>8}{'After':>8}"]
    for name, label in _METRIC_LABELS.items():
        before, after = getattr(result.before, name), getattr(result.after, name)
        lines.append(f"{label:38}{before:8.3f}{after:8.3f}")
    return "\n".join(lines)


def _iter_readable_segments(
    paths: list[Path], source_lang: str, target_lang: str
) -> Iterator[Segment]:
    """Yield the segments under `paths`. A project's directory may also hold unrelated files."""
    for document in find_documents(paths, source_lang, target_lang, exclude=()):
        with suppress(InputError):
            yield from document.segments()


def adapt_model(
    files: Annotated[
        list[Path],
        typer.Argument(help="Files with machine output and post-edits, or the machine's version."),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "--out", "-o", metavar="DIR", help="A directory for the new model."
        ),
    ],
    post_edited: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH", help="The post-edited version: a file or directory. Repeatable."
        ),
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, max=20, help="Passes over the post-edits.")] = 2,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the held-back rows.")] = 0,
    format: ReportFormatOption = "table",
    source_lang: options.SourceLang = "",
    target_lang: options.TargetLang = "",
    model: options.Model = None,
    device: options.Device = "auto",
) -> None:
    """Tune the model to post-edits and project decisions. Exits with 1 if that is no better."""
    require_torch()
    from segscore.results import as_dict
    from segscore_models import adapting

    languages = source_lang, target_lang
    documents = find_documents(files, *languages, exclude=post_edited or ())
    if post_edited:
        edited = find_documents(post_edited, *languages, exclude=files)
        edits = adapting.from_two_versions(documents, edited)
    else:
        edits = [edit for document in documents for edit in adapting.from_one_file(document)]
    settings = adapting.AdaptOptions(model, epochs, seed=seed, device=device)
    store, decided = get_active_project().decisions, None
    if store.path and store.list_decisions():
        paths = [store.path.parent, *files, *(post_edited or ())]
        decided = adapting.DecidedSegments(store, _iter_readable_segments(paths, *languages))
    with track_progress("steps") as report_progress:
        result = adapting.adapt(edits, output, settings, report_progress, decided)
    if decided:
        print_status(f"Segments with decisions that were trained on: {result.decided_rows:,}.")
    print(json.dumps(as_dict(result)) if format == "json" else _format_table(result))
    if result.declined:
        print_status(f"segscore: no adapted model was written: {result.declined}")
        raise typer.Exit(EXIT_GATE_FAILED)
    print_status(f"Adapted. Use it with --model {output}")
