"""The figures of docs/difficulty.md, with their targets. Exits with 1 if one is missed.

python benchmarks/difficulty.py DATA_DIRECTORY [sources] [translations]

`sources` compares the source-only head with the systems' mean human score on test documents.
`translations` uses Almeida's labels, from Bio MQM, Google MQM and WMT21 MQM, split by document
with at most three translations of a source. A text is one system's translation of an abstract.
It also runs her classifiers, tuned on dev, which need spaCy's pipelines for en, de, es, fr and zh.
"""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from segscore import Scorer
from segscore.engine import Engine
from segscore.planning.difficulty import DIFFICULTY_THRESHOLD, DifficultyClassifier, load_head
from segscore.word_count import count_words
from segscore_models.data.example import Split
from segscore_models.difficulty import classifiers, readability
from segscore_models.difficulty import data as mqm
from segscore_models.difficulty.data import RatedText
from segscore_models.difficulty.fit import predict_text_difficulty, remove_scores, score_rated_texts
from segscore_models.difficulty.source_fit import label_documents, rank_within_groups
from segscore_models.difficulty.sources import read_rated_sources
from segscore_models.features import Corpus, Feature

MIN_ACCURACY = 0.78
MIN_SPEARMAN_GAIN = 0.10
# The bounds of the labels that a quote prints.
LABEL_BOUNDS = {"easy": (0, 0.4), "average": (0.4, 0.6), "difficult": (0.6, 1)}
# The size of the published system's sentence corpus.
PUBLISHED_SENTENCE_COUNT = 785

Corpora = Mapping[tuple[str, str], Corpus]


def evaluate_head(
    engine: Engine, parts: Mapping[str, Sequence[RatedText]]
) -> dict[str, list[float]]:
    """Return the accuracy on each of `parts`, with the translation and without it."""
    items = list(dict.fromkeys(item for part in parts.values() for item in part))
    scored, outcomes = score_rated_texts(engine, items), []
    for view in (scored, remove_scores(scored)):
        if len(view[0]) > 1:
            probabilities = predict_text_difficulty(engine, load_head(engine), view)
        else:
            probabilities = [
                p or 0 for p in DifficultyClassifier(engine).predict_sentences([r for (r,) in view])
            ]
        pairs = zip(items, probabilities, strict=True)
        outcomes.append(
            {item: (p >= DIFFICULTY_THRESHOLD) == item.is_difficult for item, p in pairs}
        )
    return {
        name: [float(np.mean([is_correct[item] for item in part])) for is_correct in outcomes]
        for name, part in parts.items()
    }


def evaluate_published_classifiers(
    features: Sequence[Feature], parts: Mapping[Split, Sequence[RatedText]], corpora: Corpora
) -> Iterator[tuple[str, float, float]]:
    items = [item for part in parts.values() for item in part]
    splits = np.array([split for split, part in parts.items() for _ in part])
    labels = np.array([item.is_difficult for item in items])
    names, values = classifiers.build_feature_matrix(features, items, corpora)
    of_source = values[:, [name.startswith("source_") for name in names]]
    for variant, columns in (("", values), (", source only", of_source)):
        for name, candidates in classifiers.CLASSIFIERS.items():
            yield (
                name + variant,
                *classifiers.evaluate_best_classifier(candidates, columns, labels, splits),
            )


def print_comparison(
    title: str,
    features: Sequence[Feature],
    parts: Mapping[Split, Sequence[RatedText]],
    head: Mapping[str, list[float]],
    corpora: Corpora,
) -> None:
    print(f"| {title} ({len(parts['test']):,} in test) | Dev | Test |\n|---|--:|--:|")
    shipped = zip(("Head", "Head, source only"), head["dev"], head["test"], strict=True)
    for name, dev, test in (*shipped, *evaluate_published_classifiers(features, parts, corpora)):
        print(f"| {name} | {dev:.1%} | {test:.1%} |")
    print(flush=True)


def print_calibration(title: str, probabilities: np.ndarray, labels: np.ndarray) -> None:
    print(f"| {title} | Count | Mean probability | Difficult |\n|---|--:|--:|--:|")
    for name, (low, high) in LABEL_BOUNDS.items():
        if (mask := (low <= probabilities) & (probabilities < high)).any():
            predicted, observed = probabilities[mask].mean(), labels[mask].mean()
            print(f"| {name} | {mask.sum()} | {predicted:.0%} | {observed:.0%} |")
    print()


