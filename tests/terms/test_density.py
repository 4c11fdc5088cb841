import pytest

from segscore.terms import term_density

TECHNICAL_AND_PLAIN = {
    "en": ("Bleed the hydraulic caliper, then torque the banjo bolt.", "We went home after work."),
    "de": ("Den Bremssattel entlüften und die Hohlschraube anziehen.", "Wir gehen nach Hause."),
    "fr": ("Purgez l’étrier hydraulique et serrez le raccord.", "Nous sommes à la maison."),
    "zh": ("拧紧制动卡钳的放气螺栓。", "我们今天晚上回家吃饭。"),
    "ja": ("ブレーキキャリパーの油圧配管を点検する。", "今日は家に帰ります。"),
    "et": ("Õhutage pidurisadul ja pingutage õõnespolti.", "Me läheme nüüd koju."),
}  # fmt: skip


@pytest.mark.parametrize("language", TECHNICAL_AND_PLAIN)
def test_technical_text_is_denser(language):
    technical, plain = term_density(TECHNICAL_AND_PLAIN[language], language)
    assert 0 <= plain < technical - 0.2 <= 0.8


@pytest.mark.parametrize("language", ["en", ""])
def test_a_value_does_not_depend_on_other_texts(language):
    texts = [*TECHNICAL_AND_PLAIN["en"], *TECHNICAL_AND_PLAIN["de"]]
    assert term_density(texts, language) == [term_density([t], language)[0] for t in texts]


def test_text_without_words_has_no_terms():
    assert term_density(["", "…", "12 %s {count} https://example.org/caliper"], "en") == [0, 0, 0]
    assert term_density([], "en") == []
