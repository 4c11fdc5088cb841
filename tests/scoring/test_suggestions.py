from dataclasses import replace

from segscore.results import Highlight
from segscore.scoring.postprocessing import highlights
from segscore.segments import Code, Segment

SOURCE, TARGET = "Close the lid of the kettle.", "Schließen Sie den Deckel des Wasserkochers."


def list_fixes(result):
    return [
        (result.target[h.start : h.end], h.suggestion)
        for h in result.highlights
        if not h.from_network
    ]


def test_a_typographic_finding_has_whole_words_and_leaves_the_score(scorer):
    target = TARGET.replace("den D", "den  D").removesuffix(".")
    (result,) = scorer.score([(SOURCE, target, "en", "de")])
    expected = [("den  Deckel", "den Deckel"), ("Wasserkochers", "Wasserkochers.")]
    assert list_fixes(result) == expected
    is_capped = any(highlight.severity != "minor" for highlight in result.highlights)
    assert result.score == (min(result.base_score, 83) if is_capped else result.base_score)


def test_a_typographic_finding_leaves_its_words_to_the_network(scorer, monkeypatch):
    def iter_highlights(words, other, excluded_words):
        if words.side == "target" and not excluded_words:
            yield Highlight("target", 0, 6, "major", "mistranslation", 0.9, "", from_network=True)

    monkeypatch.setattr(highlights.WordPredictions, "iter_highlights", iter_highlights)
    (result,) = scorer.score([("The lid.", "Banane", "en", "de")])
    assert {h.category for h in result.highlights} == {"mistranslation", "punctuation"}


def test_normalization_changes_neither_suggestions_nor_length_limits(scorer):
    codes = (Code(3, "empty", "1"),)
    tagged = Segment("TheLid", "DerDeckel", "en", "de", source_codes=codes, target_codes=codes)
    segments = [("_Close lid", "Deckel  _zu", "en", "de"), replace(tagged, max_length=9)]
    assert list(map(list_fixes, scorer.score(segments))) == [[("Deckel  _zu", None)], []]
