"""Reads and validates `segscore.toml`.

A file that was not named by the user is untrusted. No key selects a daemon, a command or an output,
and an untrusted file can name neither a model directory nor a path outside its own directory.
"""

import hashlib
import json
import os
import re
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal

from msgspec import Meta

from segscore.errors import InputError
from segscore.languages import normalize_language_code
from segscore.project.decisions import RULE_CATEGORY
from segscore.project.patterns import MAX_COMPILED_SIZE, Pattern, estimate_compiled_size
from segscore.project.rules import Rule
from segscore.project.settings import CheckLevel, Settings
from segscore.project.toml_table import TomlTable, read_toml
from segscore.results import Severity

FORMAT_VERSION = 1
_ROOT_KEYS = (
    *("format_version", "model", "memories", "glossaries", "do_not_translate"),
    *("thresholds", "checks", "rates", "rules"),
)
_FRACTION_KEYS = ("publish_risk", "senior_risk", "senior_share")
_SCORE_KEYS = ("weak_below", "fail_under")
_PATTERN_KEYS = ("source", "target", "not_in_source", "not_in_target")
_RULE_KEYS = (*_PATTERN_KEYS, "message", "severity", "ignore_case", "target_lang", "suggestion")
_NETWORK_CATEGORIES = ("mistranslation", "addition", "omission", "untranslated", "fluency")
_TRUST_HINT = "which is allowed only if the file is named with --project"
_Text = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f\x7f-\x9f]*\Z", min_length=1, max_length=1000)]
_TEXT = "one line of text in quotes"


def _get_number(table: TomlTable, key: str, low: float, high: float) -> float | None:
    schema = Annotated[float, Meta(ge=low, le=high)]
    number: float | None = table.get_value(key, schema, f"a number from {low:,} to {high:,}")
    return number


def _get_fraction(table: TomlTable, key: str) -> float | None:
    value = table.values.get(key)
    match = re.fullmatch(r"([0-9]+(?:[.,][0-9]+)?) ?%", str(value))
    if match and (percent := float(match[1].replace(",", "."))) <= 100:
        return percent / 100
    # 1 is rejected: read as 100%, it would publish a whole job where 1% was meant.
    schema = Annotated[float, Meta(ge=0, lt=1)]
    fraction: float | None = table.get_value(key, schema, 'a percentage such as "5%"')
    return fraction


def _get_texts(table: TomlTable, key: str) -> list[str]:
    texts = table.get_value(key, list[_Text] | _Text, 'a list such as ["one", "two"]', [])
    return [texts] if isinstance(texts, str) else list(texts)


def _resolve_path(table: TomlTable, key: str, name: str, is_trusted: bool) -> Path:
    """Return the existing path `name`, which is relative to the settings file."""
    directory = table.path.parent
    path = directory / name.replace("\\", "/")
    if not is_trusted:
        root = os.path.realpath(directory)

        def require_inside(candidate: Path) -> None:
            # The anchor is tested first: resolving a network path would contact its host.
            if PureWindowsPath(name).anchor or not Path(os.path.realpath(candidate)).is_relative_to(
                root
            ):
                table.raise_error(key, f"names {name!r} outside its directory, {_TRUST_HINT}")

        require_inside(path)
        if os.path.isdir(path):  # noqa: PTH112 (never raises)
            for child in path.rglob("*"):
                require_inside(child)
    if not (os.path.isfile(path) or os.path.isdir(path)):  # noqa: PTH112, PTH113 (never raise)
        table.raise_error(key, f"names {name!r}, but {path} is not a file")
    return path


def _read_model(table: TomlTable, is_trusted: bool) -> str | None:
    from segscore.scoring.loading.registry import MODELS, is_shipped_name

    name: str | None = table.get_value("model", _Text, _TEXT)
    if name is None or is_shipped_name(name):
        return name
    if not is_trusted:
        problem = f"must be one of {', '.join(MODELS)}, or a directory, {_TRUST_HINT}"
        table.raise_error("model", problem)
    return str(_resolve_path(table, "model", name, is_trusted).absolute())


def _read_thresholds(table: TomlTable) -> dict[str, Any]:
    table.require_known_keys((*_SCORE_KEYS, *_FRACTION_KEYS, "senior_hours"))
    return {
        **{key: _get_number(table, key, 0, 100) for key in _SCORE_KEYS},
        **{key: _get_fraction(table, key) for key in _FRACTION_KEYS},
        "senior_hours": _get_number(table, "senior_hours", 0, 1_000_000),
    }


