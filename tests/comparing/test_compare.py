import io
import random
import re

import pytest
from documents.samples import build_unit, build_xliff1
from lxml import html
from stub_engine import StubEngine
from typer.testing import CliRunner

from segscore import InputError
from segscore.comparing import Comparison, compare_documents
from segscore.documents import Document
from segscore.v1 import comparing_pb2 as wire
from segscore.v1.messages import from_message
from segscore_cli import options
from segscore_cli.main import app
from segscore_daemon.calls import dispatch_call
from segscore_exporters.comparisons import write_comparison
from segscore_exporters.comparisons.content import iter_runs

BRUSH, LITRES = "Use a soft brush.", "It holds 3 litres."


def build_document(*pairs, name="a.xlf"):
    units = (build_unit(*pair, f'id="{n}"') for n, pair in enumerate(pairs, 1))
    return Document(build_xliff1("\n".join(units)).encode(), name)


def compare_pairs(before, after):
    return compare_documents(StubEngine(), [build_document(*before)], [build_document(*after)])


def render_comparison(format, comparison):
    write_comparison(format, comparison, out := io.BytesIO())
    return out.getvalue().decode()


@pytest.mark.parametrize(
    ("source", "before", "after", "fixed", "introduced"),
    [
        (BRUSH, "Eine Banane nehmen.", "Eine Bürste nehmen.", ["mistranslation"], []),
        (BRUSH, "Eine Banane nehmen.", "Bitte eine weiche Banane nehmen.", [], []),
        (LITRES, "Er fasst 3 Liter.", "Er fasst 8 Liter.", [], ["number"]),
        (LITRES, "Er fasst 8 Liter.", "Das Gerät fasst 9 Liter.", [], []),
        (LITRES, "Er fasst 8 Liter.", "Er fasst 3 Banane.", ["number"], ["mistranslation"]),
    ],
)
def test_errors_are_fixed_new_or_unchanged(source, before, after, fixed, introduced):
    (change,) = compare_pairs([(source, before)], [(source, after)]).changes
    assert [highlight.category for highlight in change.fixed] == fixed
    assert [highlight.category for highlight in change.introduced] == introduced


def test_totals_and_the_table():
    same = LITRES, "Er fasst 3 Liter."
    comparison = compare_pairs(
        [(BRUSH, "Eine Banane nehmen."), same], [same, (BRUSH, "Eine Bürste nehmen.")]
    )
    total = comparison.total
    assert (total.segments, total.edited, total.word_edits, total.character_edits) == (2, 1, 1, 4)
    assert total.edit_distance == round(4 / 36, 4)
    assert (total.score_before, total.score_after) == (65, 90)
    assert (total.need_attention_before, total.need_attention_after, total.fixed) == (1, 0, 1)
    assert "Eine [-Banane-]{+Bürste+} nehmen." in render_comparison("table", comparison)


def test_tag_and_space_edits_and_unpaired_segments_are_listed():
    tagged = 'Open <x id="1"/>it.'
    comparison = compare_pairs(
        [(tagged, "Mach es auf."), (LITRES, "Fasst 3 Liter."), ("Gone.", "Weg.")],
        [(tagged, 'Mach <x id="1"/>es auf.'), (LITRES, "Fasst 3\xa0Liter."), ("New.", "Neu.")],
    )
    assert [c.status for c in comparison.changes] == ["tags", "edited", "added", "removed"]
    assert "3[- -]{+\xa0+}Liter" in render_comparison("table", comparison)


def test_the_runs_give_back_both_versions():
    rng, words = random.Random(0), ["der", "Deckel", "zu,", "offen.", "打开", "盖子"]
    before, after = (
        [(f"Step {n}", " ".join(rng.choices(words, k=rng.randrange(6)))) for n in range(60)]
        for _ in range(2)
    )
    changes = compare_pairs(before, after).changes
    assert len(changes) == sum(old != new for old, new in zip(before, after, strict=True))
    for change in changes:
        runs = list(iter_runs(change))
        assert "".join(text for kind, text in runs if kind != "del") == change.after
        old = "".join(text for kind, text in runs if kind != "ins")
        assert re.sub(r"\s", "", old) == re.sub(r"\s", "", change.before)


def test_the_page_keeps_text_as_text():
    comparison = compare_pairs([(BRUSH, "alt")], [(BRUSH, "&lt;script&gt;neu")])
    page = html.fromstring(render_comparison("html", comparison))
    assert page.xpath("//del/text() | //ins/text() | //script") == ["alt", "<script>neu"]


def test_the_daemon_pairs_files_by_name_and_lists_the_others():
    before = [build_document((BRUSH, "Banane"), name=name) for name in ("a.xlf", "b.xlf")]
    after = [build_document((BRUSH, "Bürste"), name=name) for name in ("c.xlf", "b.xlf")]
    expected = compare_documents(StubEngine(), before, after)
    assert (expected.only_before, expected.only_after) == (("a.xlf",), ("c.xlf",))
    sides = ([{"name": d.name, "content": d.content} for d in side] for side in (before, after))
    request = wire.CompareRequest(before=next(sides), after=next(sides))
    response = dispatch_call("Compare", StubEngine(), request)
    assert from_message(Comparison, response.comparison) == expected


def test_the_command_writes_a_page_and_never_replaces_an_input(tmp_path, monkeypatch):
    monkeypatch.setattr(options, "_open_base_engine", lambda *_: StubEngine())
    before, after = tmp_path / "draft.xlf", tmp_path / "final.csv"
    before.write_bytes(build_document((BRUSH, "Eine Banane.")).content)
    after.write_text(f"en,de\n{BRUSH},Einen Pinsel.\n")

    def run_compare(*arguments):
        arguments = ["compare", *map(str, (before, after, *arguments))]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    assert run_compare("-o", tmp_path / "changes.html").exit_code == 0
    assert "<ins>Einen Pinsel</ins>" in (tmp_path / "changes.html").read_text("utf-8")
    with pytest.raises(InputError, match="is an input"):
        run_compare("-o", after, "-f", "json")
