from itertools import permutations

import pytest

from segscore.checks.frequency_phrases import FREQUENCY_PHRASES, PERIODS

# Twice a day, three times a day, and twice a week.
DOSAGES = {
    "en": ("twice a day", "three times daily", "twice every week"),
    "de": ("zweimal täglich", "dreimal am Tag", "zweimal pro Woche"),
    "nl": ("tweemaal daags", "drie keer per dag", "twee keer per week"),
    "sv": ("två gånger om dagen", "tre gånger dagligen", "två gånger i veckan"),
    "fr": ("deux fois par jour", "trois fois par jour", "deux fois par semaine"),
    "es": ("dos veces al día", "tres veces al día", "dos veces a la semana"),
    "pt": ("duas vezes ao dia", "três vezes por dia", "duas vezes por semana"),
    "it": ("due volte al giorno", "tre volte al giorno", "due volte a settimana"),
    "pl": ("dwa razy dziennie", "trzy razy na dobę", "dwa razy w tygodniu"),
    "cs": ("dvakrát denně", "třikrát denně", "dvakrát týdně"),
    "ru": ("дважды в день", "три раза в сутки", "два раза в неделю"),
    "uk": ("двічі на день", "тричі на добу", "двічі на тиждень"),
    "tr": ("günde iki kez", "günde üç kez", "haftada iki kez"),
    "ar": ("مرتين يوميًا", "ثلاث مرات في اليوم", "مرتين في الأسبوع"),
    "hi": ("दिन में दो बार", "दिन में तीन बार", "सप्ताह में दो बार"),
    "zh": ("每日两次", "每天三次", "每周两次"),
    "ja": ("毎日2回", "毎日三回", "週に2回"),
    "ko": ("하루에 두 번", "매일 세 번", "매주 두 번"),
}


def list_critical(findings):
    return [finding for finding in findings if finding.startswith("critical number")]


@pytest.mark.parametrize("language", list(DOSAGES)[1:])
def test_a_changed_count_or_period_is_critical_in_both_directions(list_findings, language):
    for source_lang, target_lang in permutations(("en", language)):
        for index, target in enumerate(DOSAGES[target_lang]):
            pair = f"{source_lang}>{target_lang}"
            findings = list_critical(list_findings(pair, DOSAGES[source_lang][0], target))
            assert len(findings) == (index > 0), (pair, target)


@pytest.mark.parametrize(
    ("pair", "source", "target", "expected"),
    [
        ("en>de", "Billed monthly.", "Größere Beträge: jährlich.", "jährlich"),
        ("en>de", "Apply daily for 7 days.", "7 Tage lang wöchentlich auftragen.", "wöchentlich"),
        ("en>fr", "Use it once a month.", "À utiliser deux fois par mois.", "deux fois"),
        ("en>de", "Knock twice.", "3-mal klopfen.", "3-mal"),
        ("en>ro", "The rent is due weekly.", "Chiria se plătește pe lună.", "pe lună"),
    ],
)
def test_the_highlight_covers_the_changed_phrase(list_findings, pair, source, target, expected):
    findings = list_critical(list_findings(pair, source, target))
    assert findings == [f"critical number target: {expected}"]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Water the plant weekly.", "Gießen Sie die Pflanze alle sieben Tage."),
        ("We open every day.", "Wir öffnen sieben Tage pro Woche."),
        ("Once it beeps, double-tap it.", "Tippen Sie nach dem Ton zweimal darauf."),
        ("Rinse two or three times.", "Zweimal oder dreimal spülen."),
        ("Clean it daily and oil it monthly.", "Monatlich ölen und täglich reinigen."),
        ("A week later, the paper came out each morning.", "Später erschien das Blatt täglich."),
    ],
)
def test_paraphrases_pass(list_findings, source, target):
    assert list_critical(list_findings("en>de", source, target)) == []


def test_every_language_has_a_noun_for_each_period():
    assert {len(p.nouns.split(";")) for p in FREQUENCY_PHRASES.values()} == {len(PERIODS)}
