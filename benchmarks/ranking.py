"""Ranking beside its targets. Exits with 1 if one is missed.

python benchmarks/ranking.py DATA_DIRECTORY [wmt12] [methods] [esa] [margin] [speed]

wmt12: agreement with people on the rows whose source number divides by five. Kendall's tau is
WMT12's: pairs that people tied or split evenly on are excluded, and a predicted tie is an error.
In NDCG, a candidate that people put above n others gains 2^n - 1. Avramidis's figures are
cross-validated on seven years of the task, so they are not on the same rows.

methods: that paper's features and learners, trained on the same rows as the shipped ranker. This
needs the `systems` extra, and spaCy's pipelines for English, French, German and Spanish. spaCy's
dependencies replace a PCFG, two rules LanguageTool, and exact matches METEOR's stems and synonyms.
The trigram and IBM-1 models are built from the 1,997 sentences of NTREX.

esa: picking for each paragraph against keeping one of 10 to 15 systems, on 17 WMT24 documents that
nothing was fitted on. The best system in hindsight gains from the raters' noise.

margin: how often people preferred the higher-ranked translation, by its lead in score, excluding
their ties. `MIN_REPLACEMENT_MARGIN` was chosen on the same pairs.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from terms import TargetResult, report_targets

from segscore import Scorer
from segscore.engine import Engine
from segscore.ranking import Candidate, CandidateSet, Ranking, RankOptions, compare, rank
from segscore.ranking.best import MIN_REPLACEMENT_MARGIN
from segscore.ranking.ranks import RankMethod
from segscore_models.evaluation.table import MetricTable, add_mean_row, format_markdown_table
from segscore_models.ranking import pairwise
from segscore_models.ranking.feature_sets import extract_paper_features, load_news_corpus
from segscore_models.ranking.judgements import (
    WMT12_REPORTING,
    WMT12_TRAINING,
    JudgedBatch,
    read_esa,
    read_wmt12,
)
from segscore_models.ranking.metrics import BatchPredictions, compute_ndcg, compute_tau

# Table 2, the augmented system.
PUBLISHED_TAUS = {
    "de-en": 0.28,
    "en-de": 0.17,
    "es-en": 0.22,
    "en-es": 0.12,
    "fr-en": 0.19,
    "en-fr": 0.21,
}
METHODS: tuple[RankMethod, ...] = ("score", "combined")
LEARNERS = {
    "logistic regression": pairwise.fit_logistic_regression,
    "gradient boosting": pairwise.fit_gradient_boosting,
}
# The WMT12 rows that are neither fitted on nor reported.
WMT12_DEV = (3,)
MARGINS = (0, 2, 5, 10, 15, 20, 25, 30, 40)
MIN_REPLACEMENT_PRECISION = 0.8


def _rank_batches(
    engine: Engine, batches: Sequence[JudgedBatch], method: RankMethod
) -> list[Ranking]:
    candidate_sets = (
        CandidateSet(
            b.build_segments()[0], tuple(map(Candidate, b.targets, b.systems, strict=True))
        )
        for b in batches
    )
    return list(rank(engine, candidate_sets, RankOptions(method)))


def _get_negated_ranks(rankings: Sequence[Ranking]) -> BatchPredictions:
    return [-np.array(ranking.ranks, float) for ranking in rankings]


def measure_wmt12(engine: Engine, data: Path) -> Iterator[TargetResult]:
    reporting, table = read_wmt12(data, WMT12_REPORTING), {}
    for direction, published in PUBLISHED_TAUS.items():
        batches = [batch for batch in reporting if batch.direction == direction]
        predicted_scores = {
            method: _get_negated_ranks(_rank_batches(engine, batches, method)) for method in METHODS
        }
        table[direction] = {
            "paper's tau": published,
            **{
                f"{method} {name}": metric(batches, predicted_scores[method])
                for name, metric in (("tau", compute_tau), ("ndcg", compute_ndcg))
                for method in METHODS
            },
        }
    table = add_mean_row(table)
    print(format_markdown_table("wmt12-rank", table), end="\n\n")
    mean_tau = table["mean"]["combined tau"]
    yield "Mean tau on wmt12-rank", mean_tau, "≥ 0.30", mean_tau >= 0.30


def compare_methods(engine: Engine, data: Path) -> Iterator[TargetResult]:
    """Compare feature sets and learners. As in the paper, each direction has its own models."""
    training, reporting = read_wmt12(data, WMT12_TRAINING), read_wmt12(data, WMT12_REPORTING)
    taus: MetricTable = defaultdict(dict)
    ndcgs: dict[str, list[float]] = defaultdict(list)
    for direction in PUBLISHED_TAUS:
        train_batches, test_batches = (
            [b for b in part if b.direction == direction] for part in (training, reporting)
        )
        # Where all the candidates are one text, every method gives a tie.
        identical_batches = [batch for batch in test_batches if len(batch.distinct) == 1]
        train_batches, test_batches = (
            [b for b in part if len(b.distinct) > 1] for part in (train_batches, test_batches)
        )
        papers, basic = extract_paper_features(
            train_batches + test_batches, load_news_corpus(data, direction)
        )
        plain = pairwise.extract_batch_features(engine, train_batches + test_batches)
        both = [
            pairwise.FeaturizedBatch(
                batch,
                [
                    network_features | paper_row
                    for network_features, paper_row in zip(rows, paper, strict=True)
                ],
            )
            for (batch, rows), paper in zip(plain, papers, strict=True)
        ]
        train, test, augmented = (
            both[: len(train_batches)],
            both[len(train_batches) :],
            list(papers[0][0]),
        )
        sets = {
            "basic": basic,
            "augmented": augmented,
            "RFECV": pairwise.select_features(
                pairwise.compute_differences(train, augmented), augmented
            ),
            "augmented and network": list(both[0].rows[0]),
            "plain install": list(plain[0].rows[0]),
        }
        print(f"RFECV keeps {len(sets['RFECV'])} of {len(augmented)} features for {direction}.")
        for name, names in sets.items():
            differences = pairwise.compute_differences(train, names)
            for learner_name, learner in LEARNERS.items():
                predicted_scores = [*pairwise.predict(test, names, learner(differences, names))]
                predicted_scores += [np.zeros(len(batch.targets)) for batch in identical_batches]
                row = f"{name}, {learner_name}"
                taus[row][direction] = compute_tau(
                    test_batches + identical_batches, predicted_scores
                )
                ndcgs[row].append(compute_ndcg(test_batches + identical_batches, predicted_scores))
    table = {
        n: r | {"mean": fmean(r.values()), "mean ndcg": fmean(ndcgs[n])} for n, r in taus.items()
    }
    print(format_markdown_table("tau", table), end="\n\n")
    yield from ()


def _compute_system_means(batches: Sequence[JudgedBatch]) -> dict[str, float]:
    scores = defaultdict(list)
    for batch in batches:
        for system, score in zip(batch.systems, batch.human, strict=True):
            scores[system].append(score)
    return {system: fmean(values) for system, values in scores.items()}


def _get_human_score(batch: JudgedBatch, system: str) -> float:
    return batch.human[batch.systems.index(system)]


def measure_esa(engine: Engine, data: Path) -> Iterator[TargetResult]:
    """Print mean human scores on the test paragraphs that were rated for every system."""
    test, training = read_esa(data, "test"), read_esa(data, "train")
    table: MetricTable = {}
    gaps: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for direction in sorted({batch.direction for batch in test}):
        earlier = _compute_system_means(
            [batch for batch in training if batch.direction == direction]
        )
        batches = [b for b in test if b.direction == direction and set(b.systems) == set(earlier)]
        means, rankings = (
            _compute_system_means(batches),
            {m: _rank_batches(engine, batches, m) for m in METHODS},
        )
        selected_systems = {
            "best system in hindsight": max(means, key=means.__getitem__),
            "best system on other documents": max(earlier, key=earlier.__getitem__),
            "our best system": compare(rankings["combined"]).standings[0].system,
        }
        scores = {"mean system": [fmean(batch.human) for batch in batches]}
        scores |= {
            name: [_get_human_score(b, system) for b in batches]
            for name, system in selected_systems.items()
        }
        for method, ranked in rankings.items():
            top_scores = (
                np.array(b.human)[np.array(r.ranks) == 1]
                for b, r in zip(batches, ranked, strict=True)
            )
            scores[f"picked by {method}"] = [first.mean() for first in top_scores]
        table[direction] = {"paragraphs": len(batches)} | {n: fmean(s) for n, s in scores.items()}
        for name in list(scores)[:3]:
            for batch, picked_score, baseline_score in zip(
                batches, scores["picked by combined"], scores[name], strict=True
            ):
                gaps[name][batch.group].append(picked_score - baseline_score)
    weights = [row["paragraphs"] for row in table.values()]
    table["all"] = {n: fmean([r[n] for r in table.values()], weights) for n in table[direction]}
    table["all"]["paragraphs"] = sum(weights)
    print(format_markdown_table("wmt24-esa", table), end="\n\n")
    for name, by_document in gaps.items():
        totals = np.array(
            [(sum(document_gaps), len(document_gaps)) for document_gaps in by_document.values()]
        )
        resampled = np.random.default_rng(0).choice(totals, (2000, len(totals))).sum(axis=1)
        low, high = np.quantile(resampled[:, 0] / resampled[:, 1], [0.025, 0.975])
        print(f"Picked less {name}, resampling {len(totals)} documents: {low:+.1f} to {high:+.1f}")
    print()
    yield from ()


def _sample_batches(batches: Sequence[JudgedBatch], max_segment_count: int) -> list[JudgedBatch]:
    sample = []
    for index in np.random.default_rng(0).permutation(len(batches)):
        max_segment_count -= len(batches[index].distinct)
        if max_segment_count < 0:
            break
        sample.append(batches[index])
    return sample


def _compare_pairs(engine: Engine, batches: Sequence[JudgedBatch]) -> Iterator[tuple[float, bool]]:
    """Yield the score lead of each pair's higher-ranked target, and whether people preferred it."""
    for batch, ranking in zip(batches, _rank_batches(engine, batches, "combined"), strict=True):
        for better, worse in batch.preferences:
            lead = ranking.scores[better] - ranking.scores[worse]
            if ranking.ranks[better] != ranking.ranks[worse]:
                is_correct = ranking.ranks[better] < ranking.ranks[worse]
                yield (lead if is_correct else -lead), is_correct