def measure_sources(engine: Engine, data: Path) -> int:
    sources = read_rated_sources(data)["test"]
    results = engine.score((source.text, "", source.language, "") for source in sources)
    probabilities = np.array(DifficultyClassifier(engine).predict_sentences(results))
    lengths = np.array([count_words(source.text, source.language) for source in sources])
    groups = np.array([source.group for source in sources])
    ranks = rank_within_groups(groups.tolist(), [source.mean_score for source in sources])
    table = {
        name: [
            spearmanr(x[groups == name], ranks[groups == name])[0] for x in (lengths, probabilities)
        ]
        for name in np.unique(groups)
    }
    length, head = table["Mean"] = np.mean(list(table.values()), axis=0)
    print("| Spearman | Length | Head |\n|---|--:|--:|")
    for name, row in table.items():
        print(f"| {name} | {row[0]:.3f} | {row[1]:.3f} |")
    print(f"\nGain over length: {head - length:.3f}. Target: {MIN_SPEARMAN_GAIN:.2f}.\n")
    print_calibration("Segments", probabilities, ranks > 0)
    document_indices, labels = label_documents(sources)
    texts = [[results[index] for index in indices] for indices in document_indices]
    by_text = predict_text_difficulty(engine, load_head(engine), texts)
    print_calibration("Documents", np.array(by_text), labels)
    return 0 if head - length >= MIN_SPEARMAN_GAIN else 1


def measure_translations(engine: Engine, data: Path) -> int:
    sentences = mqm.read_sentences(data)
    thinned = {split: mqm.limit_per_source(rated, 3) for split, rated in sentences.items()}
    texts = {split: mqm.assemble_abstracts(data, rated) for split, rated in sentences.items()}
    # Parsing is slow, so the published system gets at most this many per class and group.
    sampled_sentences, sampled_texts = (
        {
            split: mqm.balance_classes(
                classifiers.filter_parsable(rated), within_groups=True, max_count=max_counts[split]
            )
            for split, rated in level.items()
        }
        for level, max_counts in (
            (thinned, {"train": 70, "dev": 30, "test": 70}),
            (texts, {"train": 10, "dev": 5, "test": 10}),
        )
    )
    all_sentences = {
        "Sentences, balanced in each set and pair": mqm.balance_classes(
            thinned["test"], within_groups=True
        ),
        "Sentences, balanced overall": mqm.balance_classes(thinned["test"], within_groups=False),
    }
    all_texts = {
        "Texts, balanced in each pair": mqm.balance_classes(texts["test"], within_groups=True)
    }
    on_sentences = evaluate_head(
        engine, all_sentences | {s: sampled_sentences[s] for s in ("dev", "test")}
    )
    on_texts = evaluate_head(engine, all_texts | {s: sampled_texts[s] for s in ("dev", "test")})
    print("| Test split | Size | Accuracy | Source only |\n|---|--:|--:|--:|")
    for name, part in (all_sentences | all_texts).items():
        accuracy, source_only = (on_sentences | on_texts)[name]
        print(f"| {name} | {len(part):,} | {accuracy:.1%} | {source_only:.1%} |")
    print(flush=True)

    corpora = classifiers.build_corpora(data)
    print_comparison(
        "Sentences", readability.SENTENCE_FEATURES, sampled_sentences, on_sentences, corpora
    )
    print_comparison("Texts", readability.TEXT_FEATURES, sampled_texts, on_texts, corpora)

    spanish = [r for r in thinned["train"] if r.group == "bio-mqm/en-es"][:PUBLISHED_SENTENCE_COUNT]
    _, values = classifiers.build_feature_matrix(readability.SENTENCE_FEATURES, spanish, corpora)
    published_protocol_accuracy = classifiers.cross_validate_after_smote(
        values, np.array([r.is_difficult for r in spanish])
    )
    accuracy = on_sentences["Sentences, balanced overall"][0]
    print(
        "| Measure | Figure | Target |\n|---|--:|--:|\n"
        f"| k-NN by her protocol, on {len(spanish)} en-es sentences "
        f"| {published_protocol_accuracy:.1%} | |\n"
        f"| One rater against another | {mqm.compute_rater_agreement(data):.1%} | |\n"
        f"| Sentence accuracy | {accuracy:.1%} | ≥ {MIN_ACCURACY:.0%} |"
    )
    return 0 if accuracy >= MIN_ACCURACY else 1


def main(data: str, *part_names: str) -> int:
    parts = {"sources": measure_sources, "translations": measure_translations}
    with Scorer() as scorer:
        return max([parts[name](scorer, Path(data)) for name in part_names or parts])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
