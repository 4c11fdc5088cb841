"""Small files in each dialect, and helpers that need no model."""

import io
import re
import zipfile

from openpyxl import Workbook

from segscore.documents import Document, edit
from segscore.results import Highlight, Result
from segscore_exporters.annotate import annotate, remove_annotations

SDL = 'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"'
MQ = 'xmlns:mq="MQXliff"'
PHRASE_NS = 'xmlns:m="http://www.memsource.com/mxlf/2.0" m:level="2"'
GS4TR = 'xmlns:gs4tr="http://www.gs4tr.org/schema/xliff-ext"'


def build_xliff1(units, root="", info=""):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" {root}>{info}\n'
        '<file original="a" datatype="plaintext" source-language="en-GB" target-language="de">\n'
        f"<body>\n{units}\n</body></file></xliff>\n"
    )


def build_xliff2(units):
    return (
        '<xliff version="2.1" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" '
        f'trgLang="de">\n<file id="f">\n{units}\n</file></xliff>'
    )


def build_unit(source, target, attributes='id="1"', rest=""):
    sides = f"<source>{source}</source><target>{target}</target>"
    return f"<trans-unit {attributes}>{sides}{rest}</trans-unit>"


def build_tu(*variants, attributes=""):
    pairs = zip(variants[::2], variants[1::2], strict=True)
    variants_xml = "".join(
        f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in pairs
    )
    return f"<tu{attributes}>{variants_xml}</tu>"


def build_tmx(*units, srclang="en", doctype='<!DOCTYPE tmx SYSTEM "tmx14.dtd">'):
    body = "\n".join(units)
    return (
        f'{doctype}\n<tmx version="1.4"><header srclang="{srclang}"/><body>\n{body}\n</body></tmx>'
    )


