"""The ACTER corpora. They are non-commercial, so nothing that ships is fitted on them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sklearn.metrics import precision_recall_fscore_support

from segscore.terms.candidates import TermCandidates
from segscore.terms.extraction import extract_terms
from segscore.terms.forest import Forest
from segscore_models.data.files import split_lines

LANGUAGES = ("en", "fr", "nl")
TRAINING_DOMAINS = ("corp", "equi", "wind")
REPORTING_DOMAIN = "htfl"


@dataclass(frozen=True)
class ActerDomain:
    candidates: TermCandidates
    # Every annotated term in lower case, as it stands in the text, without named entities.
    terms: frozenset[str]

    def evaluate_extraction(self, forest: Forest | None) -> tuple[float, float, float]:
        """Return precision, recall and F1 of the extracted spellings against `terms`."""
        listed = extract_terms(self.candidates, 0.5, forest)
        return compute_precision_recall_f1(
            {s.lower() for t in listed for s in t.spellings}, self.terms
        )


def compute_precision_recall_f1(
    predicted: Iterable[object], gold: Iterable[object]
) -> tuple[float, float, float]:
    predicted, gold = set(predicted), set(gold)
    is_gold, is_predicted = zip(
        *((t in gold, t in predicted) for t in predicted | gold), strict=True
    )
    precision, recall, f1, _ = precision_recall_fscore_support(
        is_gold, is_predicted, average="binary", zero_division=0
    )
    return float(precision), float(recall), float(f1)


def read_domain(data: Path, language: str, domain: str) -> ActerDomain:
    root = data / "acter" / language / domain / "annotated"
    texts = (
        line for path in sorted(root.glob("texts/*.txt")) for line in split_lines(path.read_bytes())
    )
    listed = root / "annotations" / "unique_annotation_lists" / f"{domain}_{language}_terms.tsv"
    terms = frozenset(line.split("\t")[0] for line in split_lines(listed.read_bytes()))
    return ActerDomain(TermCandidates(texts, language), terms)
