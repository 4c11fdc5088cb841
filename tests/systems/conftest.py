import csv
import random

import numpy as np
import pytest
from tiny_model import ERROR_WORD, SOURCE_WORDS, TARGET_WORDS

from segscore.segments import Segment
from segscore_models.data.labelled_table import LabelledSegments


def generate_table(count, seed, max_error_rate=0.7):
    """Generate `count` rows, labelled by the fraction of target words that are WRONG."""
    rng, segments, error_fractions = random.Random(seed), [], []
    for number in range(1, count + 1):
        chosen, rate = rng.choices(range(8), k=rng.randint(5, 9)), rng.random() * max_error_rate
        target = [ERROR_WORD if rng.random() < rate else TARGET_WORDS[i] for i in chosen]
        source = " ".join(SOURCE_WORDS[i] for i in chosen)
        segments.append(Segment(f"{source}.", f"{' '.join(target)}.", "en", "de", str(number)))
        error_fractions.append(target.count(ERROR_WORD) / len(target))
    return LabelledSegments(
        segments, {"mark": 5 - 4 * np.array(error_fractions), "hter": np.array(error_fractions)}
    )


@pytest.fixture(scope="session")
def tables():
    return {
        "train": generate_table(160, 0),
        "test": generate_table(40, 1),
        "corpus": generate_table(200, 2, max_error_rate=0),
    }


@pytest.fixture(scope="session")
def files(tables, tmp_path_factory):
    directory = tmp_path_factory.mktemp("tables")
    for name, table in tables.items():
        with (directory / f"{name}.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["source_en", "target_de", *table.labels])
            for segment, *labels in zip(table.segments, *table.labels.values(), strict=True):
                writer.writerow([segment.source, segment.target, *labels])
    return directory


@pytest.fixture
def command(capsys):
    """The command in this process, which spares each call the import of scikit-learn and torch."""
    from segscore_cli.main import app

    def run_command(*arguments):
        app(list(map(str, arguments)), standalone_mode=False)
        return capsys.readouterr().out

    return run_command
