import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segscore.checks import run_checks
from segscore.messages.keys import is_message_key
from segscore.messages.parser import MAX_BRANCHES, parse_message
from segscore.results import Range
from segscore.scoring.preprocessing.branches import NetworkInput
from segscore.segments import Code, Segment


def render_texts(source, target, language="de", **fields):
    return NetworkInput(parse_message(Segment(source, target, "en", language, **fields))).texts


@pytest.mark.parametrize(
    ("source", "target", "language", "expected"),
    [
        ("Go on.", "Weiter.", "de", [("Go on.", "Weiter.")]),
        ("<b>%s</b> has %d", "%2$d hat <b>%1$s</b>", "de", [("X has 7", "7 hat X")]),
        ("It&#39;s 5%% [off](a.md)", "5%% [aus](a.md)", "de", [("It's 5% off", "5% aus")]),
        ("_Open %s", "%s ö_ffnen", "de", [("Open X", "X öffnen")]),
        ("Ask a@b.org", "Frag a@b.org", "de", [("Ask X", "Frag X")]),
        (
            "{n, plural, =0 {No key} one {# key} other {# keys}} left",
            "Jest {n, plural, one {# klucz} few {# klucze} other {# kluczy}}",
            "pl",
            [
                ("1 key left", "Jest 1 klucz"),
                ("2 keys left", "Jest 2 klucze"),
                ("5 keys left", "Jest 5 kluczy"),
            ],
        ),
        (
            "{g, select, male {He has {n, plural, one {a key} other {keys}}} other {None}}",
            "{g, select, other {Keine} male {Er hat {n, plural, one {einen} other {viele}}}}",
            "de",
            [("None", "Keine"), ("He has a key", "Er hat einen"), ("He has keys", "Er hat viele")],
        ),
        (
            "Tabs: { $n ->\n[one] one\n*[other] { $n }\n}",
            "Reiter: { $n ->\n   *[other] { $n }\n    [one] einer\n}",
            "de",
            [("Tabs: 2", "Reiter: 2"), ("Tabs: one", "Reiter: einer")],
        ),
    ],
)
def test_the_network_reads_each_branch_as_text(source, target, language, expected):
    texts = render_texts(source, target, language)
    assert [tuple(" ".join(text.split()) for text in pair) for pair in texts] == expected


def test_prose_has_no_branches():
    assert parse_message(Segment("Note: it is 5 pm!", "Hinweis: Es ist 17 Uhr!")).branches == ()


def test_a_message_over_the_branch_limit_is_one_text():
    options = " ".join(f"k{index} {{Key}}" for index in range(MAX_BRANCHES))
    text = f"{{k, select, {options} other {{Key}}}}"
    assert len(parse_message(Segment(text, text)).branches) == 1


@pytest.mark.parametrize(
    ("source", "target", "key", "expected"),
    [
        ("menu.file.open", "Öffnen", "", True),
        ("error_too_long", "Zu lang", "", True),
        ("saveButton", "Speichern", "saveButton", True),
        ("Settings.Title", "Einstellungen", "", True),
        ("St.Louis", "Сент-Луис", "", False),
        ("Save", "Speichern", "Save", False),
        ("index.html", "Startseite", "", False),
        ("os.path.join", "os.path.join", "", False),
        ("FILE_NAME", "DATEINAME", "", False),
        ("e.g.", "z. B.", "", False),
        ("Save_As", "_Speichern unter", "", False),
    ],
)
def test_keys_are_told_from_text(source, target, key, expected):
    assert is_message_key(Segment(source, target, key=key)) == expected


PIECES = [
    *"{}#%|\n *'`$", "{n, plural, ", "{g, select, ", "one {", "other {", "=0 {", "{ $n ->\n",
    "[one] ", "*[other] ", "\n.label = ", "%d", "%1$s", "%count%", "{n}", "<b>", "</b>", "&amp;",
    "&#0;", "&#32;", "[a](b)", "**", "%Y", "{{PLURAL:$1|", "[1,*] ", "key", "15", "a@b.org",
]  # fmt: skip
FLAGS = ["c", "python", "python-brace", "fluent", "icu-message", "java", "sh", "kde-kuit", "lisp"]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=14).map("".join)
codes = st.lists(
    st.builds(Code, st.integers(0, 20), st.just("empty"), st.sampled_from(["1", "form1"])),
    max_size=2,
).map(tuple)
segments = st.builds(
    Segment,
    texts,
    texts,
    st.just("en"),
    st.sampled_from(["de", "ar", "ja", ""]),
    source_codes=codes,
    target_codes=codes,
    format_flags=st.sampled_from([(), (), (), *((f"{flag}-format",) for flag in FLAGS)]),
    datatype=st.sampled_from(["", "po"]),
    plural_category=st.sampled_from(["", "", "one", "7"]),
    source_protected=st.sampled_from([(), (), (Range(2, 9),), (Range(-1, 99),)]),
)
quick = settings(derandomize=True, deadline=None, max_examples=200, database=None)


@quick
@given(segments)
def test_highlights_lie_on_the_original_text(segment):
    for highlight in run_checks(segment):
        text = getattr(segment, highlight.side)
        assert 0 <= highlight.start < highlight.end <= len(text)
        assert (
            text[highlight.start : highlight.end] == text[highlight.start : highlight.end].strip()
        )


@quick
@given(segments)
def test_branch_offsets_ascend_within_the_original(segment):
    for branch in parse_message(segment).branches:
        for side, original in ((branch.source, segment.source), (branch.target, segment.target)):
            text, starts, ends = side.mapped.text, list(side.mapped.starts), list(side.mapped.ends)
            assert starts == sorted(starts) and len(starts) == len(ends) == len(text)
            for character, start, end in zip(text, starts, ends, strict=True):
                assert original[start:end] == character or original[start] == "&"
