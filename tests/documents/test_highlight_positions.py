"""Highlights must cover exactly their characters, checked by an independent XML parse."""

import re
from collections import defaultdict

import pytest
from documents.samples import (
    MQ,
    SDL,
    annotate_content,
    build_unit,
    build_xliff1,
    build_xliff2,
    make_highlight,
    make_result,
    read_segments,
    strip_annotations,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

# Pairs of XML and the text that it represents.
LEAVES = [
    *((text, text) for text in ("word", " ", "😀", "👩‍🔧", "e\u0301", "翻訳", "שלום")),
    ("&amp;", "&"),
    ("&#x1F600;", "😀"),
    ("&two;", "ab"),
    ("\r\n", "\n"),
    ("<![CDATA[<b>&amp;\r\n]]]>", "<b>&amp;\n]"),
    ("<![CDATA[]]>", ""),
    ("<!-- <g> -->", ""),
    ('<ph id="a>b"/>', ""),
]


def make_inline_strategy(tag_name, dialect_leaves):
    def join_parts(parts):
        return "".join(xml for xml, _ in parts), "".join(text for _, text in parts)

    def wrap_children(children):
        runs = st.lists(children, max_size=4).map(join_parts)
        return runs.map(lambda run: (f'<{tag_name} id="1">{run[0]}</{tag_name}>', run[1]))

    nested = st.recursive(st.sampled_from(LEAVES + dialect_leaves), wrap_children, max_leaves=6)
    return (
        st.lists(nested, min_size=1, max_size=6).map(join_parts).filter(lambda run: run[1].strip())
    )


def build_xliff2_file(source, target):
    sides = f"<source>{source}</source><target>{target}</target>"
    return build_xliff2(f'<unit id="1"><segment>{sides}</segment></unit>')


NATIVE = [('<bpt id="2">&lt;i&gt;<sub>hidden</sub></bpt>', "")]
DIALECTS = {
    "xliff1": (make_inline_strategy("g", NATIVE), lambda *sides: build_xliff1(build_unit(*sides))),
    "trados": (
        make_inline_strategy("g", NATIVE),
        lambda *sides: build_xliff1(build_unit(*sides), SDL),
    ),
    "memoq": (
        make_inline_strategy("g", NATIVE),
        lambda *sides: build_xliff1(build_unit(*sides), MQ),
    ),
    "xliff2": (make_inline_strategy("pc", [('<cp hex="0001"/>', "\x01")]), build_xliff2_file),
}


def find_covered_offsets(root, side):
    """Map each highlight's number to the offsets in `side` that its markers enclose."""
    numbers = {}
    for element in root.iter("{*}locQualityIssues", "{*}cmt-def", "{*}comment"):
        (name,) = (value for key, value in element.items() if key.endswith("id"))
        numbers[name] = re.findall(r"#(\d)#", etree.tostring(element, with_tail=False).decode())
    found, active, offset = defaultdict(set), set(), 0
    walk = etree.iterwalk(root.find(f".//{{*}}{side}"), ("start", "end"))
    for event, element in walk:
        name = etree.QName(element).localname
        marks = {re.split("[#=]", value)[-1] for value in element.values()} & numbers.keys()
        if event == "start" or element.get("mtype") != "x-mq-range":
            active ^= marks
        text = (element.text if event == "start" else element.tail) or ""
        if event == "start" and name in ("bpt", "cp"):
            walk.skip_subtree()
            text = "?" * (name == "cp")
        for number in (number for mark in active for number in numbers[mark]):
            found[int(number)] |= set(range(offset, offset + len(text)))
        offset += len(text)
    return dict(found)


@pytest.mark.parametrize("dialect", DIALECTS)
@settings(derandomize=True, deadline=None, max_examples=80, database=None)
@given(data=st.data())
def test_each_highlight_covers_exactly_its_characters(dialect, data):
    strategy, build = DIALECTS[dialect]
    sides = {"source": data.draw(strategy), "target": data.draw(strategy)}
    content = build(sides["source"][0], sides["target"][0])
    content = content.replace("<xliff", '<!DOCTYPE xliff [<!ENTITY two "ab">]><xliff').encode()
    highlights = []
    for number, side in enumerate(["target", "source", "target", "target"]):
        text = sides[side][1]
        boundaries = [
            offset for offset in range(len(text) + 1) if text[offset - 1 : offset + 1] != "ab"
        ]
        ends = data.draw(st.lists(st.sampled_from(boundaries), min_size=2, max_size=2, unique=True))
        highlights.append(make_highlight(side, *sorted(ends), f"#{number}#"))

    annotated_content = annotate_content(
        content, lambda segment: make_result(segment, highlights=highlights)
    )

    (segment,) = read_segments(annotated_content)
    assert (segment.source, segment.target) == (sides["source"][1], sides["target"][1])
    assert strip_annotations(annotated_content) == content
    root = etree.fromstring(annotated_content, etree.XMLParser(remove_comments=True))
    for side in ("source", "target") if dialect.startswith("xliff") else ("target",):
        found = find_covered_offsets(root, side)
        if dialect == "trados":
            # The source's highlight is reported in the comment on the whole target.
            assert found.pop(1) == set(range(len(segment.target)))
        assert found == {
            number: set(range(h.start, h.end))
            for number, h in enumerate(highlights)
            if h.side == side
        }
