"""Term extraction beside its targets. Exits with 1 if one is missed.

python benchmarks/terms.py DATA_DIRECTORY [acter] [planted] [speed]

acter: needs the `train` extra. The heart-failure corpus is compared with its full term list,
without named entities, by exact spelling in lower case. The forests are trained on the other three
domains in all three languages. The protocol of Yuan's "Human Translation Quality Estimation"
counts only candidates that recur, uses the ten statistics, and trains on as many non-terms as
terms, here of one language. Its own F1, on other corpora, is 0.82 to 0.86 within a domain and 0.40
to 0.75 across domains; it does not say whether its test sets were balanced.

planted: six or seven terms in 600 professionally translated TICO-19 segments each get a synonym in
one segment. This set guided the design of the alignment. The other reported terms are the
translators' own variation and false alarms, which are not distinguished.

speed: CPU time for a 100,000-word English-Spanish XLIFF file, on one thread.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

from speed import COMMAND, write_xliff

from segscore import Scorer, Segment
from segscore.documents import Document
from segscore.terms import find_terms
from segscore.terms.statistics import THESIS_STATISTICS
from segscore_models.data import parallel
from segscore_models.evaluation.table import format_markdown_table
from segscore_models.terms import acter
from segscore_models.terms.thesis import evaluate_thesis_protocol
from segscore_models.terms.training import label_candidates, train_forest

# A metric's name, its value, its target, and whether it is met.
TargetResult = tuple[str, float, str, bool]

INJECTION_SEGMENT_COUNT = 600
# A source term, the prefix of its usual translation, and a synonym that a model chose.
SYNONYM_INJECTIONS = {
    "es-LA": "antibod anticuerpo inmunoglobulina, vaccine vacuna inoculación, "
    "symptom síntoma indicio, outbreak brote estallido, cytokine cito interleu, "
    "pneumonia neumonía pulmonía, pathogen patógeno microbio",
    "ru": "antibod антител иммуноглобулин, vaccine вакцин прививк, symptom симптом признак, "
    "outbreak вспышк волн, epidemic эпидеми поветри, pathogen патоген возбудител",
    "zh": "antibod 抗体 免疫球蛋白, vaccine 疫苗 预防针, symptom 症状 病征, host 宿主 寄主, "
    "prognosis 预后 转归, steroid 类固醇 甾体, pathogen 病原体 致病菌",
}


def measure_acter(data: Path) -> Iterator[TargetResult]:
    training = {
        language: [
            label_candidates(domain.candidates, domain.terms)
            for domain in (
                acter.read_domain(data, language, name) for name in acter.TRAINING_DOMAINS
            )
        ]
        for language in acter.LANGUAGES
    }
    pooled = [corpus for corpora in training.values() for corpus in corpora]
    systems = {
        "default": (None, 0.33),
        "forest": (train_forest(pooled), 0.40),
        "forest on the ten statistics alone": (train_forest(pooled, THESIS_STATISTICS), None),
    }
    full, protocol = {}, {}
    for language in acter.LANGUAGES:
        test = acter.read_domain(data, language, acter.REPORTING_DOMAIN)
        for name, (forest, min_f1) in systems.items():
            precision, recall, f1 = test.evaluate_extraction(forest)
            full[f"{language}, {name}"] = {"precision": precision, "recall": recall, "f1": f1}
            if min_f1:
                yield f"F1 on heart failure, {language}, {name}", f1, f"≥ {min_f1}", f1 >= min_f1
        protocol[language] = evaluate_thesis_protocol(
            training[language], label_candidates(test.candidates, test.terms)
        )
    print(format_markdown_table("full term list", full), end="\n\n")
    print(format_markdown_table("F1 by the thesis's protocol", protocol), end="\n\n")


def _build_segments(text: parallel.ParallelText) -> list[Segment]:
    pairs = enumerate(zip(text.english, text.lines, strict=True))
    return [Segment(source, target, "en", text.language, str(i)) for i, (source, target) in pairs]


def measure_injected_synonyms(data: Path) -> Iterator[TargetResult]:
    """Inject each term's synonym in the middle one of the segments that have the term once."""
    scorer, texts, table = Scorer(), parallel.read_tico(data), {}
    for name, injections in SYNONYM_INJECTIONS.items():
        job, changed = _build_segments(texts[name])[:INJECTION_SEGMENT_COUNT], []
        for term, usual, synonym in map(str.split, injections.split(",")):
            word = re.compile(rf"(?<![\w-]){term}(?:y|ies|s)?(?![\w-])")
            matching_segments = [
                s for s in job if len(word.findall(s.source)) == 1 == s.target.count(usual)
            ]
            if len(matching_segments) > 1:
                selected = matching_segments[len(matching_segments) // 2]
                job[int(selected.id)] = replace(
                    selected, target=selected.target.replace(usual, synonym)
                )
                changed.append((term, synonym, selected.id))
        found = find_terms(scorer, job)
        reported = [(t.source, r) for t in found if t.inconsistent for r in t.renderings]
        detected_count = sum(
            any(
                term in source
                and synonym in translation.target
                and segment_id in {s.id for s in translation.segments}
                for source, translation in reported
            )
            for term, synonym, segment_id in changed
        )
        table[f"en-{name}"] = {
            "planted": len(changed),
            "found": detected_count,
            "terms": len(found),
            "paired": sum(bool(term.target) for term in found),
            "inconsistent": sum(term.inconsistent for term in found),
        }
    print(format_markdown_table("planted synonyms", table), end="\n\n")
    example = Document(Path(__file__).parent.parent / "examples" / "brakes.de.csv")
    flagged = [term.source for term in find_terms(scorer, example.segments()) if term.inconsistent]
    yield "Terms reported in the example", len(flagged), "the one", flagged == ["brake caliper"]
    detection_rate = sum(r["found"] for r in table.values()) / sum(
        r["planted"] for r in table.values()
    )
    yield "Planted synonyms found", detection_rate, "≥ 0.5", detection_rate >= 0.5


def _measure_cpu_seconds(*arguments: object) -> float:
    before = os.times()
    subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, check=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def measure_speed(data: Path) -> Iterator[TargetResult]:
    texts = [
        parallel.read_tico(data)["es-LA"],
        *(parallel.read_ntrex(data, s)["spa"] for s in ("train", "test")),
    ]
    segments = [segment for text in texts for segment in _build_segments(text)]
    words = accumulate(len(segment.source.split()) for segment in segments)
    job = [segment for segment, total in zip(segments, words, strict=True) if total <= 100_000]
    with TemporaryDirectory() as directory:
        path = write_xliff(Path(directory, "job.xlf"), job)
        source_only_path = write_xliff(
            Path(directory, "bare.xlf"), [replace(s, target="") for s in job]
        )
        score, terms, untranslated = (
            _measure_cpu_seconds(command, file, "--format", "jsonl", "--threads", 1)
            for command, file in (("score", path), ("terms", path), ("terms", source_only_path))
        )
    print(f"CPU seconds for {sum(len(s.source.split()) for s in job):,} words: score {score:.1f},")
    print(f"terms {terms:.1f}, terms before translation {untranslated:.1f}\n")
    yield "Time of terms over time of score", terms / score, "< 2", terms < 2 * score


def report_targets(target_results: list[TargetResult]) -> int:
    print("| Measure | Figure | Target | Met |\n|---|--:|--:|---|")
    for name, value, target, is_met in target_results:
        print(f"| {name} | {value:.3f} | {target} | {'yes' if is_met else 'no'} |")
    return 0 if all(is_met for *_, is_met in target_results) else 1


def main(data: Path, names: list[str]) -> int:
    parts = {"acter": measure_acter, "planted": measure_injected_synonyms, "speed": measure_speed}
    return report_targets(
        [target_result for name in names or parts for target_result in parts[name](data)]
    )


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
