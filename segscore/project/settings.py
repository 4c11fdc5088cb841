"""The settings of a project. Each has the meaning of the command-line option of its name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from segscore.project.rules import Rule
from segscore.results import Severity

type CheckLevel = Severity | Literal["off"]


@dataclass(frozen=True)
class Settings:
    model: str | None = None
    memories: tuple[Path, ...] = ()
    glossaries: tuple[Path, ...] = ()
    # Names that a target must repeat verbatim.
    do_not_translate: tuple[str, ...] = ()

    weak_below: float | None = None
    fail_under: float | None = None
    # Fractions from 0 to 1.
    publish_risk: float | None = None
    senior_risk: float | None = None
    senior_share: float | None = None
    senior_hours: float | None = None

    rate: str | None = None
    currency: str | None = None
    words_per_hour: float | None = None
    profile: str | None = None
    grid: Mapping[str, float] = field(default_factory=dict)

    # By highlight category.
    checks: Mapping[str, CheckLevel] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    # A digest of `checks`, `rules` and `weak_below`, or "" if none is set.
    signature: str = ""
