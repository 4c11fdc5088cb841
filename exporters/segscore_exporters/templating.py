"""The Jinja2 environment that renders the HTML in `templates/`, with autoescaping.

Line breaks and indentation in a template are not output: `{{ newline }}` writes a line break.
"""

import re
from collections.abc import Mapping
from importlib.resources import files
from typing import BinaryIO

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from segscore_exporters.direction import get_text_direction
from segscore_exporters.reports.runs import split_at_placeholders, split_into_runs
from segscore_exporters.reports.totals import (
    GRADE_COLOURS,
    GRADE_MEANINGS,
    GRADE_RANGES,
    get_action,
    iter_remarks,
)

# HTML parsers drop or alter control characters, so Unicode control pictures replace them.
# Line breaks become character references, which keeps each table row on one line.
_CONTROL_REPLACEMENTS = {code: chr(0x2400 + code) for code in range(32) if code != 9} | {
    10: "&#10;",
    13: "&#13;",
}


def read_asset(name: str) -> Markup:
    """Return the file `name` of `templates/`, marked as safe to insert unescaped."""
    return Markup((files("segscore_exporters") / "templates" / name).read_text("utf-8"))


def _load_template(name: str) -> str:
    return re.sub(r"\n *", "", read_asset(name))


def _replace_control_characters(value: object) -> object:
    if isinstance(value, str) and not (isinstance(value, Markup) or value.isprintable()):
        return Markup.escape(value).translate(_CONTROL_REPLACEMENTS)
    return value


def _format_number(value: object, format_spec: str = ",") -> str:
    return format(value, format_spec)


ENVIRONMENT = Environment(
    loader=FunctionLoader(_load_template),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_replace_control_characters,
)
ENVIRONMENT.filters["format_number"] = _format_number
ENVIRONMENT.globals |= {
    "newline": Markup("\n"),
    "grade_colours": GRADE_COLOURS,
    "grade_meanings": GRADE_MEANINGS,
    "grade_ranges": GRADE_RANGES,
    "get_action": get_action,
    "read_asset": read_asset,
    "get_text_direction": get_text_direction,
    "split_at_placeholders": split_at_placeholders,
    "split_into_runs": split_into_runs,
    "iter_remarks": iter_remarks,
}


def write_html(template_name: str, context: Mapping[str, object], out: BinaryIO) -> None:
    """Stream the rendered template to `out`. Iterators in `context` are consumed lazily."""
    chunks = ENVIRONMENT.get_template(template_name).generate(context)
    out.writelines(chunk.encode(errors="replace") for chunk in chunks)
