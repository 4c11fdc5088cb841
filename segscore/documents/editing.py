"""Setting targets, states and locks."""

import itertools
from collections.abc import Iterator, Mapping
from typing import IO

from segscore.documents.change import Change, ChangeError
from segscore.documents.document import Document
from segscore.documents.document_stream import DocumentStream
from segscore.documents.edit_cache import CachedUnit, EditCache
from segscore.documents.formats import detect_format, make_read_only_error
from segscore.documents.job_marker import format_job_marker
from segscore.documents.xml.dialects import detect_dialect
from segscore.documents.xml.markup import Markup
from segscore.documents.xml.streaming import iter_fragments
from segscore.errors import InputError

_NO_CHANGE = Change()


def edit(
    document: Document,
    changes: Mapping[str, Change],
    out: IO[bytes],
    *,
    job_marker: str = "",
    cache: EditCache | None = None,
) -> None:
    """Write `document` to `out` with `changes`, keyed by segment id, and no other change.

    `job_marker` is a short label that is written in a comment, where `read_job_markers`
    finds it. After an `InputError` the output is unusable, so write through `atomic_write`.
    `cache` makes repeated calls for one `document` faster, and does not affect the output.
    """
    unused = set(changes)

    def iter_changes() -> Iterator[tuple[str, Change]]:
        for segment in cache.segments if cache else document.segments():
            unused.discard(segment.id)
            change = changes.get(segment.id)
            yield segment.id, change.drop_unchanged(segment) if change else _NO_CHANGE

    pending = iter_changes()
    document.rewrite(
        out, lambda stream, stream_out: _edit_stream(stream, pending, stream_out, job_marker, cache)
    )
    if unused:
        raise InputError(f"{document.name}: there is no segment {min(unused)}")


def _edit_stream(
    stream: DocumentStream,
    pending: Iterator[tuple[str, Change]],
    out: IO[bytes],
    job_marker: str,
    cache: EditCache | None,
) -> None:
    current: dict[str, Change] = {}
    unit_indices = itertools.count()

    def take_changes(count: int) -> list[Change]:
        current.clear()
        current.update(pair for _, pair in zip(range(count), pending, strict=False))
        if len(current) < count:
            raise stream.make_error("the file changed while it was being read")
        return list(current.values())

    def render_unit(markup: Markup) -> str:
        unit = cache.get_unit(stream.member, next(unit_indices)) if cache else CachedUnit()
        rows = None
        if unit.segment_count is None:
            rows = dialect.read_rows(markup.element)
            unit.segment_count = len(rows)
        changes = take_changes(unit.segment_count)
        if all(change == _NO_CHANGE for change in changes):
            return markup.text
        if not unit.is_reusable(changes):
            dialect.apply_changes(markup, rows or dialect.read_rows(markup.element), changes)
            unit.changes, unit.text = changes, markup.render()
        return unit.text

    try:
        match detect_format(stream):
            case "xml":
                dialect = detect_dialect(stream)
                trailer = [f"<!-- {format_job_marker(job_marker)} -->\n"] if job_marker else []
                fragments = iter_fragments(stream, [dialect.unit_name])
                texts = (f if isinstance(f, str) else render_unit(f) for f in fragments)
                stream.write(itertools.chain(texts, trailer), out)
            case "po":
                from segscore.documents.po import PoCatalogue

                catalogue = PoCatalogue(stream)
                for entry in catalogue.entries:
                    catalogue.apply_change(entry, take_changes(1)[0])
                if job_marker:
                    catalogue.blocks[0].insert(
                        0, f"# {format_job_marker(job_marker)}{catalogue.newline}"
                    )
                catalogue.write(out)
            case _:
                raise make_read_only_error(stream)
    except ChangeError as error:
        edited = [name for name, change in current.items() if change.target is not None]
        raise stream.make_error(f"segment {' or '.join(edited)}: {error}") from None
