"""Writing a score as Trados's quality-estimate metadata."""

from datetime import datetime

from segscore.documents.xml.markup import (
    Element,
    Markup,
    escape_text,
    format_element,
    qualify_sibling_name,
)
from segscore.documents.xml.trados_estimates import read_estimates
from segscore.results import Result
from segscore_exporters.annotate.comments import AUTHOR, format_score_summary
from segscore_exporters.annotate.insertion import add_children


def add_estimate(markup: Markup, definition: Element, result: Result, time: datetime) -> None:
    """Append the score of `result` to the `sdl:seg` `definition`, after any other estimates."""
    if result.score is None:
        return
    number = max(read_estimates(definition), default=0) + 1
    fields = {
        "tqe-evaluated-at": f"{time.month}/{time.day}/{time:%Y %H:%M:%S}",
        "tqe-system": AUTHOR,
        "tqe-score": str(int(result.score)),
        "tqe-model": result.model,
        "tqe-description": format_score_summary(result),
    }
    name = qualify_sibling_name(definition, "value")
    values = (
        format_element(name, {"key": f"{field}-{number}"}, escape_text(text))
        for field, text in fields.items()
    )
    add_children(markup, definition, "".join(values))
