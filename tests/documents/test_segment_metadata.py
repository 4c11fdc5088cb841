"""What XLIFF, TMX, PO and tables say about a segment, besides its text."""

import pytest

from segscore.checks import run_checks
from segscore.documents import Document
from segscore.results import Range, as_dict
from segscore.segments import Segment
from segscore.v1 import segments_pb2
from segscore.v1.messages import from_message


def read_text(text, name="job"):
    return list(Document(text.encode(), name).segments())


def read_xliff1(body, file_attributes='original="app"'):
    return read_text(
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        f'<file {file_attributes} source-language="en" target-language="pl"><body>{body}'
        "</body></file></xliff>"
    )


def read_xliff2(body):
    return read_text(
        '<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" '
        'xmlns:slr="urn:oasis:names:tc:xliff:sizerestriction:2.0" trgLang="pl" '
        f'xmlns:pgs="urn:oasis:names:tc:xliff:pgs:1.0"><file id="f">{body}</file></xliff>'
    )


def build_sides(source, target):
    return f"<source>{source}</source><target>{target}</target>"


def build_unit(unit_id, source="Key", target="Klucz", attributes=""):
    return f'<trans-unit id="{unit_id}" {attributes}>{build_sides(source, target)}</trans-unit>'


def build_unit2(*pairs, attributes=""):
    segments = "".join(f"<segment>{build_sides(*pair)}</segment>" for pair in pairs)
    return f'<unit id="u" {attributes}>{segments}</unit>'


def list_protected(segment):
    return [segment.source[span.start : span.end] for span in segment.source_protected]


def list_serious_categories(segment):
    return [h.category for h in run_checks(segment, None) if h.severity != "minor"]


def test_xliff_key_datatype_flags_notes_and_line():
    (segment,) = read_xliff1(
        '\n<trans-unit id="1" resname="door.key" weblate-flags="c-format, max-length:9">\n'
        "<source>Key</source>\n<target>Klucz</target><note>A noun</note><note>Short</note>"
        "</trans-unit>",
        'original="app" datatype="html"',
    )
    assert (segment.key, segment.datatype, segment.line) == ("door.key", "html", 4)
    assert (segment.format_flags, segment.max_length) == (("c-format", "max-length:9"), 9)
    assert segment.notes == ("A noun", "Short")


def test_line_beyond_16_bits():
    (segment,) = read_xliff1("\n" * 70_000 + build_unit("1"))
    assert segment.line == 70_001


@pytest.mark.parametrize(
    ("group", "unit", "expected"),
    [
        ("", 'maxwidth="7" size-unit="char"', (7, None)),
        ("", 'maxwidth="7"', (7, None)),
        ("", 'maxwidth="7" size-unit="pixel"', (None, None)),
        ("", 'maxwidth="7" size-unit="byte"', (None, 7)),
        ("", 'maxbytes="8" maxwidth="-1"', (None, 8)),
        ('maxwidth="5" size-unit="char"', "", (5, None)),
        ('maxwidth="5" size-unit="em"', 'maxwidth="6"', (None, None)),
    ],
)
def test_xliff1_length_limits(group, unit, expected):
    (segment,) = read_xliff1(f"<group {group}>{build_unit('1', attributes=unit)}</group>")
    assert (segment.max_length, segment.max_bytes) == expected


def test_last_segment_has_the_remainder_of_its_units_limit():
    pairs = ("Go.", "Idź."), ("Stop.", "Stój.")
    segments = read_xliff2(build_unit2(*pairs, attributes='slr:sizeRestriction="2,7"'))
    assert [segment.max_length for segment in segments] == [7, 3]


def test_size_restriction_of_another_profile_is_ignored():
    unit = build_unit2(("Go", "Idź"), attributes='slr:sizeRestriction="7"')
    segments = read_xliff2(f'<slr:profiles generalProfile="acme:pixels"/>{unit * 3}')
    assert [segment.max_length for segment in segments] == [None] * 3


@pytest.mark.parametrize("template", ["/cats:dict/n:dict/{}:dict/:string", "cats|==|plural.{}"])
def test_xcode_plural_units_know_earlier_and_later_forms(template):
    forms = {"few": "%d cats", "one": "A cat", "other": "%d cats"}
    units = [build_unit(template.format(name), source) for name, source in forms.items()]
    *plurals, plain = read_xliff1(
        "".join(units) + build_unit("one", "10% off"), 'original="en.lproj/Pets.stringsdict"'
    )
    assert [segment.plural_category for segment in plurals] == list(forms)
    assert {segment.plural_sources for segment in plurals} == {("A cat", "%d cats")}
    assert plurals[0].format_flags == ("objc-format",)
    assert (plain.plural_category, plain.format_flags) == ("", ())


def test_gettext_plural_groups_are_separate():
    segments = read_xliff1(
        "".join(
            f'<group restype="x-gettext-plurals">{build_unit(f"{noun}0", f"A {noun}")}'
            f"{build_unit(f'{noun}1', f'%d {noun}s')}</group>"
            for noun in ("cat", "dog")
        )
    )
    assert [(s.plural_category, s.plural_sources) for s in segments[1:3]] == [
        ("1", ("A cat", "%d cats")),
        ("0", ("A dog", "%d dogs")),
    ]


def test_xliff2_plural_cases():
    segments = read_xliff2(
        '<unit id="u" pgs:switch="plural:n">'
        f'<segment pgs:case="one">{build_sides("A cat", "Kot")}</segment>'
        f'<segment pgs:case="other">{build_sides("Cats", "Koty")}</segment></unit>'
    )
    assert [s.plural_category for s in segments] == ["one", "other"]
    assert segments[0].plural_sources == ("A cat", "Cats")


