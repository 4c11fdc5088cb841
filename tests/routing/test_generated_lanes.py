"""Lane files that are generated, not copied: those with limited context, and those of tables."""

import io
import re
import zipfile

import pytest
from documents.samples import (
    SDL,
    build_unit,
    build_xliff1,
    build_zip,
    edit_content,
    read_segments,
)
from openpyxl import Workbook, load_workbook
from routing.jobs import FORMATS, RoutedFiles, build_target

from segscore import InputError
from segscore.documents import Change, Document
from segscore.planning.routing import check_editable

EXTRAS = "<note>SECRET</note><alt-trans><target>SECRET</target></alt-trans>"


def get_risk(segment):
    return 0.9 if segment.source.startswith("Own") else 0.3


def get_only_file(routed, **options):
    (file,) = routed.merge_lanes(**options).values()
    return file


def list_conflicts(file):
    return [(conflict.id, conflict.reason, conflict.target) for conflict in file.report.conflicts]


def test_no_text_beyond_the_context_is_in_a_lane_file():
    sources = ["SECRET 1", "Before", 'Own <ph id="SECRET">SECRET</ph>', "After", "SECRET 2", "Own"]
    units = "".join(
        build_unit(source, source, f'id="SECRET{n}" resname="SECRET"', EXTRAS)
        for n, source in enumerate(sources[:5])
    )
    header = "<header><skl><internal-file>SECRET</internal-file></skl></header><!--SECRET--><body>"
    xliff = build_xliff1(units, SDL).replace("<body>", header).replace('"a"', '"SECRET"')
    own, secret = (build_xliff1(build_unit(text, text)) for text in ("Own too", "SECRET 3"))
    contents = {
        "a.sdlxliff": xliff.encode(),
        "b.mqxlz": build_zip({"1.xlf": secret, "2.xlf": own, "3.xlf": secret, "s.xml": "SECRET"}),
        "c.po": b'# SECRET\nmsgctxt "SECRET"\nmsgid "Own PO"\nmsgstr "x"\n\n#~ msgid "SECRET"\n'
        b'#~ msgstr ""\n',
        "d.csv": b"id,source,target,note\nSECRET,Own row,x,SECRET\n2,Next,x,\n3,SECRET 4,x,\n",
    }
    routed = RoutedFiles(contents, get_risk, context=1)
    lanes = {name: lane for name, lane in routed.files.items() if name.startswith("senior")}
    assert {name: [s.source for s in read_segments(lane)] for name, lane in lanes.items()} == {
        "senior/a.senior.sdlxliff.xlf": ["Before", "Own ", "After"],
        "senior/b.senior.mqxlz.xlf": ["Own too"],
        "senior/c.senior.po.xlf": ["Own PO"],
        "senior/d.senior.csv": ["Own row", "Next"],
    }
    assert not any(b"SECRET" in lane for lane in lanes.values())
    assert {name: file.content for name, file in routed.merge_lanes().items()} == contents


@pytest.mark.parametrize("file_format", FORMATS)
def test_edits_to_an_extract_reach_the_original(file_format):
    content = FORMATS[file_format].replace(b'm:locked="true"', b'm:locked="false"')
    routed = RoutedFiles({"a": content}, context=0, separate_repetitions=True)
    ((name, lane),) = routed.files.items()

    def build_change(segment):
        return Change(*build_target(segment, "Neu & gut\n"), "translated")

    sent = read_segments(lane)
    routed.files[name] = edit_content(lane, {s.id: build_change(s) for s in sent})
    originals = [routed.segments["a"][int(segment.id) - 1] for segment in sent]
    file = get_only_file(routed)
    assert file.content == edit_content(content, {s.id: build_change(s) for s in originals})
    assert (file.report.edited, file.report.conflicts) == (len(sent), ())


@pytest.fixture
def extract():
    content = build_xliff1(build_unit("Shut it. Wait.", "Zu. Halt.")).encode()
    return RoutedFiles({"a.xlf": content}, context=0)


