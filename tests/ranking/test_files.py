import base64
import io
import json
import urllib.request
from pathlib import Path

import processes
import pytest

from segscore import InputError
from segscore.documents import Document
from segscore.ranking import compare, rank, read_contests, write_best
from segscore.results import as_dict

EXAMPLE = Path(__file__).parents[2] / "examples" / "kettle.candidates.jsonl"
SOURCES = ['Press the <g id="1">red</g> button.', 'Fill the tank with 2 litres.<x id="2"/>']
GOOD = ['Drücken Sie die <g id="1">rote</g> Taste.', 'Füllen Sie 2 Liter in den Tank.<x id="2"/>']
BAD = ['Morgen <g id="1">regnet</g> es in Bonn.', 'Füllen Sie 5 Liter in den Tank.<x id="2"/>']


def build_xliff(targets, sources=SOURCES, extras=("", ""), attributes="", language="de"):
    units = "\n".join(
        f'<trans-unit id="{n}"{attributes}><source>{source}</source>'
        f"<target>{target}</target>{extra}</trans-unit>"
        for n, (source, target, extra) in enumerate(zip(sources, targets, extras, strict=False))
    )
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file original="a" '
        f'source-language="en" target-language="{language}"><body>{units}</body></file></xliff>'
    ).encode()


def run_write_best(scorer, *contents):
    documents = [Document(content, f"file{n}") for n, content in enumerate(contents)]
    candidate_sets, out = read_contests(documents), io.BytesIO()
    summary = write_best(
        documents[0], zip(candidate_sets, rank(scorer, candidate_sets), strict=True), out
    )
    return out.getvalue(), summary.replaced_count, summary.held_back


def read_candidates(content):
    candidate_sets = read_contests([Document(content)])
    return [
        dict(zip(c.systems, (x.target for x in c.candidates), strict=True)) for c in candidate_sets
    ]


def test_the_best_of_two_files_keeps_its_tags_whichever_comes_first(scorer):
    files = build_xliff([GOOD[0], BAD[1]]), build_xliff([BAD[0], GOOD[1]])
    assert (
        run_write_best(scorer, *files)
        == run_write_best(scorer, *files[::-1])
        == (build_xliff(GOOD), 1, 0)
    )


def test_a_copy_may_be_sorted_and_numbered_otherwise(scorer):
    other = build_xliff(GOOD[::-1], SOURCES[::-1]).replace(b'<g id="1"', b'<g id="7"')
    assert run_write_best(scorer, build_xliff(BAD), other) == (build_xliff(GOOD), 2, 0)


def test_a_copy_without_tags_does_not_win_over_one_that_has_them(scorer):
    table = "en,de\nPress the red button.,Drücken Sie die rote Taste.\n"
    tagged = build_xliff(['Drück das <g id="1">rote</g> Knopf.'])
    assert run_write_best(scorer, tagged, table.encode()) == (tagged, 0, 0)


def test_approved_targets_and_tags_that_the_file_lacks_are_not_touched(scorer):
    approved = build_xliff(BAD, attributes=' approved="yes"')
    assert run_write_best(scorer, approved, build_xliff(GOOD)) == (approved, 0, 2)
    fixed = build_xliff(BAD, attributes=' translate="no"')
    assert run_write_best(scorer, fixed, build_xliff(GOOD)) == (fixed, 0, 0)
    plain = ["Press the red button."]
    weak = build_xliff(["Morgen regnet es in Bonn."], plain)
    assert run_write_best(scorer, weak, build_xliff(GOOD[:1], SOURCES[:1])) == (weak, 0, 1)


def test_alt_trans_fills_an_empty_target_as_a_draft(scorer):
    extras = [
        f'<alt-trans origin="x"><target>{bad}</target></alt-trans>'
        f'<alt-trans origin="y"><target>{good}</target></alt-trans>'
        for bad, good in zip(BAD, GOOD, strict=True)
    ]
    content, replaced, _ = run_write_best(scorer, build_xliff(["", ""], extras=extras))
    assert replaced == 2
    assert content.replace(b' state="needs-review-translation"', b"") == build_xliff(
        GOOD, extras=extras
    )
    assert {segment.state for segment in Document(content).segments()} == {"draft"}


def test_which_alt_trans_belong_to_a_segment():
    def wrap_in_markers(*texts):
        return " ".join(f'<mrk mtype="seg" mid="{n}">{t}</mrk>' for n, t in enumerate(texts, 1))

    extra = f"""<seg-source>{wrap_in_markers("A.", "B.")}</seg-source>
        <alt-trans origin="mt" mid="2"><target>b2</target></alt-trans>
        <alt-trans origin="mt"><target>{wrap_in_markers("a3", "b3")}</target></alt-trans>
        <alt-trans><target>both at once</target></alt-trans>
        <alt-trans mid="1"><target xml:lang="fr">French</target></alt-trans>
        <alt-trans mid="1" alttranstype="rejected"><target>no</target></alt-trans>
        <alt-trans mid="1"><target/></alt-trans>"""
    assert read_candidates(build_xliff([wrap_in_markers("a1", "b1")], ["A. B."], [extra])) == [
        {"target": "a1", "mt": "a3"},
        {"target": "b1", "mt": "b2", "mt (2)": "b3"},
    ]


