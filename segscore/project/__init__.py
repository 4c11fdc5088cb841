"""A client's project: `segscore.toml`, its rules and reviewers' decisions (docs/projects.md)."""

from segscore.project.decision_store import DECISIONS_FILE, DecisionStore
from segscore.project.decisions import Decision
from segscore.project.discovery import SETTINGS_FILE, find_project, read_project
from segscore.project.engine import ProjectEngine, open_project_engine
from segscore.project.project import Project
from segscore.project.settings import Settings

__all__ = [
    "DECISIONS_FILE",
    "SETTINGS_FILE",
    "Decision",
    "DecisionStore",
    "Project",
    "ProjectEngine",
    "Settings",
    "find_project",
    "open_project_engine",
    "read_project",
]
