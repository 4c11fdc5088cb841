"""Generated documents in every writable format, and simulated tools that rewrite lane files."""

import copy
import csv
import io
import json
import re

from documents.samples import (
    GS4TR,
    MQ,
    PHRASE_NS,
    SDL,
    build_tmx,
    build_tu,
    build_unit,
    build_xliff1,
    build_xliff2,
    build_zip,
)
from lxml import etree
from openpyxl import Workbook, load_workbook
from routing.jobs import _apply_to_members

# Units as (source, target) segments. [a]…[/a] is a pair of codes, and [a/] an empty code.
UNITS = [
    [("Turn the [1]left[/1] knob[2/] slowly.", "Den [1]linken[/1] Knopf[2/] langsam drehen.")],
    [("Light level", "Helles Licht")],
    [("Fold the arm.", "Arm einklappen."), ("Lock the hinge.", "Das Gelenk sperren.")],
    [("Hold [1]both[/1] [2]ends[/2] firmly.", "[2]Enden[/2] fest halten, und zwar beide.")],
    [("Light level", "Leichte Stufe")],
    [("Dry the blade.", "Die  Klinge trocknen."), ("Oil the [1]chain[/1].", "Kette [1]ölen[/1].")],
    [("Light level", "Helles Licht")],
    [("Check the cable.", "Das Kabel prüfen. ")],
    [("Store it upright.", "")],
]
_CODE_TEMPLATES = {
    "xliff1": ('<g id="{0}">', "</g>", '<x id="{0}"/>'),
    "memoq": ('<bpt id="{0}">[b{0}]</bpt>', '<ept id="{0}">[/b{0}]</ept>', '<ph id="{0}">p</ph>'),
    "phrase": ("{{{0}&gt;", "&lt;{0}}}", "{{{0}}}"),
    "xliff2": ('<pc id="{0}">', "</pc>", '<ph id="{0}"/>'),
    "tmx": ('<bpt i="{0}" x="{0}">b</bpt>', '<ept i="{0}">b</ept>', '<ph x="{0}">p</ph>'),
    "plain": ("", "", ""),
}
_UNIT_TAGS = ("{*}trans-unit", "{*}unit", "{*}tu")
_INLINE_TAGS = ("{*}g", "{*}x", "{*}bx", "{*}ex", "{*}bpt", "{*}ept", "{*}ph", "{*}pc")


def _render_units(dialect):
    def render_code(match):
        return _CODE_TEMPLATES[dialect][1 if match[1] else 2 if match[3] else 0].format(match[2])

    return [
        [tuple(re.sub(r"\[(/?)(\d)(/?)\]", render_code, side) for side in pair) for pair in pairs]
        for pairs in UNITS
    ]


def _number_segments(dialect):
    return enumerate((pair for pairs in _render_units(dialect) for pair in pairs), 1)


def _build_flat(dialect, root="", template="{}"):
    sides = ((n, map(template.format, pair)) for n, pair in _number_segments(dialect))
    return build_xliff1("\n".join(build_unit(*pair, f'id="{n}"') for n, pair in sides), root)


def _build_segmented(root=""):
    units = ""
    for number, pairs in enumerate(_render_units("xliff1"), 1):
        source, target = (
            " ".join(f'<mrk mtype="seg" mid="{number}{i}">{s}</mrk>' for i, s in enumerate(side))
            for side in zip(*pairs, strict=True)
        )
        plain = " ".join(source for source, _ in pairs)
        units += (
            f'<trans-unit id="{number}"><source>{plain}</source><seg-source>{source}</seg-source>'
            f"<target>{target}</target></trans-unit>\n"
        )
    return build_xliff1(units, root)


def _build_xliff2():
    segment = "<segment><source>{}</source><target>{}</target></segment>"
    bodies = ("".join(segment.format(*p) for p in pairs) for pairs in _render_units("xliff2"))
    return build_xliff2(
        "\n".join(f'<unit id="{n}">{body}</unit>' for n, body in enumerate(bodies, 1))
    )


def _build_tmx(attributes):
    pairs = _number_segments("tmx")
    return build_tmx(
        *(build_tu("en", s, "de", t, attributes=attributes.format(n)) for n, (s, t) in pairs)
    )