def test_which_xliff_2_matches_belong_to_a_segment():
    def build_match(ref, target, more=""):
        texts = f"<source>A b.</source><target>{target}</target>"
        return f'<m:match ref="{ref}" origin="{target}" {more}>{texts}</m:match>'

    matches = (
        build_match("#s1", "segment") + build_match("#all", "marked") + build_match("#part", "part")
    )
    matches += build_match("#s2", "second") + build_match("#s2", "French", 'reference="yes"')
    content = f"""<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en"
        trgLang="de" xmlns:m="urn:oasis:names:tc:xliff:matches:2.0"><file id="f"><unit id="u">
        <m:matches>{matches}</m:matches>
        <segment id="s1"><source><mrk id="all">A <mrk id="part">b</mrk>.</mrk></source></segment>
        <segment id="s2"><source>C.</source></segment></unit></file></xliff>"""
    assert list(map(list, read_candidates(content.encode()))) == [["segment", "marked"], ["second"]]


def test_real_files_give_their_candidates_and_take_the_last(shared):
    file_count = 0
    for path in sorted((shared / "catfiles").glob("o[ck]*/*.xlf")):
        # One of them is not valid UTF-8.
        if b"<alt-trans" not in path.read_bytes() or path.stem == "generalstructure":
            continue
        try:
            candidate_sets = read_contests([document := Document(path)])
        except InputError as error:
            assert "no segment has two translations" in str(error)
            continue
        file_count += 1
        ranked = [(c, _ReversedRanking(len(c.candidates))) for c in candidate_sets]
        summary = write_best(document, ranked, out := io.BytesIO())
        after = Document(out.getvalue()).segments()
        changed = [
            (c, s)
            for c, s in zip(candidate_sets, after, strict=True)
            if s.target != c.segment.target
        ]
        assert len(changed) <= summary.replaced_count
        assert all(s.target in {x.target for x in c.candidates} for c, s in changed)
    assert file_count >= 5


class _ReversedRanking:
    def __init__(self, count):
        self.ranks, self.skipped = range(count, 0, -1), None if count else "no_target"
        self.scores = [100 * index for index in range(count)]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ([build_xliff(GOOD)], "no segment has two translations"),
        ([build_xliff(GOOD), build_xliff(GOOD[:1])], "file1 is not the same job: it lacks 1"),
        ([build_xliff(GOOD), build_xliff(GOOD, language="nl")], "de in file0, nl in file1"),
        ([b'{"source": "a", "candidates": []}\n{"source": "a"}'], "file0, line 2: ranking needs"),
    ],
)
def test_bad_jobs(contents, cause):
    with pytest.raises(InputError, match=cause):
        read_contests([Document(content, f"file{n}") for n, content in enumerate(contents)])


def post_rank_request(daemon, request):
    url = f"{daemon.url}/segscore.v1.Quality/Rank"
    with urllib.request.urlopen(url, json.dumps(request).encode()) as response:
        return json.load(response)


def test_the_command_and_the_daemon_agree_with_the_library(scorer, daemon):
    rankings = list(rank(scorer, read_contests([Document(EXAMPLE)])))
    assert (rankings[0].ranks[0], rankings[1].ranks) == (1, (3, 1, 1))
    command = processes.run_segscore("rank", EXAMPLE, "-f", "jsonl", "--server", daemon.address)
    assert processes.parse_output_rows(command) == [as_dict(ranking) for ranking in rankings]
    assert "No system is clearly the best" in command.stderr
    response = post_rank_request(
        daemon, {"contests": list(map(json.loads, EXAMPLE.read_bytes().splitlines()))}
    )
    assert [tuple(r["ranks"]) for r in response["rankings"]] == [r.ranks for r in rankings]
    assert response["overall"] == as_dict(compare(rankings))


def test_best_through_the_command_and_the_daemon(daemon, tmp_path):
    files = {
        tmp_path / "a.xlf": build_xliff([GOOD[0], BAD[1]]),
        tmp_path / "b.xlf": build_xliff([BAD[0], GOOD[1]]),
    }
    for path, content in files.items():
        path.write_bytes(content)
    arguments = ("rank", *files, "--server", daemon.address, "--best", "-o")
    process = processes.run_segscore(*arguments, tmp_path / "best.xlf")
    assert process.returncode == 0
    assert "5 Liter" in process.stderr and "Sie 2 Liter" in process.stderr
    assert (tmp_path / "best.xlf").read_bytes() == build_xliff(GOOD)
    failed_process = processes.run_segscore(*arguments, tmp_path / "b.xlf")
    assert (failed_process.returncode, "is an input" in failed_process.stderr) == (2, True)
    documents = [{"content": base64.b64encode(content).decode()} for content in files.values()]
    response = post_rank_request(daemon, {"documents": documents, "best": True})
    assert base64.b64decode(response["content"]) == build_xliff(GOOD)
    assert [(r["id"], r["system"]) for r in response["replacements"]] == [("1", "document (2)")]
    assert response["rankings"][0]["systems"] == ["document", "document (2)"]


def test_best_keeps_the_space_that_the_source_ends_in(scorer):
    spaced, bare = (build_xliff([target], ["Press. "]) for target in ("Drücken. ", "Drücken."))
    assert run_write_best(scorer, spaced, bare) == (spaced, 0, 0)


def test_the_command_names_its_own_options(tmp_path):
    (text := tmp_path / "engine.txt").write_text("Guten Morgen.\n")
    assert "add --source-file" in processes.run_segscore("rank", text, text).stderr
    failed_process = processes.run_segscore(
        "rank", EXAMPLE, "--best", "-f", "csv", "-o", tmp_path / "best.xlf"
    )
    assert "omit --format" in failed_process.stderr and not (tmp_path / "best.xlf").exists()
