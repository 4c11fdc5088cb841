"""Every accuracy table, then each target beside its figure. Exits with 1 if one is missed.

python benchmarks/accuracy.py DATA_DIRECTORY [MODEL [SUITE ...]]

A model on a cross-encoder is held to higher targets.
"""

import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from segscore import Scorer
from segscore.scoring.loading.manifest import Manifest
from segscore.scoring.loading.registry import resolve_model_directory
from segscore_models.data.leakage import find_interface_files
from segscore_models.evaluation import suites
from segscore_models.evaluation.table import MetricTable, format_markdown_table
from segscore_models.training.torch_runtime import load_torch_scorer

# By suite, row and column: the limit for the network on LaBSE, and for a cross-encoder.
MINIMUMS = {
    ("contrast", "all wrong", "flagged"): (0.65, 0.80),
    ("mlqe-pe", "mean", "da_pearson"): (0.70, 0.72),
    ("mlqe-pe", "mean", "hter_pearson"): (0.62, 0.63),
    ("mlqe-pe", "mean", "word_mcc"): (0.45, 0.46),
    ("unseen", "mean", "da_pearson"): (0.50, 0.53),
    ("unseen", "mean", "word_mcc"): (None, 0.30),
    # The gains over a model trained on MLQE-PE alone, and over labse-qe.
    ("spans", "mean", "spearman"): (0.256 + 0.08, 0.337 + 0.05),
    ("critical", "mean", "caught_at_20%"): (0.50, 0.55),
    ("clean", "mean", "no_major"): (0.94, 0.94),
    ("interface", "all", "no_major"): (0.94, 0.94),
    ("planted", "mean", "below_twin"): (0.92, 0.92),
    ("planted", "worst", "below_twin"): (0.80, 0.80),
}
MAXIMUMS = {
    ("contrast", "all right", "flagged"): (0.08, 0.08),
    ("contrast", "all wrong", "published"): (0.03, 0.03),
    ("spans", "pooled", "risk_ece"): (0.05, 0.05),
    ("int8 against torch", "mlqe-pe", "largest_gap"): (0.005, 0.005),
}


def measure_interface_strings(scorer: Scorer, files: list[Path]) -> MetricTable:
    results = [r for path in files for r in scorer.score_document(path) if not r.skipped]
    no_major = fmean(all(h.severity == "minor" for h in r.highlights) for r in results)
    return {"all": {"no_major": no_major}}


def main(data: Path, model: str | None = None, *names: str) -> int:
    tables = {}
    with Scorer(model) as scorer:
        if files := find_interface_files(data):
            tables["interface"] = measure_interface_strings(scorer, files)
            print(format_markdown_table("interface", tables["interface"]), end="\n\n")
        run = suites.EvaluationRun(scorer, data, "test", lambda *_: None)
        for name, measure in suites.select_suites(names or ["all"]).items():
            tables[name] = measure(run)
            print(format_markdown_table(name, tables[name]), end="\n\n", flush=True)
    if not names:
        in_torch = load_torch_scorer(resolve_model_directory(model), "auto")
        means = suites.evaluate_mlqe_pe(replace(run, scorer=in_torch))["mean"]
        gap = max(abs(tables["mlqe-pe"]["mean"][column] - value) for column, value in means.items())
        tables["int8 against torch"] = {"mlqe-pe": {"largest_gap": gap}}
    if planted := tables.get("planted"):
        planted["worst"] = min(planted.values(), key=lambda row: row["below_twin"])

    is_large = Manifest.read(resolve_model_directory(model)).encoder.family_config.is_cross_encoder
    print("| Measure | Figure | Target | Met |\n|---|--:|--:|---|")
    missed_count = 0
    for sign, targets in (("≥", MINIMUMS), ("≤", MAXIMUMS)):
        for (name, row, column), limits in targets.items():
            if name in tables and (limit := limits[is_large]) is not None:
                figure = tables[name][row][column]
                is_met = figure >= limit if sign == "≥" else figure <= limit
                missed_count += not is_met
                cells = f"{figure:.3f} | {sign} {limit:.3f} | {'yes' if is_met else 'no'}"
                print(f"| {name}, {row}, {column} | {cells} |")
    return 1 if missed_count else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), *sys.argv[2:]))
