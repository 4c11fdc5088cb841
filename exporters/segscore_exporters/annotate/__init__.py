"""Writing scores and highlights into a CAT file, as its own tool's comments."""

from segscore_exporters.annotate.documents import annotate, remove_annotations

__all__ = ["annotate", "remove_annotations"]
