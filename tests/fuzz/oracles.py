"""Invariants for arbitrary input. The first byte selects the check for the other bytes."""

import io
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from documents.samples import (
    WRITABLE,
    annotate_content,
    build_zip,
    edit_content,
    read_segments,
    strip_annotations,
)
from openpyxl import Workbook
from routing.jobs import RoutedJob

from segscore.checks.glossary import read_glossary
from segscore.documents import Change
from segscore.errors import InputError

SHEET = "xl/worksheets/sheet1.xml"
TBX = (
    '<martif xml:lang="en"><text><body><termEntry><langSet xml:lang="en"><tig><term>valve</term>'
    '</tig></langSet><langSet xml:lang="de"><tig><term>Klappe</term><termNote '
    'type="administrativeStatus">deprecatedTerm</termNote></tig></langSet></termEntry></body>'
    "</text></martif>"
)
TABLES = [
    'Job 7\n\nid,Source (en),Target (de)\n1,"Shut, it",Zu\n2,Wait,\n',
    "en;de;fr;status\nvalve;Ventil;vanne;forbidden\n",
    "valve\tVentil\tcomment\n",
    "Source\tEnglish\nTarget\tGerman\n\nsource\ttarget\tforbidden\nShut\tZu\tyes\n",
]
JSON = ['{"source": "a", "target": "b", "id": 1}\n', '[{"Source": "a", "target": null}]']


@cache
def build_workbook_members():
    workbook, out = Workbook(), io.BytesIO()
    for row in (("id", "source", "target", "sum"), (1, "Shut it.", "Zu.", "=1+1")):
        workbook.active.append(row)
    workbook.save(out)
    with zipfile.ZipFile(out) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def list_texts(segments):
    return [(s.id, s.source, s.target, s.target_codes) for s in segments]


def check_writing(content, segments):
    with suppress(InputError):
        annotated_content = annotate_content(content)
        assert list_texts(read_own_output(annotated_content)) == list_texts(segments)
        assert list_texts(read_own_output(strip_annotations(annotated_content))) == list_texts(
            segments
        )
    with suppress(InputError):
        changes = {s.id: Change(f"{s.source}<&", s.source_codes, "translated") for s in segments}
        actual = [(s.source, s.target) for s in read_own_output(edit_content(content, changes))]
        assert actual == [(s.source, f"{s.source}<&") for s in segments]
    with suppress(InputError):
        locked = read_own_output(
            edit_content(content, {s.id: Change(locked=True) for s in segments})
        )
        assert list_texts(locked) == list_texts(segments)
        assert all(s.locked or s.do_not_translate for s in locked)


def check_routing(content, segments):
    """Edit each lane's own segments, and assert that merging keeps every edit."""
    try:
        job = RoutedJob(content, ["senior", "edit"])
        expected = {s.id: s.target for s in segments}
        for lane, file in job.files.items():
            pairs = zip(segments, job.job.segments, strict=True)
            changes = {
                s.id: Change(s.source + lane, s.source_codes) for s, r in pairs if r.lane == lane
            }
            job.files[lane] = edit_content(file, changes)
            expected |= {name: change.target for name, change in changes.items()}
    except InputError:
        return
    merged, report = job.merge_lanes()
    assert {s.id: s.target for s in read_own_output(merged)} == expected
    assert not report.conflicts


def read_own_output(content):
    """Read `content`, which segscore wrote, so an `InputError` is a failure."""
    try:
        return read_segments(content)
    except InputError as error:
        raise AssertionError("the reader rejects a file that segscore wrote") from error


def check_document(content, name="sample", **languages):
    try:
        segments = read_segments(content, name, **languages)
    except InputError as error:
        assert str(error).startswith(name)
        return
    assert len({segment.id for segment in segments}) == len(segments)
    for segment in segments:
        (segment.id + segment.source + segment.target).encode()
        assert all(0 <= code.offset <= len(segment.target) for code in segment.target_codes)
    if name == "sample" and not languages:
        check_writing(content, segments)
        check_routing(content, segments)


def check_glossary(content):
    with TemporaryDirectory() as directory, suppress(InputError):
        path = Path(directory, "glossary")
        path.write_bytes(content)
        read_glossary(path)


CHECKS = {
    "document": check_document,
    "glossary": check_glossary,
    "table": lambda content: check_document(content, "sample.csv"),
    "chosen": lambda content: check_document(content, source_lang="en", target_lang="de"),
    "package": lambda content: check_document(build_zip({"de/a.xlf": content, "b": b"b"})),
    "sheet": lambda content: check_document(
        build_zip(build_workbook_members() | {SHEET: content}), "sample.xlsx"
    ),
}


def check_input(data):
    if data:
        list(CHECKS.values())[data[0] % len(CHECKS)](data[1:])


def encode_input(check_name, content):
    return bytes([list(CHECKS).index(check_name)]) + (
        content if isinstance(content, bytes) else content.encode()
    )


def iter_seeds():
    for content in (*WRITABLE.values(), *TABLES, *JSON):
        yield from (encode_input(check_name, content) for check_name in ("document", "chosen"))
    yield from (
        encode_input(check_name, table) for table in TABLES for check_name in ("table", "glossary")
    )
    yield encode_input("glossary", TBX)
    yield encode_input("package", WRITABLE["trados"])
    yield encode_input("sheet", build_workbook_members()[SHEET])
    yield encode_input("document", WRITABLE["tmx"].encode("utf-16"))
    yield encode_input("document", build_zip({"a.xlf": WRITABLE["xliff2"]}))
    yield encode_input("document", build_zip(build_workbook_members()))
