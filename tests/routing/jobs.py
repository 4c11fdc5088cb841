"""Routed test documents with given risks, and simulated tools that reserialize them."""

import io
import re
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

from documents.samples import (
    GS4TR,
    MEMOQ,
    MQ,
    PO,
    SDL,
    SEGMENTED,
    WRITABLE,
    build_tmx,
    build_tu,
    build_unit,
    build_xliff1,
    build_zip,
    make_document,
    read_members,
    read_segments,
)
from lxml import etree
from translate.storage import pypo

from segscore.documents import Document
from segscore.planning.routing import (
    MergeOptions,
    RouteOptions,
    build_job,
    build_multi_file_job,
    lane_files,
    merge,
    merge_documents,
)
from segscore.results import Result

RISKS = {"senior": 0.9, "edit": 0.3, "publish": 0.01}
# The test documents repeat their units in order to fill every lane.
OPTIONS = RouteOptions(publish_risk=0.05, separate_repetitions=True)


def triple_units(content):
    """Repeat each unit of `content` three times, so that every lane can have one."""

    def repeat_unit(found):
        id_pattern = re.compile(r'\A(<[\w-]+ id=")|( mid="|<sdl:seg id=")')
        return "".join(id_pattern.sub(rf"\g<0>{n}", found[0]) for n in ("", "7", "8"))

    return re.sub(r"(?s)<(trans-unit|unit|tu)\b.*?</\1>", repeat_unit, content)


PLAIN = build_xliff1(
    "\n".join(build_unit(f"Step {n}.", f"Schritt {n}.", f'id="{n}"') for n in range(1, 9))
)
PARAGRAPH = build_xliff1(
    '<trans-unit id="p"><source>Shut it. Wait.</source><seg-source><mrk mtype="seg" mid="1">'
    'Shut it.</mrk> <mrk mtype="seg" mid="2">Wait.</mrk></seg-source><target><mrk mtype="seg" '
    'mid="1">Zu.</mrk> <mrk mtype="seg" mid="2">Halt.</mrk></target><sdl:seg-defs>'
    '<sdl:seg id="1" conf="Draft" percent="80"/><sdl:seg id="2" conf="Draft"/></sdl:seg-defs>'
    "</trans-unit>",
    SDL,
)
FORMATS = {name: triple_units(content).encode() for name, content in WRITABLE.items()} | {
    "po": (PO + '\nmsgctxt "a"\nmsgid "Go"\nmsgstr "Idź"\n\nmsgid "Go"\nmsgstr ""\n').encode(),
    "trados-paragraph": triple_units(PARAGRAPH).encode(),
    "trados-without-definitions": build_xliff1(SEGMENTED.format(""), SDL).encode(),
    "memoq-one-lock": build_xliff1(SEGMENTED.format(""), MQ).encode(),
    "wordfast-one-lock": build_xliff1(SEGMENTED.format(""), GS4TR).encode(),
    "tmx-two-translations": build_tmx(
        build_tu("en", "a", "de", "b", "de", "c"), build_tu("en", "d")
    ).encode(),
    "utf-16-crlf": PLAIN.replace("UTF-8", "UTF-16").replace("\n", "\r\n").encode("utf-16"),
    "package": build_zip(
        {"a.mqxliff": triple_units(MEMOQ), "b.mqxliff": MEMOQ, "skeleton.xml": "<a/>"}
    ),
}


def make_result(segment, risk):
    names = (segment.file, segment.id, segment.source, segment.target, "en", "de")
    skipped = "do_not_translate" if segment.do_not_translate else None
    return Result(*names, 50, risk=risk, seconds=60, locked=segment.locked, skipped=skipped)


class RoutedJob:
    def __init__(self, content, lanes):
        """Assign the segments of `content` to `lanes`, cyclically."""
        self.original = make_document(content)
        self.segments = read_segments(content)
        results = [
            make_result(s, RISKS[lanes[i % len(lanes)]]) for i, s in enumerate(self.segments)
        ]
        self.job = build_job(self.original, results, OPTIONS)
        self.files = {file.lane: file.content for file in lane_files(self.original, self.job)}

    def replace_text(self, lane, old, new):
        assert old.encode() in self.files[lane]
        self.files[lane] = self.files[lane].replace(old.encode(), new.encode())

    def merge_lanes(self, **options):
        lanes = [make_document(content, name) for name, content in self.files.items()]
        out = io.BytesIO()
        report = merge(self.original, self.job, lanes, out, MergeOptions(**options))
        return out.getvalue(), report


class RoutedFiles:
    def __init__(self, contents, get_risk=lambda segment: RISKS["edit"], **options):
        """Route `contents`, keyed by file name, as one job."""
        self.originals = [make_document(content, name) for name, content in contents.items()]
        self.segments = {d.name: list(d.segments()) for d in self.originals}
        results = [[make_result(s, get_risk(s)) for s in file] for file in self.segments.values()]
        self.job = build_multi_file_job(self.originals, results, RouteOptions(**options))
        self.files = {file.name: file.content for file in lane_files(self.originals, self.job)}

    def replace_text(self, name, old, new, count=-1):
        assert old.encode() in self.files[name]
        self.files[name] = self.files[name].replace(old.encode(), new.encode(), count)

    def merge_lanes(self, **options):
        lanes = [Document(content, name) for name, content in self.files.items()]
        merged = merge_documents(self.originals, self.job, lanes, MergeOptions(**options))
        return {file.report.file: file for file in merged}


def _apply_to_members(save):
    def save_members(content):
        if not zipfile.is_zipfile(io.BytesIO(content)):
            return save(content)
        return build_zip(
            {n: save(c) if n.endswith(("xliff", "xlf")) else c for n, c in read_members(content)}
        )

    return save_members


@_apply_to_members
def save_without_marker(content):
    """Change the prefixes, quotes and encoding, and drop the job marker. PO is rewrapped."""
    if b"msgid" in content:
        return bytes(pypo.pofile.parsestring(re.sub(b"# segscore copy.*\n", b"", content)))
    text = ElementTree.tostring(ElementTree.fromstring(content), "unicode")
    return text.replace("\r", "&#13;").encode("utf-16")


@_apply_to_members
def save_with_marker(content):
    if b"msgid" in content:
        return content.replace(b"\n", b"\r\n")
    return etree.tostring(etree.fromstring(content).getroottree(), encoding="ascii")


def build_target(segment, word):
    """Return a target that repeats `word` around each source code of `segment`."""
    codes = [replace(code, offset=len(word) * n) for n, code in enumerate(segment.source_codes, 1)]
    return word * (len(codes) + 1), tuple(codes)
