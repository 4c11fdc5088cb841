"""A PO entry with an empty or missing plural form is untranslated."""

import json

import pytest
from processes import run_segscore

from segscore.checks import run_checks
from segscore.documents import Document
from segscore.results import EMPTY_PLURAL_FORM


def build_catalogue(forms):
    return (
        'msgid ""\nmsgstr "Language: de\\nPlural-Forms: nplurals=2; plural=n != 1;\\n"\n\n'
        'msgid "One key"\nmsgid_plural "Many keys"\n'
    ) + "".join(f'msgstr[{index}] "{form}"\n' for index, form in enumerate(forms))


@pytest.mark.parametrize(
    ("forms", "expected"),
    [
        (["Eine Taste", "Viele Tasten"], []),
        (["Eine Taste", ""], ["Many keys"]),
        (["Eine Taste", " "], ["Many keys"]),
        (["Eine Taste"], ["Many keys"]),
        (["", "Viele Tasten"], ["One key"]),
    ],
)
def test_an_empty_form_is_highlighted(forms, expected):
    (segment,) = Document(build_catalogue(forms).encode()).segments()
    highlights = [h for h in run_checks(segment) if h.message == EMPTY_PLURAL_FORM]
    assert [segment.source[h.start : h.end] for h in highlights] == expected


def test_an_empty_form_fails_a_gate_below_its_score(tmp_path):
    (path := tmp_path / "a.po").write_text(build_catalogue(["Eine Taste", ""]))
    completed = run_segscore("score", path, "--fail-under", 1, "-f", "jsonl")
    assert completed.returncode == 1 and "not translated: 1" in completed.stderr
    assert 1 < json.loads(completed.stdout)["score"] <= 40
