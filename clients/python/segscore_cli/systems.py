"""Options and helpers for the published systems, used by `features`, `train` and `evaluate`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

import typer

from segscore.errors import InputError
from segscore_cli import options

if TYPE_CHECKING:
    from segscore.engine import Engine
    from segscore.results import Side
    from segscore.segments import Segment
    from segscore_models.data.labelled_table import LabelledSegments
    from segscore_models.systems.feature_cache import FeatureCache

MAX_CORPUS_SEGMENTS = 100_000
HELP_PANEL = "Published systems"
SYSTEM_NAMES = (
    "quest, upc, mobil, full, topncorr, kbest, stacked, neuraltqe or neuraltqe-no-attention"
)

Labels = Annotated[
    list[str] | None,
    typer.Option(
        "--label", help="A column of labels; repeat for more.", rich_help_panel=HELP_PANEL
    ),
]
CorpusFiles = Annotated[
    list[Path] | None,
    typer.Option("--corpus", help="Human translations, such as a TMX.", rich_help_panel=HELP_PANEL),
]
MtCorpusFiles = Annotated[
    list[Path] | None,
    typer.Option("--mt-corpus", help="Machine translations, for upc.", rich_help_panel=HELP_PANEL),
]
SourceCorpusFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--source-corpus",
        help="More source-language text for the n-gram model, one sentence a line.",
        rich_help_panel=HELP_PANEL,
    ),
]
TargetCorpusFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--target-corpus", help="The same for the target language.", rich_help_panel=HELP_PANEL
    ),
]
Sets = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        help="A feature set (docs/features.md); repeat for more.",
        rich_help_panel=HELP_PANEL,
    ),
]
Learner = Annotated[
    str,
    typer.Option(
        help="svr, linear-svr, rvm, xgboost, xgboost-1000 or spreading.", rich_help_panel=HELP_PANEL
    ),
]
Selection = Annotated[
    str, typer.Option(help="none, topncorr, kbest or annealing.", rich_help_panel=HELP_PANEL)
]


class CorpusPaths(NamedTuple):
    """The values of --corpus, --mt-corpus, --source-corpus and --target-corpus."""

    human: Sequence[Path] | None
    machine: Sequence[Path] | None
    source: Sequence[Path] | None
    target: Sequence[Path] | None

    def list_files(self) -> list[Path]:
        return [path for paths in self for path in paths or ()]


class CorpusTexts(NamedTuple):
    human: list[Segment]
    machine: list[Segment]
    monolingual: dict[Side, list[str]]


def require_systems_extra() -> None:
    from segscore_models.features.parsing import require_extra

    require_extra("sklearn", "torch", "xgboost")


def infer_numbers_format(output: Path | None) -> Literal["csv", "jsonl"]:
    suffix = output.suffix.lower() if output else ""
    if suffix not in ("", ".csv", ".jsonl", ".ndjson"):
        raise InputError(f"{output} must end in .csv or .jsonl")
    return "csv" if suffix in ("", ".csv") else "jsonl"


@contextmanager
def open_lazy_engine(engine_options: options.EngineOptions) -> Iterator[Callable[[], Engine]]:
    """Yield a function that opens the engine on its first call, since many features need none."""
    with ExitStack() as stack:
        yield cache(lambda: stack.enter_context(options.open_engine(engine_options)))


def read_corpus(files: Sequence[Path] | None, example: Segment) -> list[Segment]:
    """Return the translated segments of `files`, in the language pair of `example`."""
    from segscore.documents import open_documents
    from segscore_models.data.labelled_table import MAX_TEXT_CHARACTERS

    if not files:
        return []
    usable = (
        segment
        for document in open_documents(files, example.source_lang, example.target_lang)
        for segment in document.segments()
        if all(0 < len(t.strip()) <= MAX_TEXT_CHARACTERS for t in (segment.source, segment.target))
    )
    segments = list(islice(usable, MAX_CORPUS_SEGMENTS + 1))
    if not 0 < len(segments) <= MAX_CORPUS_SEGMENTS:
        raise InputError(
            f"{files[0]}: a corpus must have from 1 to {MAX_CORPUS_SEGMENTS:,} translated segments"
        )
    return segments


def _detect_other_language(texts: Sequence[str], code: str) -> str:
    """Return the language of `texts` if it clearly differs from `code`, or else ""."""
    from segscore.checks.language_id import are_confusable, identify_language
    from segscore.languages import get_primary_language

    language = get_primary_language(code)
    found = identify_language(" ".join(texts[:200]), language) if language else ""
    return "" if not found or are_confusable(found, language) else found


def read_monolingual_corpus(files: Sequence[Path] | None, language: str) -> list[str]:
    """Return the non-empty lines of `files`, which must be plain text in `language`."""
    from segscore.documents import Document
    from segscore.documents.formats import detect_format
    from segscore_models.data.labelled_table import MAX_TEXT_CHARACTERS

    sentences: list[str] = []
    for path in files or ():
        stream = Document(path).get_stream()
        # `detect_format` reports all plain text as "csv".
        if detect_format(stream) != "csv" or path.suffix.lower() in (".csv", ".tsv"):
            raise stream.make_error(
                "a monolingual corpus must be plain text: give translation files as --corpus"
            )
        stripped = (line.strip() for line in stream.iter_stripped_lines())
        usable = (line for line in stripped if 0 < len(line) <= MAX_TEXT_CHARACTERS)
        lines = list(islice(usable, MAX_CORPUS_SEGMENTS + 1))
        sentences += lines
        if not lines or len(sentences) > MAX_CORPUS_SEGMENTS:
            raise stream.make_error(
                f"a monolingual corpus must have from 1 to {MAX_CORPUS_SEGMENTS:,} lines "
                f"of at most {MAX_TEXT_CHARACTERS:,} characters"
            )
        if found := _detect_other_language(lines, language):
            raise stream.make_error(f"expected text in {language}, but it seems to be in {found}")
    return sentences


def _fill_missing_languages(table: LabelledSegments, example: Segment) -> LabelledSegments:
    """Return `table` with its missing language codes taken from `example`, a corpus segment."""
    first = table.segments[0]
    source, target = (
        first.source_lang or example.source_lang,
        first.target_lang or example.target_lang,
    )
    for side, code in (("source", source), ("target", target)):
        if not getattr(first, f"{side}_lang") and (
            found := _detect_other_language([getattr(s, side) for s in table.segments], code)
        ):
            raise InputError(
                f"the corpus's {side} is in {code}, but the table's seems to be in "
                f"{found}: give --source-lang and --target-lang"
            )
    named = [
        replace(s, source_lang=s.source_lang or source, target_lang=s.target_lang or target)
        for s in table.segments
    ]
    return replace(table, segments=named)


def load_corpora(
    table: LabelledSegments, paths: CorpusPaths
) -> tuple[LabelledSegments, CorpusTexts]:
    """Return `table` with languages filled in, and the contents of `paths`."""
    if human := read_corpus(paths.human, table.segments[0]):
        table = _fill_missing_languages(table, human[0])
    elif paths.source or paths.target:
        raise InputError("--source-corpus and --target-corpus also need --corpus")
    example = table.segments[0]
    monolingual: dict[Side, list[str]] = {
        "source": read_monolingual_corpus(paths.source, example.source_lang),
        "target": read_monolingual_corpus(paths.target, example.target_lang),
    }
    return table, CorpusTexts(human, read_corpus(paths.machine, example), monolingual)


def open_feature_cache(
    table: LabelledSegments, paths: CorpusPaths, engine: Callable[[], Engine], model: str | None
) -> tuple[LabelledSegments, FeatureCache]:
    from segscore_models.systems.feature_cache import FeatureCache, build_disjoint_corpus

    table, (human, machine, monolingual) = load_corpora(table, paths)
    corpus = (
        build_disjoint_corpus(human, machine, table.segments, engine, monolingual)
        if human
        else None
    )
    return table, FeatureCache(corpus, engine, model)
