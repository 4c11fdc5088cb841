import base64
import io
import json
import urllib.error
import urllib.request
from dataclasses import replace
from pathlib import Path

import processes
import pytest
from lxml import etree

from segscore import InputError, Segment
from segscore.checks.glossary import read_glossary
from segscore.documents import Document
from segscore.results import as_dict
from segscore.terms import find_terms
from segscore_exporters.terms import write_terms

JOB = Path(__file__).parents[2] / "examples" / "brakes.de.csv"
VALVES = [
    ("Open the safety valve.", "打开安全阀。"),
    ("The safety valve protects the boiler.", "安全阀保护锅炉。"),
    ("Test the safety valve every month.", "每月测试安全阀。"),
    ("Do not block the safety valve.", "不要堵塞保险阀。"),
    ("Fill the boiler with water.", "给锅炉加水。"),
]


@pytest.fixture(scope="module")
def extracted_terms(scorer):
    return find_terms(scorer, Document(JOB).segments())


def get_segment_ids_by_translation(term):
    return {r.target: [segment.id for segment in r.segments] for r in term.renderings}


def export_terms(format, terms):
    write_terms(format, terms, out := io.BytesIO())
    return out.getvalue()


def test_the_one_term_rendered_in_two_ways_is_reported_with_its_segments(extracted_terms):
    (term,) = (term for term in extracted_terms if term.inconsistent)
    assert term.source == "brake caliper"
    assert get_segment_ids_by_translation(term) == {
        "Bremssattel": ["3", "4", "10"],
        "Bremszange": ["8"],
    }


def test_terms_are_paired_in_their_base_forms(extracted_terms):
    pairs = {(term.source, term.target) for term in extracted_terms}
    assert pairs >= {
        ("brake pad", "Bremsbelag"),
        ("brake fluid", "Bremsflüssigkeit"),
        ("torque wrench", "Drehmomentschlüssel"),
        ("syringe", "Spritze"),
    }


def test_a_term_of_everyday_words_in_a_short_job(scorer):
    job = [
        ("Open the control panel.", "Ouvrez le panneau de configuration."),
        (
            "The control panel shows your settings.",
            "Le panneau de configuration affiche vos choix.",
        ),
        ("Close the control panel when you are done.", "Fermez le tableau de bord à la fin."),
        ("You can move the control panel.", "Vous pouvez déplacer le panneau de configuration."),
    ]
    (term,) = (t for t in find_terms(scorer, [(*p, "en", "fr") for p in job]) if t.inconsistent)
    assert (term.source, term.target) == ("control panel", "panneau de configuration")
    assert list(get_segment_ids_by_translation(term).values()) == [["1", "2", "4"], ["3"]]


def test_chinese_on_either_side(scorer):
    into = {t.source: t for t in find_terms(scorer, [(*pair, "en", "zh") for pair in VALVES])}
    assert get_segment_ids_by_translation(into["safety valve"]) == {
        "安全阀": ["1", "2", "3"],
        "保险阀": ["4"],
    }
    back = find_terms(scorer, [(zh, en, "zh", "en") for en, zh in VALVES])
    assert {("安全阀", "safety valve"), ("锅炉", "boiler")} <= {(t.source, t.target) for t in back}


def test_source_copies_and_unrelated_targets_are_not_term_translations(scorer):
    job = [s for s in Document(JOB).segments() if s.id != "8"]
    source = "Spray the brake caliper with cleaner and let it dry."
    job += [
        Segment(source, source, "en", "de"),
        Segment(source, "Morgen besucht die Ministerin eine Grundschule in Köln.", "en", "de"),
    ]
    assert not any(term.inconsistent for term in find_terms(scorer, job))


@pytest.mark.parametrize("format", ["csv", "tbx"])
def test_an_export_is_a_glossary_that_flags_the_odd_segment(
    scorer, extracted_terms, tmp_path, format
):
    (path := tmp_path / f"terms.{format}").write_bytes(export_terms(format, extracted_terms))
    glossary = read_glossary(path)
    forward = {(t.source, t.target) for t in glossary.terms if t.source_lang == "en"}
    assert forward == {(term.source, term.target) for term in extracted_terms if term.target}
    results = scorer.score_document(JOB, glossary=glossary)
    assert [r.id for r in results if "terminology" in {h.category for h in r.highlights}] == ["8"]


