import subprocess
import sys
from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from segscore.checks import run_checks
from segscore.checks.glossary import Glossary, Term
from segscore.segments import Code, Segment

fast_settings = settings(derandomize=True, deadline=None, max_examples=150, database=None)

FRAGMENTS = [
    *"0123456789 .,:%{}<>/$-\n\x00\ud800٣万億²", "000", " million", " miles", " May ",
    "pm", "%s", "%1", "{n, plural,", "one {", "<b>", "</b>", "http://", "a@b.org",
    "disk", " the ", "la la la la ",
]  # fmt: skip
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=25).map("".join)
languages = st.sampled_from(["", "en", "de-CH", "zh_TW", "ru", "AR", "xx", "?", "de-x-y", "yo"])
codes = st.lists(
    st.builds(
        Code, st.integers(0, 30), st.sampled_from(["open", "close", "empty"]), st.sampled_from("12")
    ),
    max_size=3,
).map(tuple)
segments = st.builds(
    Segment, texts, texts, languages, languages, source_codes=codes, target_codes=codes
)
GLOSSARY = Glossary([Term("disk", "Platte"), Term("disk", "million", forbidden=True)])


@fast_settings
@given(segments)
def test_highlights_and_links_are_valid_trimmed_ranges(segment):
    for highlight in run_checks(segment, GLOSSARY):
        other = segment.target if highlight.side == "source" else segment.source
        own = getattr(segment, highlight.side)
        for text, span in [(own, highlight), *((other, link) for link in highlight.links)]:
            assert 0 <= span.start < span.end <= len(text)
            assert text[span.start : span.end] == text[span.start : span.end].strip()


@fast_settings
@given(texts, languages, languages)
def test_a_copy_keeps_its_numbers_and_markup(text, source_lang, target_lang):
    highlights = run_checks(Segment(text, text, source_lang, target_lang))
    assert {highlight.category for highlight in highlights} <= {"untranslated"}


@fast_settings
@given(st.integers(1, 10**11), st.sampled_from(["de", "fr", "pt_BR", "hi", "ru", "es", "ja"]))
def test_an_amount_equals_itself_in_any_locale_and_not_its_tenfold(cents, locale):
    amount = Decimal(cents) / 100
    source = f"€{format_decimal(amount, locale='en')}"
    same, tenfold = (f"{format_decimal(value, locale=locale)} €" for value in (amount, amount * 10))
    assert run_checks(Segment(source, same, "en", locale)) == []
    assert [h.category for h in run_checks(Segment(source, tenfold, "en", locale))] == ["number"]


@pytest.mark.parametrize("unit", ["7", "1,", "{", "<a b=", "a@", "{n, plural, one {", "%s ", "ab"])
def test_highlight_count_is_bounded_for_a_huge_segment(unit):
    numbers = " ".join(map(str, range(3000, 3500)))
    assert 1 <= len(run_checks(Segment(numbers, unit * (20_000 // len(unit)), "en", "de"))) <= 60


def test_thin_clients_load_no_heavy_library():
    script = (
        "import sys, segscore.checks.glossary, segscore.checks.consistency;"
        "print(sorted({'babel', 'lxml', 'py3langid', 'regex', 'translate'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
