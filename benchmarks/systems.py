"""Every published system beside its paper's figure. Exits with 1 if a target is missed.

python benchmarks/systems.py DATA_DIRECTORY [wmt12] [features] [protocols] [neural] [grader] [mobil]

The corpora are NTREX and TICO-19, about 5,000 sentences for each pair. Each system has one seed.

wmt12
    English to Spanish effort, from 1 to 5: 1,832 sentences to train and 422 to test. The corpus
    also has 542 human and 4,123 machine translations from the WMT12 ranking task.
features, neural, grader
    Yuan's English to Chinese sentences: 2,998 to train and 529 to test. `quest` uses XGBoost, as
    in the thesis. The set has no pseudo-references or back-translations.
protocols
    The same with the thesis's 1,000 trees: on its split, whose training rows include about eight
    translations of each of the 13 test sources, and then without those rows.
mobil
    The paper's 277 documents are not public, so this uses Yuan's sentences. Fluency is scaled to
    60 points, as in the paper. Every row has a label, so `spreading` has no unlabelled rows.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from segscore import Scorer
from segscore.grading import grade
from segscore.grading.rubric import MAX_PART_POINTS
from segscore.segments import Segment
from segscore_models.data import parallel, wmt12
from segscore_models.data.graded import read_yuan
from segscore_models.data.labelled_table import LabelledSegments
from segscore_models.metrics import compute_mae, compute_pearson
from segscore_models.systems import catalogue
from segscore_models.systems.catalogue import get_system_config
from segscore_models.systems.feature_cache import FeatureCache, build_disjoint_corpus
from segscore_models.systems.folds import assign_source_ids
from segscore_models.systems.label_metrics import evaluate_predictions

MAX_WMT12_MAE = 0.61
RUBRIC = (*MAX_PART_POINTS, "total")
# MAE and DeltaAvg, from Pighin et al.
WMT12 = {"quest": (0.69, 0.55), "upc": (0.71, 0.51), "stacked": (None, None)}
# Pearson for each of RUBRIC, from table 7.3 of Yuan's thesis.
THESIS_FEATURES = {
    "quest": (0.37, 0.35, 0.24, 0.25, 0.36),
    "full": (0.33, 0.24, 0.20, 0.25, 0.33),
    "topncorr": (0.54, 0.55, 0.33, 0.35, 0.53),
    "kbest": (0.39, 0.27, 0.18, 0.18, 0.29),
}
THESIS_NEURAL = {
    "neuraltqe": (0.41, 0.38, 0.30, 0.35, 0.42),
    "neuraltqe-no-attention": (0.22, 0.22, 0.13, 0.16, 0.22),
}
# RMSE of adequacy and of fluency, both out of 60, from table 5 of the MoBiL paper.
MOBIL = {
    ("quest", "svr", "none"): (3.84, 5.94),
    ("quest", "rvm", "none"): (7.54, 9.77),
    ("mobil-core", "svr", "none"): (4.09, 6.32),
    ("mobil-core", "rvm", "none"): (8.27, 9.35),
    ("mobil-core", "svr", "annealing"): (4.32, 6.44),
    ("embeddings", "svr", "none"): (2.26, 2.27),
    ("embeddings", "rvm", "none"): (3.43, 3.25),
    ("mobil", "svr", "none"): (4.30, 6.69),
    ("mobil", "rvm", "none"): (5.37, 8.03),
    ("mobil", "spreading", "none"): (10.76, 7.95),
    ("mobil", "svr", "annealing"): (4.07, 4.69),
}


def print_row(name: str, measured: list[float], published: tuple[float | None, ...]) -> None:
    cells = (
        f"{a:.2f} ({b:.2f})" if b else f"{a:.2f}" for a, b in zip(measured, published, strict=True)
    )
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


@cache
def print_heading(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}")


class SystemsBenchmark:
    def __init__(self, data: Path) -> None:
        self.data, self.engine, self.is_target_met = data, cache(Scorer), True
        self.get_yuan = cache(self._load_yuan)

    def iter_parallel_segments(self, ntrex: str, tico: str) -> Iterator[Segment]:
        news = (parallel.read_ntrex(self.data, split)[ntrex] for split in parallel.NTREX_SPLITS)
        for text in (*news, parallel.read_tico(self.data)[tico]):
            pairs = zip(text.english, text.lines, strict=True)
            yield from (Segment(*pair, "en", text.language) for pair in pairs)

    def _load_yuan(self) -> tuple[LabelledSegments, LabelledSegments, FeatureCache]:
        tables = []
        for sentences in (read_yuan(self.data, "train"), read_yuan(self.data, "test")):
            marks = np.array([sentence.marks for sentence in sentences]).T
            labels = dict(zip(RUBRIC, [*marks, marks.sum(axis=0)], strict=True))
            labels |= {"adequacy": marks[:2].sum(axis=0), "fluency": 1.5 * marks[2:].sum(axis=0)}
            tables.append(LabelledSegments([sentence.segment for sentence in sentences], labels))
        labelled = [*tables[0].segments, *tables[1].segments]
        corpus = build_disjoint_corpus(
            list(self.iter_parallel_segments("zho-CN", "zh")), [], labelled, self.engine
        )
        return tables[0], tables[1], FeatureCache(corpus, self.engine)

    def evaluate_on_yuan(
        self, plan: catalogue.SystemConfig, names: tuple[str, ...], metric: str
    ) -> list[float]:
        train, test, feature_cache = self.get_yuan()
        # Select rows of the same table, so that its cached features are reused.
        every_row = train.select_rows(np.arange(len(train.segments)))
        training_rows = replace(every_row, labels={name: train.labels[name] for name in names})
        predicted = catalogue.train_system(
            plan, training_rows, feature_cache, 0, lambda *_: None
        ).predict(test)
        metrics = evaluate_predictions(predicted, {name: test.labels[name] for name in names})
        return [metrics[name][metric] for name in names]

    def evaluate_wmt12(self) -> None:
        train, test = (wmt12.read_effort(self.data, split) for split in ("train", "test"))
        human, machine = wmt12.read_news(self.data)
        human += self.iter_parallel_segments("spa", "es-LA")
        corpus = build_disjoint_corpus(
            human, machine, [*train.segments, *test.segments], self.engine
        )
        feature_cache, errors = FeatureCache(corpus, self.engine), []
        print_heading("WMT12", "MAE", "DeltaAvg")
        mean = {"effort": np.full(len(test.segments), train.labels["effort"].mean())}
        print_row(
            "the training mean",
            [evaluate_predictions(mean, test.labels)["effort"]["mae"], 0],
            (None, None),
        )
        for name, published in WMT12.items():
            system = catalogue.train_system(
                get_system_config(name), train, feature_cache, 0, lambda *_: None
            )
            predicted, gold = system.predict(test)["effort"], test.labels["effort"]
            metrics = evaluate_predictions({"effort": predicted}, test.labels)["effort"]
            print_row(name, [metrics["mae"], metrics["delta_avg"]], published)
            # A diagnosis, not a result: the offset uses the test labels.
            offset = predicted.mean() - gold.mean()
            print_row(
                f"{name}, less its mean offset of {offset:.2f}",
                [compute_mae(predicted - offset, gold), metrics["delta_avg"]],
                (None, None),
            )
            errors.append(metrics["mae"])
        self.is_target_met = errors[-1] <= MAX_WMT12_MAE
        outcome = "met" if self.is_target_met else "missed"
        print(f"\nThe MAE of stacked is {errors[-1]:.3f}. Target: ≤ {MAX_WMT12_MAE}, {outcome}.")

    def evaluate_features(self) -> None:
        print_heading("Yuan, Pearson", *RUBRIC)
        for name, published in THESIS_FEATURES.items():
            print_row(
                name,
                self.evaluate_on_yuan(
                    get_system_config(name, learner="xgboost"), RUBRIC, "pearson"
                ),
                published,
            )

    def evaluate_protocols(self) -> None:
        train, test, feature_cache = self.get_yuan()
        train_sources, test_sources = np.split(
            assign_source_ids([*train.segments, *test.segments]), [len(train.segments)]
        )
        totals, gold = train.labels["total"], test.labels["total"]
        print_heading("Yuan, Pearson of total", "thesis's split", "unseen sources")
        source_means = [totals[train_sources == source].mean() for source in test_sources]
        print_row("the source's mean", [compute_pearson(source_means, gold), 0], (None, None))
        row_sets = np.arange(len(totals)), np.flatnonzero(~np.isin(train_sources, test_sources))
        tables = [replace(train.select_rows(r), labels={"total": totals[r]}) for r in row_sets]
        for name in ("quest", "full", "topncorr"):
            config = get_system_config(name, learner="xgboost-1000")
            systems = (
                catalogue.train_system(config, table, feature_cache, 0, lambda *_: None)
                for table in tables
            )
            measured = [compute_pearson(system.predict(test)["total"], gold) for system in systems]
            print_row(name, measured, (THESIS_FEATURES[name][-1], None))

    def evaluate_neural(self) -> None:
        print_heading("Yuan, Pearson", *RUBRIC)
        for name, published in THESIS_NEURAL.items():
            print_row(
                name, self.evaluate_on_yuan(get_system_config(name), RUBRIC, "pearson"), published
            )

    def evaluate_grader(self) -> None:
        print_heading("Yuan, Pearson", *RUBRIC)
        test = self.get_yuan()[1]
        marks = [graded.marks for graded in grade(self.engine(), test.segments)]
        predicted = {n: np.array([getattr(m, n, np.nan) for m in marks]) for n in RUBRIC}
        metrics = evaluate_predictions(predicted, {name: test.labels[name] for name in RUBRIC})
        print_row(
            "`segscore grade`", [metrics[n]["pearson"] for n in RUBRIC], (None,) * len(RUBRIC)
        )

    def evaluate_mobil(self) -> None:
        names, (train, test, _) = ("adequacy", "fluency"), self.get_yuan()
        print_heading("MoBiL, RMSE", *names)
        means = {
            name: np.full(len(test.segments), train.labels[name].mean()) for name in test.labels
        }
        print_row(
            "the training mean",
            [evaluate_predictions(means, test.labels)[n]["rmse"] for n in names],
            (None, None),
        )
        for (features, learner, selection), published in MOBIL.items():
            plan = get_system_config("mobil", (features,), learner, selection)
            name = f"{features}, {learner}, {selection}".removesuffix(", none")
            print_row(name, self.evaluate_on_yuan(plan, names, "rmse"), published)


def main(data: str, *names: str) -> int:
    run = SystemsBenchmark(Path(data))
    parts: dict[str, Callable[[], None]] = {
        "wmt12": run.evaluate_wmt12,
        "features": run.evaluate_features,
        "protocols": run.evaluate_protocols,
        "neural": run.evaluate_neural,
        "grader": run.evaluate_grader,
        "mobil": run.evaluate_mobil,
    }
    print("The papers' figures are in brackets.")
    for name, run_part in parts.items():
        if name in names or not names:
            run_part()
    return 0 if run.is_target_met else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