def _build_po():
    header = 'msgid ""\nmsgstr "Language: de\\nContent-Type: text/plain; charset=UTF-8\\n"\n'
    pairs = _number_segments("plain")
    return header + "".join(f'\nmsgctxt "{n}"\nmsgid "{s}"\nmsgstr "{t}"\n' for n, (s, t) in pairs)


DOCUMENTS = {
    "xliff1": _build_flat("xliff1"),
    "xliff1-cdata": _build_flat("plain", template="<![CDATA[{}]]>"),
    "xliff1-segmented": _build_segmented(),
    "trados": _build_segmented(SDL),
    "memoq": _build_flat("memoq", MQ),
    "phrase": _build_flat("phrase", PHRASE_NS),
    "wordfast": _build_flat("xliff1", GS4TR),
    "xliff2": _build_xliff2(),
    "tmx": _build_tmx(' tuid="{}"'),
    "tmx-without-ids": _build_tmx(""),
    "po": _build_po(),
    "package": build_zip({"a.mqxliff": _build_flat("memoq", MQ), "skeleton.xml": "<a/>"}),
}


def _save_rows(rows, suffix):
    if suffix == "jsonl":
        records = (dict(zip(rows[0], row, strict=True)) for row in rows[1:])
        return "".join(json.dumps(record) + "\n" for record in records).encode()
    if suffix == "xlsx":
        workbook, out = Workbook(), io.BytesIO()
        for row in rows:
            workbook.active.append(row)
        workbook.save(out)
        return out.getvalue()
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows(rows)
    return text.getvalue().encode()


def _load_rows(content, suffix):
    if suffix == "jsonl":
        records = list(map(json.loads, content.splitlines()))
        return [list(records[0]), *(list(record.values()) for record in records)]
    if suffix == "xlsx":
        return [[c or "" for c in row] for row in load_workbook(io.BytesIO(content)).active.values]
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig")), delimiter=";"))


_TABLE_ROWS = [
    ("source", "target", "source_lang", "target_lang"),
    *((*pair, "en-GB", "de") for _, pair in _number_segments("plain")),
]
TABLES = {suffix: _save_rows(_TABLE_ROWS, suffix) for suffix in ("csv", "xlsx", "jsonl")}


def edit_table(content, suffix, changes, rng):
    """Apply `changes`, keyed by row id, to a lane table, and shuffle its rows and columns."""
    header, *rows = _load_rows(content, suffix)
    for row in (row for row in rows if row[0] in changes):
        row[2:4] = changes[row[0]].target, "OK" if changes[row[0]].state else ""
    rng.shuffle(rows)
    # The last column has the job marker.
    columns = rng.sample(range(count := len(header) - rng.randint(0, 1)), count)
    return _save_rows([[row[index] for index in columns] for row in (header, *rows)], suffix)


def _list_sides(element):
    """The source and target element of each segment within `element`."""
    if (marked := element.find("{*}seg-source")) is not None:
        sides = (side.findall("{*}mrk") for side in (marked, element.find("{*}target")))
        return list(zip(*sides, strict=True))
    sides = list(element.iter("{*}source", "{*}target", "{*}seg"))
    return list(zip(sides[::2], sides[1::2], strict=True))


def _iter_text_nodes(side):
    yield side, "text"
    for child in side:
        if etree.QName(child).localname in ("g", "pc"):
            yield from _iter_text_nodes(child)
        yield child, "tail"


def _append_text(side, text):
    node = (side[-1], "tail") if len(side) else (side, "text")
    setattr(*node, (getattr(*node) or "") + text)


def _append_content(side, other):
    _append_text(side, " " + (other.text or ""))
    side.extend(list(other))


