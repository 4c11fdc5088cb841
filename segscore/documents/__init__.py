"""Reading translation files, and writing them back with only the requested changes."""

from segscore.documents.change import Change
from segscore.documents.discovery import open_documents
from segscore.documents.document import Document
from segscore.documents.editing import edit
from segscore.documents.parallel import ParallelText

__all__ = ["Change", "Document", "ParallelText", "edit", "open_documents"]
