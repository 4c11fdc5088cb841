"""Software strings through the whole pipeline."""

from segscore.segments import Segment

SOURCE = "{n, plural, one {# door is <b>open</b>} other {# doors are <b>open</b>}}"
TARGET = "{n, plural, one {# Tür ist <b>offen</b>} other {# %s sind <b>offen</b>}}"


def test_a_wrong_branch_is_highlighted_at_its_original_offsets(scorer):
    right, wrong = scorer.score(
        [(SOURCE, TARGET % word, "en", "de") for word in ("Türen", "Bananen")]
    )
    assert wrong.score < right.score
    assert "Bananen" in [wrong.target[h.start : h.end] for h in wrong.highlights]
    assert not right.is_weak()


def test_syntax_does_not_change_the_score(scorer):
    plain, marked = scorer.score(
        [
            ("Close the door & wait.", "Schließ die Tür und warte.", "en", "de"),
            (
                "Close the <b>door</b> &amp; wait.",
                "Schließ die <b>T&uuml;r</b> und warte.",
                "en",
                "de",
            ),
        ]
    )
    assert marked.score == plain.score


def test_attention_points_at_words_of_the_other_side(scorer):
    (result,) = scorer.score([(SOURCE, TARGET % "Türen", "en", "de")], attention=True)
    source_words = [word for word in result.attention if word.side == "source"]
    (word,) = [w for w in result.attention if w.side == "target" and w.start == TARGET.index("%s")]
    counterpart = source_words[word.counterpart]
    assert counterpart.start == SOURCE.index("doors")


def test_a_localized_date_pattern_needs_no_attention(scorer):
    (result,) = scorer.score([("%B %d, %Y", "%d/%m/%Y", "en", "fr")])
    assert not result.needs_attention() and not result.highlights


def test_a_key_is_not_scored(scorer):
    translated, copied = scorer.score(
        [Segment("menu.file.open", target, "en", "de") for target in ("Öffnen", "__menu.file.open")]
    )
    assert (translated.skipped, translated.score) == ("source_is_key", None)
    assert not translated.needs_attention() and copied.needs_attention()


def test_translator_credits_are_not_scored_unless_they_may_be_text(scorer, tmp_path):
    catalog = tmp_path / "de.po"
    catalog.write_text(
        'msgid "translator-credits"\nmsgstr "Team Deutsch, 2024"\n\n'
        'msgctxt "NAME OF TRANSLATORS"\nmsgid "Your names"\nmsgstr "Team Deutsch"\n\n'
        'msgctxt "EMAIL OF TRANSLATORS"\nmsgid "Your emails"\nmsgstr ""\n'
    )
    results = list(scorer.score_document(catalog))
    assert [(r.skipped, r.needs_attention()) for r in results] == [("do_not_translate", False)] * 3
    (text,) = scorer.score([("Your names", "Ihre Namen", "en", "de")])
    assert text.skipped is None