def test_tbx_follows_its_dtd(extracted_terms, shared):
    dtd = etree.DTD(shared / "catfiles/schemas/tbx/TBXcoreStructV02.dtd")
    assert dtd.validate(etree.fromstring(export_terms("tbx", extracted_terms))), dtd.error_log


def test_text_stays_text_in_every_export(extracted_terms):
    hostile_terms = [replace(extracted_terms[0], source="=1+1", target="<a>&\x1b[2J")]
    assert b"'=1+1" in export_terms("csv", hostile_terms)
    assert b"\x1b" not in export_terms("table", hostile_terms)
    assert etree.fromstring(export_terms("tbx", hostile_terms)).xpath("//term/text()") == [
        "=1+1",
        "<a>&[2J",
    ]
    with pytest.raises(InputError, match="--source-lang"):
        export_terms("tbx", [replace(extracted_terms[0], source_lang="")])


def post_find_terms_request(daemon, request):
    url = f"{daemon.url}/segscore.v1.Quality/FindTerms"
    with urllib.request.urlopen(url, json.dumps(request).encode()) as response:
        return json.load(response)["terms"]


def test_the_command_and_the_daemon_agree_with_the_library(extracted_terms, daemon):
    expected = [as_dict(term) for term in extracted_terms]
    command = processes.run_segscore("terms", JOB, "-f", "jsonl", "--server", daemon.address)
    assert processes.parse_output_rows(command) == expected
    document = {"content": base64.b64encode(JOB.read_bytes()).decode(), "name": str(JOB)}
    assert post_find_terms_request(daemon, {"documents": [document]}) == expected
    with pytest.raises(urllib.error.HTTPError, match="400"):
        post_find_terms_request(daemon, {"documents": [document], "forest": "AAAA"})


def test_the_command_reads_plain_text_and_rejects_invalid_options(tmp_path):
    (text := tmp_path / "manual.txt").write_text("Oil the camshaft.\n", "utf-16")
    (listed := tmp_path / "terms.txt").write_text("camshaft\n")
    plain = ("terms", text, "--monolingual", "--source-lang", "en")
    assert [
        t["source"]
        for t in processes.parse_output_rows(processes.run_segscore(*plain, "-f", "jsonl"))
    ] == ["camshaft"]
    for arguments, cause in [
        (("-o", text), "is an input"),
        (("--learn", listed, "-o", tmp_path / "forest"), "has 1 of the listed terms"),
    ]:
        failed_process = processes.run_segscore(*plain, *arguments)
        assert (failed_process.returncode, cause in failed_process.stderr) == (2, True), (
            failed_process.stderr
        )
    assert not (tmp_path / "forest").exists()


def test_the_limit_counts_the_inconsistent_terms_when_only_they_are_shown(daemon):
    options = "--inconsistent", "--limit", 1, "-f", "jsonl", "--server", daemon.address
    (term,) = processes.parse_output_rows(processes.run_segscore("terms", JOB, *options))
    assert term["source"] == "brake caliper"


def test_plain_text_and_cat_files_are_not_mistaken_for_each_other(example, tmp_path):
    (text := tmp_path / "manual.txt").write_text("Oil the camshaft.\n")
    assert "add --monolingual" in processes.run_segscore("terms", text).stderr
    assert "not plain text" in processes.run_segscore("terms", example, "--monolingual").stderr


def test_a_source_language_mismatch_is_reported():
    english = "Close the lid before you switch on the kettle, and wait until the water has boiled."
    with pytest.raises(InputError, match="not in fr"):
        find_terms(None, [(english, "", "fr", "de")])
    terms = find_terms(
        None, [(text, "", "fr", "de") for text in (english, "Huilez le vilebrequin.")]
    )
    assert "not in fr" in terms[0].warnings[0]
