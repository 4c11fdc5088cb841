"""Estimates of post-editing time beside their targets. Exits with 1 if one is missed.

python benchmarks/effort.py DATA_DIRECTORY

Segments: Pearson correlations on the WMT18 development sets and on IWSLT19 (English to Spanish).
WMT18 is left out of fitting, and IWSLT19 is not. The thesis trains a network on each set.
"Sum over real" and the jobs exclude times above five minutes plus 30 seconds a word.

Jobs: each trial calibrates on 200 of one editor's segments and estimates the total of 100 others.
There are 200 trials for each of IWSLT19's five editors, and for each WMT18 editor with at least
400 rows in the held-out tenth of the training files. The flat rate is fitted on the same rows,
without the same breaks. The targets apply to jobs drawn by MT system, of which there are 43. Jobs
drawn by real edits select on the outcome, so they are harder than any real job.

Coverage is that of the 80% interval, which was widened on WMT18's held-out rows. It is higher
without a profile, because these editors are near the average and that interval allows for slower
ones.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from segscore import Result, Scorer
from segscore.engine import Engine
from segscore.planning.calibrating.regression import (
    TimingSamples,
    estimate_no_break_probabilities,
    fit_profile,
)
from segscore.planning.effort_estimate import EffortEstimate
from segscore.planning.profiles import Profile, get_default_profile
from segscore.scoring.postprocessing.effort import TargetEffort, add_effort, load_shipped_effort
from segscore.word_count import count_words
from segscore_models.effort import data as timed
from segscore_models.effort.data import TimedEdit
from segscore_models.metrics import compute_pearson

JOB_SIZE, CALIBRATION_SIZE, TRIAL_COUNT = 100, 200, 200
# Table 7.8 of Yuan's "Human Translation Quality Estimation": time and keystrokes.
THESIS = {
    "en_de.nmt": (0.44, 0.40),
    "en_de.smt": (0.35, 0.42),
    "de_en.smt": (0.41, 0.33),
    "en_cs.smt": (0.55, 0.73),
}

Scored = list[tuple[TimedEdit, Result]]
Indices = NDArray[np.int64]
# Takes an editor's rows, and returns the indices of those in one job.
JobSampler = Callable[[Sequence[TimedEdit], np.random.Generator], Indices]


def score_rows(engine: Engine, rows: Iterable[TimedEdit]) -> Scored:
    listed = list(rows)
    return list(zip(listed, engine.stream(row.segment for row in listed), strict=True))


def print_table(header: str, rows: Iterable[Sequence[object]]) -> None:
    print(f"| {header} |\n|---|{'--:|' * header.count('|')}")
    for row in rows:
        print("|", " | ".join(f"{x:.2f}" if isinstance(x, float) else str(x) for x in row), "|")
    print()


def compute_correlations(scored: Scored) -> list[float]:
    """Return a table row for `scored`. Only the column that says so uses the editor's speed."""
    effort, rows = load_shipped_effort(), [row for row, _ in scored]
    actual, words, seconds, source_only = np.array(
        [
            (
                max(row.seconds, 1),
                max(count_words(r.source), 1),
                r.seconds,
                effort.estimate_seconds(r.source, r.source_lang),
            )
            for row, r in scored
        ]
    ).T
    log = np.log(actual)
    # Each row's editor speed is estimated from that editor's other rows.
    editors, residuals = timed.encode_editors(rows), log - np.log(seconds)
    log_speed = (editors @ (residuals @ editors) - residuals) / (editors @ editors.sum(0) - 1)
    work = np.array([row.has_plausible_time for row in rows])
    return [
        *(
            compute_pearson(np.log(x), log)
            for x in (words, source_only, seconds, seconds * np.exp(log_speed))
        ),
        compute_pearson(seconds, actual),
        compute_pearson([r.keystrokes for _, r in scored], [row.keystrokes for row in rows]),
        float(seconds[work].sum() / actual[work].sum()),
    ]


def group_by_editor(scored: Scored) -> list[Scored]:
    editors = defaultdict(list)
    for row, result in scored:
        if row.has_plausible_time:
            editors[row.group, row.editor].append((row, result))
    return list(editors.values())


def sample_randomly(rows: Sequence[TimedEdit], rng: np.random.Generator) -> Indices:
    return rng.permutation(len(rows))[:JOB_SIZE]


def sample_by_system(rows: Sequence[TimedEdit], rng: np.random.Generator) -> Indices:
    """Sample the `rows` of MT systems that are adjacent in the human ranking."""
    _, systems = np.unique([row.system for row in rows], return_inverse=True)
    means = np.bincount(systems, [row.quality or 0 for row in rows]) / np.bincount(systems)
    start = rng.integers(len(rows) - JOB_SIZE + 1)
    return np.lexsort((rng.random(len(rows)), means[systems]))[start : start + JOB_SIZE]


