"""Unary RPCs that each run one library function to completion.

Each is `handler(engine, request) -> response`, and is imported on first use.
"""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from google.protobuf.message import Message

from segscore.engine import Engine

HANDLER_PATHS = {
    "Embed": "embedding:handle_embed",
    "Quote": "quoting:handle_quote",
    "Calibrate": "quoting:handle_calibrate",
    "Route": "routing:handle_route",
    "Merge": "routing:handle_merge",
    "Compare": "comparing:handle_compare",
    "Grade": "grading:handle_grade",
    "Rank": "ranking:handle_rank",
    "FindTerms": "terms:handle_find_terms",
}


def dispatch_call(method: str, engine: Engine, request: Message) -> Message:
    handler: Callable[[Engine, Any], Message] = resolve_name(f"{__name__}.{HANDLER_PATHS[method]}")
    return handler(engine, request)
