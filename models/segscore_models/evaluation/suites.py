"""The evaluation suites that produce the metrics in docs/accuracy.md."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from pathlib import Path
from random import Random
from statistics import fmean

from segscore.errors import InputError
from segscore.planning.routing import RouteOptions, assign_lanes
from segscore.results import Result
from segscore.scoring.pipeline import Pipeline
from segscore_models.data import contrast, datasets, parallel, wordnet
from segscore_models.data.example import ErrorSpan, Example, Split, compute_overlap_mask
from segscore_models.evaluation.table import MetricTable, add_mean_row
from segscore_models.metrics import compute_calibration_error, compute_pearson, compute_spearman
from segscore_models.synthetic.aligner import align_examples
from segscore_models.synthetic.corruption import make_clean_example
from segscore_models.synthetic.errors import ERROR_RULES
from segscore_models.synthetic.injection import ErrorInjector

ScoredExamples = list[tuple[Example, Result]]

# The attention baseline marks a word whose weight is at least this multiple of the uniform weight.
MIN_RELATIVE_ATTENTION = 1.1
PAIRS_PER_KIND = 200
PUBLISH_RISK = 0.05
SENIOR_FRACTIONS, TARGET_SENIOR_FRACTION = (0.1, 0.2, 0.3, 0.5), 0.2
# Smaller groups give correlations that are mostly noise.
MIN_GROUP_ROWS = 100


@dataclass(frozen=True)
class EvaluationRun:
    scorer: Pipeline
    data_directory: Path
    split: Split
    report: Callable[[str, int, int], None]

    def score_examples(
        self, label: str, examples: Sequence[Example], attention: bool = False
    ) -> ScoredExamples:
        results = self.scorer.stream((e.segment for e in examples), attention=attention)
        scored = []
        for example, result in zip(examples, results, strict=True):
            scored.append((example, result))
            self.report(label, len(scored), len(examples))
        return scored

    def score_by_group(
        self, label: str, examples: Sequence[Example], attention: bool = False
    ) -> dict[str, ScoredExamples]:
        groups: dict[str, ScoredExamples] = {}
        for example, result in self.score_examples(label, examples, attention):
            if result.score is not None:
                groups.setdefault(example.group, []).append((example, result))
        return groups

    def score_dataset(self, name: str, attention: bool = False) -> dict[str, ScoredExamples]:
        return self.score_by_group(
            name, datasets.load_dataset(self.data_directory, name, self.split), attention
        )


def _compute_agreement(
    scored: ScoredExamples,
    result_field: str,
    label_field: str,
    metric: Callable[..., float] = compute_pearson,
) -> float:
    return metric(
        [getattr(r, result_field) for _, r in scored], [getattr(e, label_field) for e, _ in scored]
    )


def _compute_segment_metrics(scored: ScoredExamples) -> dict[str, float]:
    return {
        "da_pearson": _compute_agreement(scored, "score", "quality"),
        "hter_pearson": _compute_agreement(scored, "hter", "hter"),
    }


def _compute_word_metrics(scored: ScoredExamples) -> dict[str, float]:
    gold, highlighted, attended = [], [], []
    for example, result in scored:
        words = example.target_words
        error_ranges = {(span.start, span.end) for span in example.target_spans or ()}
        gold += [word in error_ranges for word in words]
        highlighted += compute_overlap_mask(
            words, [h for h in result.highlights if h.side == "target"]
        )
        weights = [word for word in result.attention if word.side == "target"]
        attended_spans = [
            ErrorSpan(w.start, w.end)
            for w in weights
            if w.weight * len(weights) >= MIN_RELATIVE_ATTENTION
        ]
        attended += compute_overlap_mask(words, attended_spans)
    return {
        "word_mcc": compute_pearson(highlighted, gold),
        "attention_mcc": compute_pearson(attended, gold),
    }


def evaluate_mlqe_pe(run: EvaluationRun) -> MetricTable:
    """Evaluate on test20. Word MCC is over target words, for the highlights as returned."""
    groups = run.score_dataset("mlqe-pe", attention=True)
    return add_mean_row(
        {g[-5:]: _compute_segment_metrics(s) | _compute_word_metrics(s) for g, s in groups.items()}
    )


def evaluate_unseen_pairs(run: EvaluationRun) -> MetricTable:
    """Evaluate on test21's en-cs, en-ja, km-en and ps-en, which MLQE-PE's training split lacks.

    Czech and Japanese occur in other training sets, Khmer only in injected errors, and LaBSE
    does not know Pashto.
    """
    groups = run.score_dataset("mlqe-pe-unseen", attention=True)
    return add_mean_row(
        {g[-5:]: _compute_segment_metrics(s) | _compute_word_metrics(s) for g, s in groups.items()}
    )


def evaluate_span_datasets(run: EvaluationRun) -> MetricTable:
    """Evaluate on held-out MQM and ESA documents. Spearman is a mean over language pairs."""

    def compute_risk_ece(scored: ScoredExamples) -> float:
        return _compute_agreement(scored, "risk", "has_major", compute_calibration_error)

    table, pooled = {}, []
    for name in datasets.SPAN_DATASETS:
        groups = list(run.score_dataset(name).values())
        scored = [item for group in groups for item in group]
        pooled += scored
        large = [group for group in groups if len(group) >= MIN_GROUP_ROWS]
        table[name] = {
            "spearman": fmean(
                _compute_agreement(group, "score", "quality", compute_spearman) for group in large
            ),
            "risk_ece": compute_risk_ece(scored),
        }
    return add_mean_row(table) | {"pooled": {"risk_ece": compute_risk_ece(pooled)}}


def evaluate_contrast_items(run: EvaluationRun) -> MetricTable:
    """Return how often each kind of translation is flagged, published or graded standard."""

    def summarize(scored: ScoredExamples) -> dict[str, float]:
        results = [result for _, result in scored]
        lanes = assign_lanes(results, RouteOptions(publish_risk=PUBLISH_RISK))
        return {
            "flagged": fmean(result.needs_attention() for result in results),
            "published": fmean(routed.lane == "publish" for routed in lanes),
            "graded_standard": fmean(result.grade == "standard" for result in results),
        }

    groups = {
        g.partition("/")[2]: scored for g, scored in sorted(run.score_dataset("contrast").items())
    }
    scored = [item for group in groups.values() for item in group]
    paragraphs = run.score_examples("paragraphs", list(contrast.build_paragraphs(run.split)))
    for suffix, items in (("", scored), (" paragraphs", paragraphs)):
        groups[f"all wrong{suffix}"] = [item for item in items if item[0].has_major]
        groups[f"all right{suffix}"] = [item for item in items if not item[0].has_major]
    return {name: summarize(group) for name, group in groups.items()}


def evaluate_critical_errors(run: EvaluationRun) -> MetricTable:
    """Return the recall of MLQE-PE's critical errors at each of `SENIOR_FRACTIONS`.

    Each pair's test set has 1,000 Wikipedia comments, labelled by the majority of three raters.
    """
    table = {}
    for group, scored in run.score_dataset("critical").items():
        is_critical = [(example.has_major or 0) > 0.5 for example, _ in scored]
        table[group[-5:]] = row = {"critical": fmean(is_critical)}
        for fraction in SENIOR_FRACTIONS:
            lanes = assign_lanes(
                (result for _, result in scored), RouteOptions(senior_share=fraction)
            )
            is_senior = [routed.lane == "senior" for routed in lanes]
            row[f"caught_at_{fraction:.0%}"] = fmean(compress(is_senior, is_critical))
            if fraction == TARGET_SENIOR_FRACTION:
                row[f"sent_at_{fraction:.0%}"] = fmean(is_senior)
    return add_mean_row(table)


def evaluate_injected_errors(run: EvaluationRun) -> MetricTable:
    """Return how often a corrupted example scores below its clean one.

    The text is NTREX, to and from English, in languages without injected errors in training.
    """
    random = Random(0)
    references = parallel.sample_references(
        run.data_directory, run.split, parallel.ZERO_SHOT_LANGUAGES, step=3
    )
    runner = run.scorer.create_runner()
    pairs = align_examples(references, runner)
    pairs += [pair.swap_sides() for pair in pairs]
    injector = ErrorInjector(
        pairs, random, runner.embed_word, wordnet.read_relations(run.data_directory)
    )
    table = {}
    for kind in ERROR_RULES:
        contrastive_pairs = (
            (make_clean_example(p), injector.inject_error(kind, p))
            for p in random.sample(pairs, len(pairs))
        )
        major_pairs = (
            (clean, corrupted)
            for clean, corrupted in contrastive_pairs
            if corrupted and corrupted.has_major
        )
        chosen = list(islice(major_pairs, PAIRS_PER_KIND))
        scores = [
            r.score or 0 for _, r in run.score_examples(kind, [e for pair in chosen for e in pair])
        ]
        if chosen:
            below = [
                corrupted < clean
                for clean, corrupted in zip(scores[::2], scores[1::2], strict=True)
            ]
            table[kind] = {"below_twin": fmean(below), "mean_score": fmean(scores[1::2])}
    return add_mean_row(table)


def evaluate_references(run: EvaluationRun) -> MetricTable:
    """Evaluate professional translations, which should score high without highlights."""
    references = parallel.sample_references(
        run.data_directory, run.split, parallel.REPORTED_LANGUAGES, step=4
    )
    return add_mean_row(
        {
            group.partition("/")[2]: {
                "mean_score": fmean(r.score or 0 for _, r in scored),
                "no_major": fmean(
                    all(h.severity == "minor" for h in r.highlights) for _, r in scored
                ),
                "no_highlight": fmean(not r.highlights for _, r in scored),
            }
            for group, scored in run.score_by_group("ntrex", references).items()
        }
    )


_SUITES = {
    "mlqe-pe": evaluate_mlqe_pe,
    "unseen": evaluate_unseen_pairs,
    "spans": evaluate_span_datasets,
    "planted": evaluate_injected_errors,
    "clean": evaluate_references,
    "contrast": evaluate_contrast_items,
    "critical": evaluate_critical_errors,
}


def select_suites(names: Sequence[str]) -> dict[str, Callable[[EvaluationRun], MetricTable]]:
    if unknown := set(names) - {"all", *_SUITES}:
        raise InputError(f"unknown suite {min(unknown)!r}: choose from {', '.join(_SUITES)}")
    return {name: suite for name, suite in _SUITES.items() if name in names or "all" in names}
