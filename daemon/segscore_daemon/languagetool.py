"""LanguageTool's HTTP protocol: a check request as a segment, and highlights as its matches."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from segscore import __version__
from segscore.checks import run_checks
from segscore.engine import Engine
from segscore.errors import InputError
from segscore.results import Highlight, Range, Result
from segscore.scoring.preprocessing.validation import MAX_SIDE_CHARACTERS
from segscore.segments import Segment, replace_surrogates
from segscore_exporters.annotate.xliff import get_its_issue_type
from segscore_exporters.descriptions import describe_highlight

# Holds two texts of MAX_SIDE_CHARACTERS, at 12 bytes to a percent-encoded character.
MAX_FORM_BYTES = 4 * 2**20
_MAX_FORM_FIELDS = 100
_MAX_LANGUAGE_CHARACTERS = 64
_CONTEXT_CHARACTERS = 40
_SOFTWARE = {"name": "segscore", "version": __version__, "buildDate": "", "apiVersion": 1}
# The checks whose findings hold whatever the source says.
_MONOLINGUAL_CATEGORIES = frozenset(("character", "doubled_word", "spelling"))
_MISSING_SOURCE = "Without srctext, only spelling, doubled words and characters are checked."
_LAST_WORD = re.compile(r"\S{1,20}\Z")


class CheckRequest(NamedTuple):
    segment: Segment
    model: str
    disabled_ids: frozenset[str]
    # None unless the request sets `enabledOnly`.
    enabled_ids: frozenset[str] | None

    def is_enabled(self, highlight: Highlight) -> bool:
        ids = {_get_rule_id(highlight.category), _get_rule_id(highlight.severity)}
        is_selected = self.enabled_ids is None or not ids.isdisjoint(self.enabled_ids)
        return is_selected and ids.isdisjoint(self.disabled_ids)


def _get_rule_id(name: str) -> str:
    return f"SEGSCORE_{name.upper()}"


def _parse_ids(fields: Mapping[str, str], prefix: str) -> frozenset[str]:
    listed = f"{fields.get(f'{prefix}Rules', '')},{fields.get(f'{prefix}Categories', '')}"
    return frozenset(map(str.strip, listed.split(",")))


def _join_annotation(data: str) -> str:
    """Return the text of the `data` parameter with its markup, which offsets include."""
    try:
        parts = json.loads(data)["annotation"]
        return replace_surrogates("".join([p.get("text", p.get("markup")) for p in parts]))
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        raise InputError('data must be JSON like {"annotation": [{"text": "..."}]}') from None


def parse_check_request(query: Mapping[str, str], body: bytearray) -> CheckRequest:
    """Parse the URL-encoded form `body`, whose fields take precedence over those of `query`."""
    try:
        form = parse_qsl(
            body.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MAX_FORM_FIELDS
        )
    except ValueError:
        limit = f"at most {_MAX_FORM_FIELDS} fields"
        raise InputError(f"the body must be a URL-encoded form in UTF-8, with {limit}") from None
    fields = {**query, **dict(form)}
    if not (fields.get("language") and ("text" in fields or "data" in fields)):
        raise InputError("the URL-encoded form needs the parameters text and language")
    fields.setdefault("text", _join_annotation(fields["data"]) if "data" in fields else "")
    for names, max_length in (
        (("text", "srctext"), MAX_SIDE_CHARACTERS),
        (("language", "motherTongue"), _MAX_LANGUAGE_CHARACTERS),
    ):
        for name in names:
            if (length := len(fields.setdefault(name, ""))) > max_length:
                raise InputError(f"{name} has {length:,} characters; the limit is {max_length:,}")
    target_lang = "" if fields["language"] == "auto" else fields["language"]
    return CheckRequest(
        Segment(fields["srctext"], fields["text"], fields["motherTongue"], target_lang),
        fields.get("model", ""),
        _parse_ids(fields, "disabled"),
        _parse_ids(fields, "enabled") if fields.get("enabledOnly") == "true" else None,
    )


def _count_utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _locate_in_target(target: str, highlight: Highlight) -> Range:
    """A match has only a range in `target`, so an omission goes on its link or the last word."""
    if highlight.side == "target":
        return Range(highlight.start, highlight.end)
    if highlight.links:
        return highlight.links[0]
    last_word = _LAST_WORD.search(target.rstrip())
    return Range(*last_word.span()) if last_word else Range(0, 0)


def _build_match(result: Result, highlight: Highlight) -> dict[str, Any]:
    text, span = result.target, _locate_in_target(result.target, highlight)
    context_start = max(span.start - _CONTEXT_CHARACTERS, 0)
    context = text[context_start : span.end + _CONTEXT_CHARACTERS]
    length = _count_utf16_units(text[span.start : span.end])
    has_replacement = highlight.side == "target" and highlight.suggestion is not None
    name = highlight.category.replace("_", " ")
    return {
        "message": describe_highlight(result, replace(highlight, category=name), "“”"),
        "shortMessage": f"{highlight.severity.capitalize()} {name}",
        "offset": _count_utf16_units(text[: span.start]),
        "length": length,
        "replacements": [{"value": highlight.suggestion}] if has_replacement else [],
        "context": {
            "text": context,
            "offset": _count_utf16_units(text[context_start : span.start]),
            "length": length,
        },
        "sentence": context,
        "type": {"typeName": "Other"},
        "rule": {
            "id": _get_rule_id(highlight.category),
            "description": f"segscore: {name}",
            "issueType": get_its_issue_type(highlight),
            "category": {
                "id": _get_rule_id(highlight.severity),
                "name": highlight.severity.capitalize(),
            },
        },
    }


def _check_without_source(segment: Segment) -> Result:
    # The checks skip a segment with an empty source, so it gets one without words.
    findings = run_checks(replace(segment, source="…"), None)
    highlights = tuple(h for h in findings if h.category in _MONOLINGUAL_CATEGORIES)
    return Result("", "", "", segment.target, "", segment.target_lang, highlights=highlights)


def build_check_response(engine: Engine, request: CheckRequest) -> bytes:
    segment, has_source = request.segment, bool(request.segment.source.strip())
    result = engine.score([segment])[0] if has_source else _check_without_source(segment)
    code = segment.target_lang or "auto"
    language = {"name": code, "code": code}
    reason = {} if has_source else {"incompleteResultsReason": _MISSING_SOURCE}
    response = {
        "software": _SOFTWARE,
        "warnings": {"incompleteResults": not has_source, **reason},
        "language": {**language, "detectedLanguage": language},
        "matches": [_build_match(result, h) for h in result.highlights if request.is_enabled(h)],
    }
    return json.dumps(response).encode()


@lru_cache(maxsize=4)
def build_languages_response(languages: tuple[str, ...]) -> bytes:
    """List `languages` with their regions, because clients drop a region that is not listed."""
    from babel import Locale, localedata, parse_locale

    english = Locale("en")
    regional = {parse_locale(name)[:2] for name in localedata.locale_identifiers()}
    entries = []
    for code in languages:
        name = english.languages.get(code, code)
        entries.append({"name": name, "code": code, "longCode": code})
        for region in sorted(region for other, region in regional if region and other == code):
            full_name = f"{name} ({english.territories.get(region, region)})"
            entries.append({"name": full_name, "code": code, "longCode": f"{code}-{region}"})
    return json.dumps(entries).encode()
