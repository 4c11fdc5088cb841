import io
from dataclasses import replace

import pytest
from documents.samples import (
    TRADOS,
    build_tmx,
    build_tu,
    build_zip,
    make_document,
    make_result,
    read_members,
    read_text_pairs,
)

from segscore.checks import run_checks
from segscore.checks.glossary import Glossary, Term
from segscore.errors import InputError
from segscore.results import Highlight
from segscore_exporters.memory import write_cleaned


def clean_memory(content, get_result):
    memory, out, removed_out = make_document(content), io.BytesIO(), io.BytesIO()
    write_cleaned(memory, map(get_result, memory.segments()), out, 50, removed_out)
    return out.getvalue(), removed_out.getvalue()


def score_as_target(segment):
    return make_result(segment, float(segment.target or 0), [])


def test_weak_units_move_to_the_second_file_and_nothing_else_changes():
    weak = build_tu("en", "b", "de", "49")
    content = build_tmx(
        build_tu("en", "a", "de", "50"), f"<!-- {weak} -->", weak + " ", build_tu("en", "c")
    )
    cleaned, removed = clean_memory(content.encode("utf-16"), score_as_target)
    assert cleaned == content.replace(f"\n{weak}", "\n").encode("utf-16")
    assert read_text_pairs(removed) == [("b", "49")]
    assert '<prop type="x-segscore1-removed-de">Score 49 is below 50.' in removed.decode("utf-16")


def test_each_memory_of_a_package_is_split():
    content = build_tmx(build_tu("en", "a", "de", "90"), build_tu("en", "b", "de", "10"))
    cleaned, removed = clean_memory(
        build_zip({"1.tmx": content, "2.tmx": content}), score_as_target
    )
    assert [read_text_pairs(member) for _, member in read_members(cleaned)] == [[("a", "90")]] * 2
    assert read_text_pairs(removed) == [("b", "10")] * 2


def test_only_the_exact_checks_remove_a_unit_with_a_high_or_unreliable_score():
    copied = "Please keep the spare keys inside the drawer."
    texts = [("Add 4 eggs.", "9 Eier zugeben."), (copied, copied), ("Stir well.", "Gut rühren.")]
    content = build_tmx(*(build_tu("en", source, "de", target) for source, target in texts))
    from_network = Highlight("source", 0, 3, "critical", "omission", 0.9, "May be missing.")

    def score_high(segment):
        return make_result(segment, 90.0, [from_network, *run_checks(segment)])

    def score_unreliably(segment):
        return replace(score_high(segment), score=5.0, warnings=("This score is unreliable.",))

    for get_result in (score_high, score_unreliably):
        cleaned, removed = clean_memory(content, get_result)
        assert (read_text_pairs(removed), read_text_pairs(cleaned)) == (texts[:2], texts[2:])
        assert b"Critical number" in removed and b"May be missing" not in removed


def test_an_unknown_language_is_unreliable_and_an_unused_glossary_is_not(scorer):
    segments = [("Good night.", "Allin tuta.", "en", "qu"), ("Good night.", "Nacht.", "en", "de")]
    results = scorer.score(segments, glossary=Glossary([Term("nuit", "noche", "fr", "es")]))
    assert [(bool(r.warnings), r.is_unreliable) for r in results] == [(True, True), (True, False)]


def test_only_a_memory_can_be_cleaned():
    with pytest.raises(InputError, match="only a TMX"):
        clean_memory(TRADOS, make_result)
