"""Translation quality estimation: `segscore.Scorer().score([(source, target)])`."""

from typing import TYPE_CHECKING, Any

from segscore.errors import DaemonError, InputError, ModelError, SegscoreError
from segscore.results import Highlight, ModelInfo, Result
from segscore.segments import Code, Segment

if TYPE_CHECKING:
    from segscore.scoring.scorer import Scorer

__version__ = "0.1.0"
__all__ = [
    "Code",
    "DaemonError",
    "Highlight",
    "InputError",
    "ModelError",
    "ModelInfo",
    "Result",
    "Scorer",
    "Segment",
    "SegscoreError",
]


def __getattr__(name: str) -> Any:
    # Imported lazily, so that thin clients and `--help` do not load onnxruntime.
    if name == "Scorer":
        from segscore.scoring.scorer import Scorer

        return Scorer
    raise AttributeError(f"module 'segscore' has no attribute {name!r}")
