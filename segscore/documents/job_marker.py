"""The comment that identifies a copy of a document. Some tools remove it on saving."""

import re

from segscore.documents.document import Document

JOB_MARKER = re.compile(r"segscore copy: ([\w ]{1,80}?)\.")
_MAX_MARKER_LENGTH = 100


def format_job_marker(label: str) -> str:
    return f"segscore copy: {label}."


def read_job_markers(document: Document) -> set[str]:
    labels: set[str] = set()
    for stream in document.iter_streams():
        previous = ""
        for chunk in stream.iter_text():
            labels.update(JOB_MARKER.findall(previous[-_MAX_MARKER_LENGTH:] + chunk))
            previous = chunk
    return labels