def measure_margin(engine: Engine, data: Path) -> Iterator[TargetResult]:
    """The precision of `rank --best` replacements at each score margin, on 2,500 dev segments."""
    samples = {
        "wmt12-rank": _sample_batches(read_wmt12(data, WMT12_DEV), 1500),
        "wmt24-esa": _sample_batches(read_esa(data, "dev"), 1000),
    }
    pairs = {name: list(_compare_pairs(engine, batches)) for name, batches in samples.items()}
    pairs["all"] = [pair for dataset_pairs in pairs.values() for pair in dataset_pairs]
    table: MetricTable = defaultdict(dict)
    for margin in sorted({*MARGINS, MIN_REPLACEMENT_MARGIN}):
        for name, dataset_pairs in pairs.items():
            outcomes = [is_correct for lead, is_correct in dataset_pairs if lead >= margin]
            table[str(margin)][f"{name} pairs"] = len(outcomes)
            table[str(margin)][f"{name} precision"] = fmean(outcomes or [0])
    print(format_markdown_table("margin", table), end="\n\n")
    precision = table[str(MIN_REPLACEMENT_MARGIN)]["all precision"]
    yield (
        f"Precision of replacements at a margin of {MIN_REPLACEMENT_MARGIN}",
        precision,
        f"≥ {MIN_REPLACEMENT_PRECISION}",
        precision >= MIN_REPLACEMENT_PRECISION,
    )


def measure_speed(engine: Engine, data: Path) -> Iterator[TargetResult]:
    batches = read_wmt12(data, WMT12_REPORTING)[::15]
    segments = [segment for batch in batches for segment in batch.build_segments()]
    _rank_batches(engine, batches[::20], "combined")
    start = time.process_time()
    engine.score(segments)
    middle = time.process_time()
    compare(_rank_batches(engine, batches, "combined"))
    ratio = (time.process_time() - middle) / (middle - start)
    yield (
        f"CPU time of ranking {len(segments)} candidates over scoring them",
        ratio,
        "< 1.5",
        ratio < 1.5,
    )


def main(data: Path, names: list[str]) -> int:
    parts = {
        "wmt12": measure_wmt12,
        "methods": compare_methods,
        "esa": measure_esa,
        "speed": measure_speed,
        "margin": measure_margin,
    }
    engine = Scorer()
    return report_targets(
        [target_result for name in names or parts for target_result in parts[name](engine, data)]
    )


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
