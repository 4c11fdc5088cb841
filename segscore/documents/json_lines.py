"""JSON Lines, or the same objects in one JSON array."""

from collections.abc import Iterator
from dataclasses import replace

from segscore.documents.columns import find_preferred_target, parse_source_only_header
from segscore.documents.document_stream import DocumentStream
from segscore.documents.json_document import parse_json
from segscore.errors import InputError
from segscore.segments import Segment, as_segment


def iter_json_records(stream: DocumentStream) -> Iterator[tuple[int | None, object]]:
    lines = stream.iter_lines()
    started = False
    for number, line in enumerate(lines, 1):
        if not started and line.lstrip().startswith("["):
            array = parse_json(stream, line + "".join(lines), number)
            assert isinstance(array, list)
            yield from ((None, record) for record in array)
        elif line.strip():
            started = True
            # Concatenated files may have a byte-order mark at the start of each.
            yield number, parse_json(stream, line.removeprefix("\ufeff"), number)


def read_json(stream: DocumentStream) -> Iterator[Segment]:
    for number, (line, record) in enumerate(iter_json_records(stream), 1):
        raw_fields = record if isinstance(record, dict) else {}
        fields = {key.strip().lower(): value for key, value in raw_fields.items()}
        if (
            stream.target_names
            and (index := find_preferred_target(stream, list(fields))) is not None
        ):
            fields["target"] = list(fields.values())[index]
        if (
            stream.target_optional
            and "target" not in fields
            and parse_source_only_header(list(fields))
        ):
            fields["target"] = ""
        try:
            segment = as_segment(fields)
        except InputError as error:
            raise stream.make_error(
                str(error) if line else f"item {number}: {error}", line
            ) from None
        yield replace(
            segment,
            file=stream.name,
            line=line or 0,
            source_lang=segment.source_lang or stream.source_lang,
            target_lang=segment.target_lang or stream.target_lang,
        )