def sample_by_edit_rate(rows: Sequence[TimedEdit], rng: np.random.Generator) -> Indices:
    """Sample `rows`, taking 10% to 90% from the half that the editor changed most."""
    order = np.lexsort((rng.random(len(rows)), [row.hter or 0 for row in rows]))
    light, heavy = map(rng.permutation, np.array_split(order, 2))
    count = rng.integers(JOB_SIZE // 10, JOB_SIZE * 9 // 10 + 1)
    return np.r_[light[: JOB_SIZE - count], heavy[:count]]


def is_within_interval(profile: Profile, job: TimingSamples) -> bool:
    estimates = job.estimate_seconds(profile)
    low, high = profile.compute_interval(estimates.sum(), estimates @ estimates)
    return bool(low <= job.actual.sum() <= high)


def simulate_jobs(
    editor: Scored, sample_job: JobSampler, break_probability: float
) -> Iterator[list[float]]:
    rng, timings = np.random.default_rng(0), [row for row, _ in editor]
    rows = TimingSamples.from_estimates(
        [row.seconds for row in timings],
        [EffortEstimate.from_segment(row.segment, result) for row, result in editor],
        [count_words(row.segment.source) for row in timings],
        [""] * len(editor),
    )
    for _ in range(TRIAL_COUNT):
        job_indices = sample_job(timings, rng)
        others = rng.permutation(np.setdiff1d(np.arange(len(editor)), job_indices))
        job, calibration_rows = rows[job_indices], rows[others[:CALIBRATION_SIZE]]
        calibration_rows.actual[:] += (
            rng.random(CALIBRATION_SIZE) < break_probability
        ) * rng.uniform(300, 1800, CALIBRATION_SIZE)
        profile = fit_profile(calibration_rows, estimate_no_break_probabilities(calibration_rows))
        flat_rate = 3600 * job.words.sum() / profile.words_per_hour
        errors = np.array([job.estimate_seconds(profile).sum(), flat_rate]) / job.actual.sum() - 1
        yield [
            *errors,
            is_within_interval(profile, job),
            is_within_interval(get_default_profile(), job),
        ]


def evaluate_jobs(
    editors: Sequence[Scored], sample_job: JobSampler, break_probability: float = 0
) -> list[float]:
    """Return the errors and interval coverages of simulated jobs, in percent.

    In order: the median errors of the model and of the flat rate, the mean error of the
    model, and the coverage with and without a profile.
    """
    model_error, flat_rate, *covered = (
        100
        * np.array([t for e in editors for t in simulate_jobs(e, sample_job, break_probability)]).T
    )
    return [
        np.median(abs(model_error)),
        np.median(abs(flat_rate)),
        model_error.mean(),
        *np.mean(covered, 1),
    ]


def measure_overhead(engine: Engine, scored: Scored) -> float:
    """Return the CPU time of the effort estimates, as a percentage of that of scoring."""
    weights = TargetEffort.from_bytes(engine.get_small_model("effort"))
    start = time.process_time()
    results = engine.score(row.segment for row, _ in scored[:300])
    middle = time.process_time()
    for result in results:
        add_effort(result, weights)
    return 100 * (time.process_time() - middle) / (middle - start)


def main(engine: Engine, data: Path) -> int:
    dev = {
        n: score_rows(engine, map(timed.detokenize_row, timed.read_wmt18(data, n, "dev")))
        for n in THESIS
    }
    iwslt = score_rows(engine, timed.read_iwslt19(data))
    correlations_by_set = {name: compute_correlations(scored) for name, scored in dev.items()}
    mean = np.mean(list(correlations_by_set.values()), 0).tolist()
    print_table(
        "Set | Log time: word count | Source only | segscore | With the editor's pace "
        "| Raw time | Keystrokes | Sum over real | Thesis: time | Thesis: keystrokes",
        [
            *((f"WMT18 {name}", *correlations_by_set[name], *THESIS[name]) for name in THESIS),
            ("Mean", *mean, *np.mean(list(THESIS.values()), 0).tolist()),
            ("IWSLT19", *compute_correlations(iwslt), "", ""),
        ],
    )
    unseen = defaultdict(list)
    for row in timed.read_wmt18_job_rows(data):
        unseen[row.group, row.editor].append(row)
    wmt18 = [
        score_rows(engine, map(timed.detokenize_row, r[:500]))
        for r in unseen.values()
        if len(r) >= 400
    ]
    editors = group_by_editor(iwslt)
    measured = {
        "IWSLT19, by MT system": evaluate_jobs(editors, sample_by_system),
        "The same, with a break in 5% of the calibration rows": evaluate_jobs(
            editors, sample_by_system, 0.05
        ),
        "IWSLT19, at random": evaluate_jobs(editors, sample_randomly),
        "IWSLT19, by real edits": evaluate_jobs(editors, sample_by_edit_rate),
        "WMT18, at random": evaluate_jobs(wmt18, sample_randomly),
        "WMT18, by real edits": evaluate_jobs(wmt18, sample_by_edit_rate),
    }
    print_table(
        "Jobs | Median error, % | Flat rate | Mean error | Coverage, % | With no profile",
        ((name, *(f"{x:.1f}" for x in metrics)) for name, metrics in measured.items()),
    )
    model_error, flat_rate, _, coverage, _ = measured["IWSLT19, by MT system"]
    gain, overhead_percent = mean[2] - mean[0], measure_overhead(engine, iwslt)
    targets = [
        ("Pearson on log time, gain over the word count", gain, "≥ 0.10", gain >= 0.1),
        ("Median error of a job, %", model_error, "≤ 12", model_error <= 12),
        (
            "The same, over that of a flat rate",
            model_error / flat_rate,
            "≤ 0.75",
            model_error <= 0.75 * flat_rate,
        ),
        ("Coverage of the 80% interval, %", coverage, "75-85", 75 <= coverage <= 85),
        ("Time of the estimates, % of scoring", overhead_percent, "≤ 2", overhead_percent <= 2),
    ]
    print_table(
        "Measure | Figure | Target | Met", ((*t, "yes" if met else "no") for *t, met in targets)
    )
    return 0 if all(met for *_, met in targets) else 1


if __name__ == "__main__":
    with Scorer() as scorer:
        sys.exit(main(scorer, Path(sys.argv[1])))
