"""Editing-speed profiles of an editor, a team or a client, with their uncertainty."""

import json
import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import msgspec
from platformdirs import user_data_path

from segscore.errors import InputError
from segscore.files import atomic_write
from segscore.languages import get_primary_language
from segscore.planning.effort_estimate import EffortEstimate
from segscore.results import as_dict
from segscore.scoring.postprocessing.effort import load_shipped_effort
from segscore.segments import Segment
from segscore.versioned import decode_versioned_json

FORMAT_VERSION = 1
# A common planning figure for full post-editing.
WORDS_PER_HOUR = 700
# The standard normal's 90th percentile.
_Z_SCORE = 1.2816
_FIELD_RANGES = {
    "pace": (0.001, 1000),
    "words_per_hour": (0.01, 1e6),
    **dict.fromkeys(("length", "quality", "scratch", "centre"), (-5, 5)),
    **dict.fromkeys(("spread", "segment_spread"), (0, 10)),
    "segments": (0, 2**32 - 1),
}


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    # Time taken, as a multiple of an average editor's.
    pace: float
    # The flat rate that matches the same work.
    words_per_hour: float
    # The mean and standard deviation of the logarithm of a long job's time over its estimate.
    centre: float
    spread: float
    # The standard deviation of one segment's time, as a fraction of its estimate.
    segment_spread: float
    # The weights of `EffortEstimate.editor_features`.
    length: float = 0.0
    quality: float = 0.0
    scratch: float = 0.0
    # The training data: its segment count, and the signature of the model that scored it.
    segments: int = 0
    model: str = ""
    # As `format_language_pair` writes them. Empty if the training data named no languages.
    language_pairs: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, (minimum, maximum) in _FIELD_RANGES.items():
            if not minimum <= (value := getattr(self, name)) <= maximum:
                raise InputError(
                    f"the profile's {name} must be from {minimum:g} to {maximum:g}, not {value}"
                )

    def estimate_seconds(self, estimate: EffortEstimate) -> float:
        length, quality, scratch = estimate.editor_features
        shift = self.length * length + self.quality * quality + self.scratch * scratch
        return estimate.seconds * self.pace * math.exp(shift)

    def compute_interval(self, total: float, sum_of_squares: float) -> tuple[float, float]:
        """Return the 80% interval of a job's actual time.

        `total` is the sum of its segments' estimates, and `sum_of_squares` of their squares.
        """
        if not total:
            return 0.0, 0.0
        # The segments' errors average out in a long job. The uncertainty about the editor remains.
        segment_variance = math.log1p(self.segment_spread**2 * sum_of_squares / total**2)
        log_centre, half_width = (
            self.centre - segment_variance / 2,
            _Z_SCORE * math.sqrt(self.spread**2 + segment_variance),
        )
        return total * math.exp(log_centre - half_width), total * math.exp(log_centre + half_width)


def format_language_pair(segment: Segment) -> str:
    """Return a pair such as "en-de", without regions, or "" if `segment` lacks a language."""
    languages = [get_primary_language(code) for code in (segment.source_lang, segment.target_lang)]
    return "-".join(languages) if all(languages) else ""


def get_default_profile() -> Profile:
    effort = load_shipped_effort()
    spreads = effort.editor_centre, effort.editor_spread, effort.segment_spread
    return Profile("", 1.0, WORDS_PER_HOUR, *spreads)


def _get_profile_directory() -> Path:
    return Path(os.environ.get("SEGSCORE_PROFILES") or user_data_path("segscore") / "profiles")


def resolve_profile_path(name: str | os.PathLike[str]) -> Path:
    """Return `name` if it is a JSON file's path, else its file in the profile directory."""
    if not isinstance(name, str) or name.lower().endswith(".json"):
        return Path(name)
    if not re.fullmatch(r"\w[\w .@+-]{0,59}", name):
        raise InputError(
            "a profile is a .json file, or a name of up to 60 letters, digits, spaces and . @ + -"
        )
    return _get_profile_directory() / f"{name.casefold()}.json"


def _list_profile_names() -> Sequence[str]:
    return sorted(path.stem for path in _get_profile_directory().glob("*.json"))


def read_profile(name: str | os.PathLike[str]) -> Profile:
    path = resolve_profile_path(name)
    if not path.exists():
        saved = f"; saved are: {', '.join(names)}" if (names := _list_profile_names()) else ""
        raise InputError(f"no profile {name}: make it with `segscore calibrate`{saved}")
    stored = decode_versioned_json(
        path.read_bytes(),
        dict[str, Any],
        name=path,
        max_version=FORMAT_VERSION,
        error_type=InputError,
    )
    try:
        pairs = msgspec.convert(stored.get("language_pairs", ()), tuple[str, ...])
        stored["language_pairs"] = pairs
        # A file must state every other field, including those that have defaults.
        return Profile(*(stored[field.name] for field in fields(Profile)))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except KeyError, TypeError, msgspec.ValidationError:
        raise InputError(f"{path} is damaged, or not a profile") from None


def write_profile(profile: Profile, path: Path | None = None) -> Path:
    """Write `profile` to `path`, by default under its name. It contains no segment text."""
    if path is None:
        path = resolve_profile_path(profile.name)
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
    stored = {"format_version": FORMAT_VERSION, **as_dict(profile)}
    with atomic_write(path) as file:
        file.write(f"{json.dumps(stored, indent=2)}\n".encode())
    return path
