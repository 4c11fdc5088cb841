"""What a memory changes in results, through the library, the daemon and the commands."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from segscore import Code, InputError, Segment
from segscore.memory import MemoryEngine, MemoryMatch, TranslationMemory
from segscore.memory.comparison import check_memory_match, iter_memory_findings
from segscore.scoring.preprocessing.normalization import NormalizedSegment
from segscore_cli.main import app
from segscore_client import Client

# The client's slogan: no model could take it for a translation.
SLOGAN = "Clean the filter once a month.", "Im Herbst blühen die gelben Bananen am schönsten."
LID = "Open the lid when the water boils.", "Öffnen Sie den Deckel, wenn das Wasser kocht."
VOLUME = "The kettle holds 2 litres.", "Der Wasserkocher fasst 3 Liter."
UNITS = [SLOGAN, LID, VOLUME, ("Open", "Öffnen")]
UNEDITED = LID[0].replace("Open", "Never open"), LID[1]
DEPARTURE = LID[0], LID[1].replace("Deckel", "Verschluss")
JOB = [(*pair, "en", "de") for pair in (SLOGAN, VOLUME, UNEDITED, DEPARTURE, ("Yes", "Ja"))]


@pytest.fixture
def memory(write_tmx):
    with TranslationMemory(write_tmx(UNITS)) as memory:
        yield memory


def list_findings(memory, segment):
    return [
        (h.side, getattr(segment, h.side)[h.start : h.end], h.severity, h.suggestion)
        for _, highlights in iter_memory_findings(memory, [segment])
        for h in highlights
    ]


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        (LID, None),
        (UNEDITED, ("source", "Never open", "major", None)),
        ((LID[0].replace("the water", "water"), LID[1]), ("source", "water", "major", None)),
        ((VOLUME[0].replace("2", "4"), VOLUME[1]), ("source", "4", "major", None)),
        ((LID[0].replace(".", "!"), LID[1]), ("source", "!", "minor", None)),
        ((UNEDITED[0], LID[1].replace("Deckel", "Deckel nie")), None),
        (("Unfold", "Öffnen"), None),
        (DEPARTURE, ("target", "Verschluss", "major", "Deckel")),
        ((LID[0], LID[1].replace("das ", "")), ("target", "Wasser", "major", "das Wasser")),
        ((LID[0], LID[1][:-1]), ("target", "kocht", "minor", "kocht.")),
        (("Open", "Offen"), ("target", "Offen", "minor", "Öffnen")),
        ((LID[0], ""), None),
    ],
)
def test_unedited_matches_and_departures_are_flagged(memory, pair, expected):
    assert list_findings(memory, Segment(*pair)) == [expected] * bool(expected)


def test_offsets_refer_to_the_text_without_inserted_spaces(memory):
    source = LID[0].replace("lid when", "lidwhen").replace("water", "milk")
    segment = Segment(source, LID[1], source_codes=(Code(12, "empty", "1"),))
    assert list_findings(memory, segment) == [("source", "milk", "major", None)]


@settings(derandomize=True, max_examples=80, deadline=None)
@given(*[st.lists(st.sampled_from(["der", "Öl", "Deckel", "und"]), min_size=1, max_size=6)] * 2)
def test_the_suggestion_restores_the_memorys_target(actual_words, approved_words):
    target, approved = " ".join(actual_words), " ".join(approved_words)
    segment = Segment("Lid", target, memory_match=MemoryMatch("Lid", approved, 100))
    for h in check_memory_match(NormalizedSegment(segment)):
        assert h.start < h.end
        target = target[: h.start] + h.suggestion + target[h.end :]
    assert target == approved


def test_approved_wording_is_trusted_but_still_checked(scorer, memory):
    without = scorer.score(JOB)
    slogan, volume, unedited, departure, other = MemoryEngine(scorer, memory).score(JOB)
    assert without[0].needs_attention() and not slogan.needs_attention()
    assert (slogan.highlights, slogan.hter, slogan.grade) == ((), 0, "standard")
    assert slogan.risk <= 0.01 and slogan.seconds < without[0].seconds
    assert [h.category for h in volume.highlights] == ["number"] and volume.needs_attention()
    for result in (unedited, departure):
        assert "memory" in [h.category for h in result.highlights] and result.needs_attention()
    assert other == replace(without[-1], model=f"{without[-1].model}|tm:{memory.signature}")


def test_a_daemon_gives_the_same_results(scorer, daemon, memory):
    with MemoryEngine(Client(daemon.address), memory) as engine:
        assert engine.score(JOB) == MemoryEngine(scorer, memory).score(JOB)


@pytest.fixture
def run_command(daemon):
    def run(*arguments):
        server = [] if arguments[0] == "merge" else ["--server", daemon.address]
        result = CliRunner().invoke(app, [*map(str, arguments), *server], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return run


def test_every_command_uses_the_memory(run_command, write_tmx, write_xliff, tmp_path_factory):
    tmx, job = write_tmx(UNITS), write_xliff([SLOGAN, UNEDITED])
    output = tmp_path_factory.mktemp("output")
    scored = run_command("score", job.parent, "--tm", tmx, "-f", "jsonl").stdout
    slogan, unedited = map(json.loads, scored.splitlines())
    assert not slogan["highlights"] and "memory" in [h["category"] for h in unedited["highlights"]]
    run_command("annotate", job.parent, "--tm", tmx, "-o", output)
    assert "An unedited 87% match" in (output / job.name).read_text("utf-8")
    assert not (output / tmx.name).exists()
    lanes = output / "lanes"
    run_command("route", job, "--tm", tmx, "--publish-risk", "2%", "-o", lanes)
    assert len(list(lanes.rglob("*publish*.xlf"))) == 1
    merged = run_command("merge", lanes, "--tm", tmx, "-o", output / "out.xlf", "--allow-critical")
    assert "segment '2'" in merged.stderr and "An unedited 87% match" in merged.stderr


def test_no_command_overwrites_the_memory(run_command, write_tmx, write_xliff):
    tmx, job = write_tmx(UNITS), write_xliff([LID])
    for command in (["score", "-f", "csv"], ["annotate"], ["quote", "-f", "json"], ["edit"]):
        with pytest.raises(InputError, match="is an input"):
            run_command(*command, job, "--tm", tmx, "-o", tmx)