def _read_rates(table: TomlTable, is_trusted: bool) -> dict[str, Any]:
    table.require_known_keys(("rate", "currency", "words_per_hour", "profile", "grid"))
    if not table.values:
        return {}
    from segscore.planning.discount_schedule import DiscountSchedule
    from segscore.planning.profiles import resolve_profile_path
    from segscore.planning.quoting.money import parse_currency, parse_rate

    if (rate := table.get_value("rate", int | float | _Text, "an amount")) is not None:
        with table.report_errors_at("rate"):
            parse_rate(rate := str(rate))
    if currency := table.get_value("currency", _Text, _TEXT):
        with table.report_errors_at("currency"):
            parse_currency(currency)
    profile = table.get_value("profile", _Text, _TEXT)
    if profile and profile.lower().endswith(".json"):
        profile = str(_resolve_path(table, "profile", profile, is_trusted))
    elif profile:
        with table.report_errors_at("profile"):
            resolve_profile_path(profile)
    grid_table = table.get_table("grid")
    grid = {band: _get_number(grid_table, band, 0, 100) or 0 for band in grid_table.values}
    for band, percent in grid.items():
        with grid_table.report_errors_at(band):
            DiscountSchedule({band: percent})
    return {
        "rate": rate,
        "currency": currency,
        "words_per_hour": _get_number(table, "words_per_hour", 1, 100_000),
        "profile": profile,
        "grid": grid,
    }


def _read_checks(table: TomlTable) -> dict[str, CheckLevel]:
    from segscore.checks.categories import CHECK_CATEGORIES

    table.require_known_keys({*CHECK_CATEGORIES, *_NETWORK_CATEGORIES, RULE_CATEGORY})
    schema = Literal["off", "minor", "major", "critical"] | bool
    expected = '"off", "minor", "major" or "critical"'
    levels = {category: table.get_value(category, schema, expected) for category in table.values}
    return {category: level or "off" for category, level in levels.items() if level is not True}


def _read_rule(table: TomlTable) -> Rule:
    ignore_case = table.get_value("ignore_case", bool, "true or false", False)
    patterns: dict[str, Pattern | None] = dict.fromkeys(_PATTERN_KEYS)
    for key in table.values.keys() & patterns:
        with table.report_errors_at(key):
            patterns[key] = Pattern(
                table.values[key], ignore_case=ignore_case, has_references=key.startswith("not_")
            )
    if not (highlighted := patterns["target"] or patterns["source"]):
        table.raise_error(None, "needs a 'source' or a 'target' pattern")
    for key, pattern in patterns.items():
        if pattern and pattern.max_reference > highlighted.group_count:
            table.raise_error(key, f"refers to group @{pattern.max_reference}, which is missing")
    if "message" not in table.values:
        table.raise_error(None, "needs a 'message'")
    if "suggestion" in table.values and not patterns["target"]:
        table.raise_error("suggestion", "needs a 'target' pattern, whose match it replaces")
    return Rule(
        message=table.get_value("message", _Text, _TEXT),
        severity=table.get_value("severity", Severity, '"minor", "major" or "critical"', "major"),
        target_lang=normalize_language_code(table.get_value("target_lang", _Text, _TEXT, "")),
        suggestion=table.get_value("suggestion", Annotated[str, Meta(max_length=1000)], _TEXT),
        **patterns,
    )


def _read_rules(tables: list[TomlTable]) -> tuple[Rule, ...]:
    total_size = 0
    for table in tables:
        table.require_known_keys(_RULE_KEYS)
        for key in filter(table.values.__contains__, _PATTERN_KEYS):
            expression = table.get_value(key, Annotated[str, Meta(min_length=1)], "a pattern")
            with table.report_errors_at(key):
                if "\b" in expression:
                    raise ValueError(r"holds a backspace: write \b in 'single quotes'")
                total_size += estimate_compiled_size(expression)
            if total_size > MAX_COMPILED_SIZE:
                problem = f"takes the patterns' unrolled size over {MAX_COMPILED_SIZE:,}"
                table.raise_error(key, f"{problem}: use fewer repeated groups")
    return tuple(map(_read_rule, tables))


def read_settings(path: Path, *, is_trusted: bool) -> Settings:
    """Raises InputError, which names the key and its line."""
    if path.is_symlink() and not is_trusted:
        raise InputError(f"{path} is a link, {_TRUST_HINT}")
    root = read_toml(path)
    if root.get_value("format_version", int, "an integer", 1) > FORMAT_VERSION:
        root.raise_error("format_version", f"exceeds {FORMAT_VERSION}: upgrade segscore")
    root.require_known_keys(_ROOT_KEYS)
    memories, glossaries = (
        tuple(_resolve_path(root, key, name, is_trusted) for name in _get_texts(root, key))
        for key in ("memories", "glossaries")
    )
    thresholds = _read_thresholds(root.get_table("thresholds"))
    checks, rules = _read_checks(root.get_table("checks")), _read_rules(root.get_tables("rules"))
    scoring_values = checks or None, root.values.get("rules") or None, thresholds["weak_below"]
    digest = hashlib.sha256(json.dumps(scoring_values, sort_keys=True).encode()).hexdigest()[:8]
    return Settings(
        model=_read_model(root, is_trusted),
        memories=memories,
        glossaries=glossaries,
        do_not_translate=tuple(filter(None, map(str.strip, _get_texts(root, "do_not_translate")))),
        checks=checks,
        rules=rules,
        signature=digest if any(value is not None for value in scoring_values) else "",
        **thresholds,
        **_read_rates(root.get_table("rates"), is_trusted),
    )