class XmlTool:
    """Each method rewrites the units in place, as a tool might when it saves them."""

    def __init__(self, content, rng):
        self.tree, self.rng = etree.fromstring(content).getroottree(), rng

    def serialize(self):
        return etree.tostring(self.tree, encoding="utf-8")

    def list_units(self):
        return list(self.tree.iter(*_UNIT_TAGS))

    def wipe(self, unit_indices, copies_source):
        for index in unit_indices:
            for source, target in _list_sides(self.list_units()[index]):
                target.text = source.text if copies_source else None
                target[:] = [copy.deepcopy(child) for child in source if copies_source]

    def drop(self, unit_index):
        element = self.list_units()[unit_index]
        element.getparent().remove(element)

    def reorder(self):
        units = self.list_units()
        units[0].getparent()[:] = self.rng.sample(units, len(units))

    def renumber_ids(self):
        start = self.rng.choice([0, 1, 100])
        for number, element in enumerate(self.list_units(), start):
            for name in {"id", "tuid"} & set(element.keys()):
                element.set(name, str(number))

    def renumber_tags(self):
        ids = self.rng.choice([{"1": "2", "2": "1"}, {"1": "0", "2": "1"}, {"1": "8", "2": "9"}])
        for element in self.tree.iter(*_INLINE_TAGS):
            for name in {"id", "i", "x"} & set(element.keys()):
                element.set(name, ids[element.get(name)])
        for side in self.tree.iter("{*}source", "{*}target"):
            side.text = side.text and re.sub(r"(?<=[{<])\d", lambda m: ids[m[0]], side.text)

    def reindent(self):
        suffix, wraps_lines = self.rng.choice(["", "\n  "]), self.rng.random() < 0.5
        for side in (s for u in self.list_units() for pair in _list_sides(u) for s in pair):
            for node in _iter_text_nodes(side) if wraps_lines else ():
                setattr(*node, re.sub(r"(?<=\w) (?=\w)", "\n    ", getattr(*node) or ""))
            side.text = "\n    " + (side.text or "")
            _append_text(side, suffix)

    def split(self):
        """Split "Fold the arm." after its first word: within its unit, if the format can."""
        element, pair = self._find_segment("Fold")
        holder = next(pair[0].iterancestors("{*}segment"), element)
        for original in pair if pair[0].get("mid") else [holder]:
            original.addnext(clone := copy.deepcopy(original))
            for name in {"mid", "id", "tuid"} & set(clone.keys()):
                clone.set(name, clone.get(name) + "b")
        clones = [side.getnext() for side in pair] if pair[0].get("mid") else _list_sides(clone)[0]
        for side, other in zip(pair, clones, strict=True):
            side.text, other.text = [*(side.text or "").split(" ", 1), "", ""][:2]

    def join(self):
        """Join "Dry the blade." and the segment that followed it in the original."""
        (element, pair), (other_element, others) = map(self._find_segment, ("Dry", "Oil"))
        for side, other in zip(pair, others, strict=True):
            _append_content(side, other)
        holder = next(others[0].iterancestors("{*}segment"), other_element)
        for removed in others if holder is element else [holder]:
            removed.getparent().remove(removed)

    def _find_segment(self, word):
        pairs = ((element, pair) for element in self.list_units() for pair in _list_sides(element))
        return next((element, pair) for element, pair in pairs if word in (pair[0].text or ""))


class PoTool:
    """PO has no ids or tags to renumber, and its line wrapping is not part of the text."""

    def __init__(self, content, rng):
        self.header, *self.entries = content.decode().strip().split("\n\n")
        self.rng = rng

    def serialize(self):
        return "\n\n".join([self.header, *self.entries]).encode() + b"\n"

    def wipe(self, unit_indices, copies_source):
        replacement = r"msgid \1\nmsgstr " + (r"\1" if copies_source else '""')
        for index in unit_indices:
            self.entries[index] = re.sub(r'(?s)msgid (".*?")\n.*', replacement, self.entries[index])

    def drop(self, unit_index):
        del self.entries[unit_index]

    def reorder(self):
        self.rng.shuffle(self.entries)

    def reindent(self):
        self.entries = [re.sub(r'(?m)^(msg\w+) "', r'\1 ""\n"', entry) for entry in self.entries]


def apply_steps(content, steps, rng):
    """`steps` maps method names to their arguments. A format skips those it does not have."""

    @_apply_to_members
    def rewrite_member(member):
        tool = (PoTool if b"msgid" in member else XmlTool)(member, rng)
        for name, arguments in steps.items():
            if hasattr(tool, name):
                getattr(tool, name)(*arguments)
        return tool.serialize()

    return rewrite_member(content)