def test_protected_marker():
    source = 'Type <mrk mtype="protected"> make all </mrk> here'
    (segment,) = read_xliff1(build_unit("1", source, 'Wpisz <mrk mtype="protected">x</mrk>'))
    assert list_protected(segment) == ["make all"]
    assert segment.target_protected == (Range(6, 7),)
    assert not segment.do_not_translate


def test_marker_in_the_target_only():
    (segment,) = read_xliff1(build_unit("1", "Key", '<mrk mtype="protected">Klucz</mrk>'))
    assert (segment.source_protected, segment.target_protected) == ((), (Range(0, 5),))


def test_inline_translate_overrides_the_unit():
    pairs = ('Zeta <mrk id="m" translate="yes">Buy now</mrk>', "Zeta Kup"), ("Zeta", "Zeta")
    released, other = read_xliff2(build_unit2(*pairs, attributes='translate="no"'))
    assert (released.do_not_translate, list_protected(released)) == (False, ["Zeta"])
    assert released.target_protected == ()
    assert other.do_not_translate


@pytest.mark.parametrize(("target", "expected"), [("Think big", True), ("", True), ("Myśl", False)])
def test_fully_protected_segment_is_skipped_unless_it_was_changed(target, expected):
    (segment,) = read_xliff2(build_unit2(('<mrk id="m" translate="no">Think big</mrk>', target)))
    assert segment.do_not_translate == expected


def test_protection_continues_across_segments():
    pairs = ('Say <sm id="m" translate="no"/>Ah.', "a"), ('Oh<em startRef="m"/> twice.', "b")
    assert list(map(list_protected, read_xliff2(build_unit2(*pairs)))) == [["Ah."], ["Oh"]]


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ([('Tap <ph id="1"/>.', "Dotknij."), ("Wait.", 'Czekaj <ph id="1"/>.')], [[], []]),
        ([('Tap <ph id="1"/>.', "Dotknij."), ("Wait.", 'Czekaj <ph id="2"/>.')], [["tag"]] * 2),
        ([('Tap <ph id="1"/>.', 'Dotknij <ph id="1"/> i <ph id="2" copyOf="1"/>.')], [[]]),
        ([('Tap <ph id="1"/>.', 'Dotknij <ph id="1"/> i <ph id="2"/>.')], [["tag"]]),
    ],
)
def test_moved_and_copied_codes_are_not_errors(pairs, expected):
    assert list(map(list_serious_categories, read_xliff2(build_unit2(*pairs)))) == expected


@pytest.mark.parametrize(("weight", "expected"), [("12", []), ("21", ["number"])])
def test_text_in_sub_is_checked(weight, expected):
    template = '{} <ph id="1">&lt;a title="<sub>{} {} kg</sub>"&gt;</ph>'
    sides = template.format("Photo", "Weight", 12), template.format("Zdjęcie", "Waga", weight)
    (segment,) = read_xliff1(build_unit("1", *sides))
    assert segment.target_codes[0].sub_text == f"Waga {weight} kg"
    assert list_serious_categories(segment) == expected


@pytest.mark.parametrize(
    ("unit", "state", "expected"),
    [
        ("", "needs-translation", "new"),
        ("", "needs-l10n", "draft"),
        ("", "needs-review", "draft"),
        ("", "translated", "translated"),
        ("", "signed-off", "reviewed"),
        ('approved="yes"', "translated", "reviewed"),
        ('approved="yes"', "final", "final"),
        ("", "x-custom", ""),
    ],
)
def test_xliff1_states(unit, state, expected):
    sides = f'<source>Key</source><target state="{state}">Klucz</target>'
    (segment,) = read_xliff1(f'<trans-unit id="a__%04__b" {unit}>{sides}</trans-unit>')
    assert (segment.id, segment.state) == ("a__%04__b", expected)


def test_tmx_notes_and_line():
    (segment,) = read_text(
        '<tmx><header srclang="en"/><body><tu><note>A noun</note>\n'
        '<tuv xml:lang="en"><seg>Key</seg></tuv>\n<tuv xml:lang="pl"><seg>Klucz</seg></tuv>'
        "</tu></body></tmx>"
    )
    assert (segment.id, segment.notes, segment.line) == ("1", ("A noun",), 3)


def test_po_flags_plurals_notes_and_line():
    plural, plain = read_text(
        'msgid ""\nmsgstr "Plural-Forms: nplurals=1; plural=0;\\n"\n\n'
        "#. In the title bar\n#, fuzzy, c-format, max-length:20\n"
        'msgid "A cat"\nmsgid_plural "%d cats"\nmsgstr[0] "猫%d匹"\n\nmsgid "Dog"\nmsgstr "犬"\n'
    )
    assert (plural.format_flags, plural.max_length) == (("c-format", "max-length:20"), 20)
    assert plural.plural_sources == ("A cat", "%d cats")
    assert plural.plural_rule == "nplurals=1; plural=0;"
    assert (plural.notes, plural.line) == (("In the title bar",), 8)
    assert (plain.format_flags, plain.plural_rule, plain.line) == ((), "", 11)


def test_table_length_limit_and_line():
    segments = read_text('source,target,Max. length\n"A\nkey",Klucz,4\nDoor,Drzwi,none\n', "a.csv")
    assert [(segment.max_length, segment.line) for segment in segments] == [(4, 2), (None, 4)]


def test_all_fields_survive_the_wire():
    source = '<mrk mtype="protected">X</mrk> <ph id="1"><sub>Key</sub></ph> %d'
    unit = build_unit("k|==|plural.one", source, attributes='maxwidth="3" resname="k"')
    (segment,) = read_xliff1(unit, 'original="a.xcstrings" datatype="plaintext"')
    message = segments_pb2.Segment(**as_dict(segment))
    assert as_dict(from_message(Segment, message)) == as_dict(segment)
