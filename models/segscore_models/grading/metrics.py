"""Agreement of the shipped grader with examiners on held-out datasets."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import f1_score, mean_absolute_error

from segscore.engine import Engine
from segscore.grading import GradeOptions, Marks, Text, grade, grade_class, grade_documents
from segscore.grading.grader import FloatArray
from segscore.grading.rubric import MAX_POINTS, ZERO_MARKS
from segscore.grading.sentences import join_sentences, split_sentences
from segscore_models.data.graded import ContestEntry, read_ort, read_rusltc, read_yuan
from segscore_models.data.parallel import read_ntrex
from segscore_models.grading.fit import compute_group_means, infer_trainee_ids
from segscore_models.metrics import compute_pearson

_RIDGE_PENALTY = 3.0
# The criterion of the Czech set that is nearest to each of ours.
_ORT_CRITERIA = {
    "usefulness": "meaning",
    "terminology": "terminology",
    "idiomatic_writing": "style",
    "target_mechanics": "grammar",
    "total": "overall",
}


def _extract_column(marks: list[Marks | None], name: str) -> FloatArray:
    return np.array([getattr(each or ZERO_MARKS, name) for each in marks])


def evaluate_yuan(engine: Engine, data: Path, options: GradeOptions) -> dict[str, float]:
    sentences = read_yuan(data, "test")
    predicted = [s.marks for s in grade(engine, [s.segment for s in sentences], options)]
    gold: list[Marks | None] = [Marks.from_parts(sentence.marks) for sentence in sentences]
    totals, trainees = (
        (_extract_column(predicted, "total"), _extract_column(gold, "total")),
        infer_trainee_ids(sentences),
    )
    document_totals = [compute_group_means(trainees, column) for column in totals]
    return {
        name: compute_pearson(_extract_column(predicted, name), _extract_column(gold, name))
        for name in MAX_POINTS
    } | {
        "sentence error": float(mean_absolute_error(*totals)),
        "document": compute_pearson(*document_totals),
        "document error": float(mean_absolute_error(*document_totals)),
    }


def compute_macro_f1(predicted: NDArray[np.bool_], is_best: NDArray[np.bool_]) -> float:
    return float(
        f1_score(is_best, predicted, labels=[False, True], average="macro", zero_division=0)
    )


def _predict_out_of_fold(
    vectors: FloatArray, texts: NDArray[np.str_], is_best: NDArray[np.bool_]
) -> FloatArray:
    """Predict each of `texts` by class-balanced ridge regression on the other texts."""
    standard = (vectors - vectors.mean(axis=0)) / vectors.std(axis=0)
    kernel = standard @ standard.T / vectors.shape[1] + 1
    values = np.zeros(len(is_best))
    for name in set(texts):
        is_training = texts != name
        slack = (
            2
            * _RIDGE_PENALTY
            * np.where(
                is_best[is_training], is_best[is_training].mean(), 1 - is_best[is_training].mean()
            )
        )
        duals = np.linalg.solve(
            kernel[is_training][:, is_training] + np.diag(slack), 2.0 * is_best[is_training] - 1
        )
        values[~is_training] = kernel[~is_training][:, is_training] @ duals
    return values


def evaluate_rusltc(engine: Engine, data: Path) -> dict[str, dict[str, float]]:
    """Each text's entries are graded as a class. Its pass mark is chosen on the other texts.

    The published figure is that of a classifier trained on this set, so one stands beside it.
    """
    classes: dict[str, list[ContestEntry]] = defaultdict(list)
    for entry in read_rusltc(data):
        classes[entry.text].append(entry)
    marks = []
    for name, entries in classes.items():
        source, submissions = Text(name, entries[0].source), [Text(name, e.target) for e in entries]
        graded = grade_class(engine, source, submissions, source_lang="en", target_lang="ru")
        marks += [document.marks for document in graded]
    totals = _extract_column(marks, "total")
    entries = [entry for entries in classes.values() for entry in entries]
    texts, is_best = np.array([e.text for e in entries]), np.array([e.best for e in entries])
    predicted = np.zeros_like(is_best)
    for name in classes:
        is_training = texts != name
        threshold = max(
            set(totals[is_training]),
            key=lambda t: (compute_macro_f1(totals[is_training] >= t, is_best[is_training]), t),
        )
        predicted[~is_training] = totals[~is_training] >= threshold
    pair_mask = (texts[:, None] == texts) & is_best[:, None] & ~is_best
    vectors = [engine.embed(split_sentences(e.target, "ru")).mean(axis=0) for e in entries]
    classifier_scores = _predict_out_of_fold(np.array(vectors, float), texts, is_best)
    return {
        name: {
            "macro F1": compute_macro_f1(passed, is_best),
            "best above worst of the same text": float(
                (values[:, None] > values)[pair_mask].mean()
            ),
        }
        for name, values, passed in (
            ("grader", totals, predicted),
            ("classifier", classifier_scores, classifier_scores > 0),
        )
    }


def evaluate_ort(engine: Engine, data: Path) -> dict[str, float]:
    rated = read_ort(data)
    graded = grade_documents(engine, [(document.text, document.segments) for document in rated])
    marks = [document.marks for document in graded]
    metrics = {
        name: compute_pearson(
            _extract_column(marks, name), [document.ratings[criterion] for document in rated]
        )
        for name, criterion in _ORT_CRITERIA.items()
    }
    segments = _extract_column([s.marks for document in graded for s in document.segments], "total")
    ratings = [rating["overall"] for document in rated for rating in document.segment_ratings]
    return metrics | {
        "segments": compute_pearson(segments, ratings),
        "mean total": float(_extract_column(marks, "total").mean()),
    }


def grade_sanity_cases(
    engine: Engine, data: Path, names: list[str], line_count: int
) -> Iterator[tuple[str, dict[str, float]]]:
    """Yield the totals of a professional translation and four defective submissions."""
    texts = read_ntrex(data, "test")
    for name in names:
        text = texts[name]
        source = "\n".join(text.english[:line_count])
        cases = {
            "professional": join_sentences(text.lines[:line_count]),
            "half missing": join_sentences(text.lines[: line_count // 2]),
            "unrelated": join_sentences(text.lines[-line_count:]),
            "copied": source,
            "empty": "",
        }
        submissions = [Text(*case) for case in cases.items()]
        graded = grade_class(engine, Text("source", source), submissions, target_lang=text.language)
        yield name, {d.file: (d.marks or ZERO_MARKS).total for d in graded}