def build_zip(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


SEGMENTED = """<trans-unit id="u">
  <source><g id="1">Shut the <g id="2">red</g> valve. Wait.<x id="3"/></g></source>
  <seg-source><g id="1"><mrk mtype="seg" mid="1">Shut the <g id="2">red</g> valve.</mrk> \
<mrk mtype="seg" mid="2">Wait.<x id="3"/></mrk></g></seg-source>
  {}
</trans-unit>"""
_TARGETS = """<target><g id="1"><mrk mtype="seg" mid="1">Das <g id="2">rote</g> Ventil öffnen.\
</mrk> \
<mrk mtype="seg" mid="2"/></g></target>"""
_DEFINITIONS = """<sdl:seg-defs><sdl:seg id="1" conf="Draft" origin="nmt" percent="85"/>\
<sdl:seg id="2" locked="true"/></sdl:seg-defs>"""

TRADOS = build_xliff1(
    '<trans-unit id="s" translate="no"><source><x id="0"/></source></trans-unit>'
    + SEGMENTED.format(_TARGETS + _DEFINITIONS),
    SDL,
)
MEMOQ = build_xliff1(
    build_unit(
        'Shut <bpt id="1">&lt;b&gt;</bpt>it<ept id="1">&lt;/b&gt;</ept>.',
        '<mrk mtype="x-mq-tc" mq:tctype="del">Öffnen </mrk>Bitte <bpt id="1">&lt;b&gt;</bpt>zu'
        '<ept id="1">&lt;/b&gt;</ept>.',
        'id="1" mq:status="ManuallyConfirmed" mq:percent="99"',
        '<mq:commitinfos xmlns="MQXliff"><commitinfo editingtime="1500"/>'
        '<commitinfo editingtime="500"/></mq:commitinfos><mq:comments />',
    ),
    MQ,
)
PHRASE = build_xliff1(
    build_unit(
        "{1}Shut {b&gt;it&lt;b}.",
        "{1}Bitte {b&gt;zu&lt;b}.",
        'id="j:0" m:confirmed="0" m:locked="true" m:score="0.7" m:trans-origin="mt"',
        "<m:editing-stats><m:editing-time>4250</m:editing-time></m:editing-stats>",
    ),
    PHRASE_NS,
)
WORDFAST = build_xliff1(
    '<trans-unit id="1"><source>Shut it.</source><target state-qualifier="fuzzy-match" '
    'gs4tr:score="78">Bitte zu.</target></trans-unit>',
    GS4TR,
)
XLIFF2 = build_xliff2(
    '<unit id="u"><notes><note>Keep it short.</note></notes>'
    '<segment id="a" state="reviewed"><source>Shut <pc id="1">it</pc>.</source>'
    '<target>Bitte <pc id="1">zu</pc><cp hex="0007"/>.</target></segment>'
    "<ignorable><source> </source></ignorable>"
    '<segment><source>Wait<ph id="2"/>.</source></segment></unit>'
)
TMX = build_tmx(
    build_tu(
        "en",
        'Shut <bpt i="1" x="7">[</bpt>it<ept i="1">]</ept>.',
        "de",
        'Bitte <bpt i="4" x="7">[</bpt>zu<ept i="4">]</ept>.',
    ),
    build_tu("en", "Wait."),
)
PO = r"""msgid ""
msgstr ""
"Language: pl\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n<5 ? 1 : 2);\n"

# Keep it short.
#: valve.c:3
#, fuzzy, c-format
msgid "Shut \"%s\"."
msgstr "Otwórz "
"„%s”."

msgid "A valve"
msgid_plural "Valves"
msgstr[0] "Zawór"
msgstr[1] "Zawory"
msgstr[2] "Zaworów"

#~ msgid "Old"
#~ msgstr "Stary"
"""
WRITABLE = {
    "xliff1": build_xliff1(SEGMENTED.format(_TARGETS)),
    "xliff1-untranslated": build_xliff1(SEGMENTED.format("")),
    "trados": TRADOS,
    "memoq": MEMOQ,
    "phrase": PHRASE,
    "wordfast": WORDFAST,
    "xliff2": XLIFF2,
    "tmx": TMX,
    "po": PO,
}


def make_document(content, name="sample", **languages):
    return Document(content.encode() if isinstance(content, str) else content, name, **languages)


def read_segments(content, name="sample", **languages):
    return list(make_document(content, name, **languages).segments())


def read_text_pairs(content, name="sample", **languages):
    return [
        (segment.source, segment.target) for segment in read_segments(content, name, **languages)
    ]


def make_result(segment, score=30.0, highlights=None):
    """Return a result for `segment`: by default a low score, with every other word marked."""
    names = (segment.file, segment.id, segment.source, segment.target)
    languages = (segment.source_lang, segment.target_lang)
    if not segment.target.strip() or segment.do_not_translate:
        return Result(*names, *languages, skipped="no_target")
    if highlights is None:
        highlights = [
            make_highlight(side, *word.span())
            for side in ("source", "target")
            for word in list(re.finditer(r"\S+", getattr(segment, side)))[:6:2]
        ]
    return Result(*names, *languages, score, "deficient", 0.6, highlights=tuple(highlights))


def make_highlight(side, start, end, message="Check <this> & that."):
    return Highlight(side, start, end, "major", "mistranslation", 0.9, message)


def annotate_content(content, get_result=make_result, **options):
    original, out = make_document(content), io.BytesIO()
    annotate(original, map(get_result, original.segments()), out, **options)
    return out.getvalue()


def strip_annotations(content):
    out = io.BytesIO()
    remove_annotations(make_document(content), out)
    return out.getvalue()


def edit_content(content, changes):
    out = io.BytesIO()
    edit(make_document(content), changes, out)
    return out.getvalue()


def read_members(content):
    """Return what a round trip must preserve: `content`, or each member if it is a package."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return [(name, archive.read(name)) for name in archive.namelist()]


def build_workbook(*rows):
    workbook, out = Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    workbook.save(out)
    return out.getvalue()
