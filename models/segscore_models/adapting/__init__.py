"""Fine-tuning a model on one customer's machine translations, post-edits and decisions."""

from segscore_models.adapting.adapt import Adaptation, AdaptOptions, adapt
from segscore_models.adapting.decisions import DecidedSegments
from segscore_models.adapting.post_edits import PostEdit, from_one_file, from_two_versions

__all__ = [
    "AdaptOptions",
    "Adaptation",
    "DecidedSegments",
    "PostEdit",
    "adapt",
    "from_one_file",
    "from_two_versions",
]
