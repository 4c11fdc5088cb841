import random

import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from segscore.checks import language_model
from segscore.checks.language_id import get_detectable_languages, identify_language

FINNISH = "Lautta ei lähde satamasta, kun tuuli on liian kova."


@pytest.mark.parametrize(
    ("text", "expected", "language"),
    [
        ("", "", ""),
        ("12 345,67 € (8 %)", "", ""),
        ("OK", "", ""),
        (FINNISH, "", "fi"),
        (FINNISH.upper(), "", "fi"),
        (FINNISH, "et", "fi"),
        ("لا تغادر العبارة الميناء عندما تكون الرياح قوية.", "", "ar"),
    ],
)
def test_identify_language(text, expected, language):
    assert identify_language(text, expected) == language


def test_any_text_gets_a_detectable_language_or_none():
    rng = random.Random(0)
    for _ in range(200):
        limit = rng.choice((0x80, 0x3000, 0x110000))
        text = "".join(chr(rng.randrange(limit)) for _ in range(rng.randrange(80)))
        assert identify_language(text, rng.choice(("", "de"))) in {"", *get_detectable_languages()}


def test_a_damaged_cache_is_replaced_and_gives_the_library_s_scores(tmp_path, monkeypatch):
    monkeypatch.setattr(language_model, "CACHE_FILE", tmp_path / "tables.npy")
    language_model.CACHE_FILE.write_bytes(b"\x93NUMPY")
    language_model.load_classifier.__wrapped__()
    monkeypatch.delattr(language_model, "load_model")
    reference = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    assert language_model.load_classifier.__wrapped__().rank(FINNISH) == reference.rank(FINNISH)