def test_a_tool_may_segment_an_extract(extract):
    marked = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'.format
    sides = f"<seg-source>{marked('Shut it.', 'Wait.')}</seg-source>"
    sides += f"<target>{marked('Schließen.', 'Halt.')}</target>"
    extract.replace_text("edit/a.edit.xlf", "<target>Zu. Halt.</target>", sides)
    assert read_segments(get_only_file(extract).content)[0].target == "Schließen. Halt."


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("Halt.</target><note>Unclear.</note>", ("1", "comment", "Unclear.")),
        ('<x id="5"/>Stopp.</target>', ("1", "unwritable", "Zu. Stopp.")),
    ],
)
def test_what_an_extract_cannot_transfer_is_a_conflict(extract, new, expected):
    extract.replace_text("edit/a.edit.xlf", "Halt.</target>", new)
    file = get_only_file(extract)
    assert (file.content, list_conflicts(file)) == (extract.originals[0].content, [expected])


@pytest.mark.parametrize(
    ("name", "template", "written"),
    [
        ("a.csv", '\ufeffnote;en;de\r\n"a;\r\nb"; Own;{}\r\n\r\n;Two;"Zwei"', '"N;""eu"""'),
        ("a.csv", "source,target,note\nOne,Eins,\nOwn{}\n", ',"N;""eu"""'),
        ("a.tsv", 'source\ttarget\tnote\n"One" inch\tZoll\t\nOwn\t{}\tx\n', 'N;"eu"'),
        (
            "a.jsonl",
            '{{"source":"A","target":"B"}}\n\n{{"source": "Own", "target": "{}"}}',
            'N;\\"eu\\"',
        ),
    ],
)
def test_only_the_edited_cell_of_a_table_changes(name, template, written):
    routed = RoutedFiles({name: template.format("").encode()}, get_risk)
    lane = next(lane for lane in routed.files if lane.startswith("senior"))
    escaped = b'N;\\"eu\\"' if name.endswith("jsonl") else b'N;""eu""'
    pattern = rb'("Own"[^"]+(?:"target": )?")'
    routed.files[lane] = re.sub(pattern, lambda m: m[0] + escaped, routed.files[lane], count=1)
    assert get_only_file(routed).content.decode() == template.format(written)


def test_a_lane_table_keeps_formulas_as_text_and_reports_comments():
    routed = RoutedFiles({"a.csv": b"source,target,note\n=1+1,=2,hint\nOne \x07,Eins \x07,\n"})
    name = "edit/a.edit.csv"
    routed.replace_text(name, '"\'=1+1","\'=2","","hint"', '"\'=1+1","\'=3","ask","hint"')
    routed.replace_text(name, "Eins", "Ein")
    file = get_only_file(routed)
    assert file.content == b"source,target,note\n=1+1,=3,hint\nOne \x07,Ein \x07,\n"
    assert list_conflicts(file) == [("1", "comment", "ask")]


def save_workbook(workbook):
    workbook.save(out := io.BytesIO())
    return out.getvalue()


def test_a_workbook_keeps_its_other_cells_and_members():
    workbook = Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet("Text")
    for row in (["source", "target", "count"], ["Own", None, 7], ["Two", "Zwei", "=C2*2"]):
        sheet.append(row)
    routed = RoutedFiles({"a.xlsx": (content := save_workbook(workbook))}, get_risk)
    lane = load_workbook(io.BytesIO(routed.files["senior/a.senior.xlsx"]))
    assert [cell.protection.locked for cell in lane.active["C"][1:]] == [False, True]
    lane.active["C2"] = " Eigen"
    routed.files["senior/a.senior.xlsx"] = save_workbook(lane)

    merged = get_only_file(routed).content

    rows = list(load_workbook(io.BytesIO(merged))["Text"].values)
    assert rows[1:] == [("Own", " Eigen", 7), ("Two", "Zwei", "=C2*2")]
    old, new = (zipfile.ZipFile(io.BytesIO(archive)) for archive in (content, merged))
    changed = [name for name in old.namelist() if old.read(name) != new.read(name)]
    assert changed == ["xl/worksheets/sheet2.xml"]


def test_a_target_formula_is_refused_before_scoring():
    workbook = Workbook()
    for row in (["source", "target"], ["One", "=A2"]):
        workbook.active.append(row)
    archive = zipfile.ZipFile(io.BytesIO(save_workbook(workbook)))
    members = {name: archive.read(name) for name in archive.namelist()}
    content = build_zip({n: re.sub(rb"<v ?/>|<v></v>", b"<v>1</v>", m) for n, m in members.items()})
    with pytest.raises(InputError, match="row 2: the target is a formula"):
        check_editable(Document(content, "a.xlsx"))
