"""Results from the cache or the daemon, with a circuit breaker after a failed call."""

import hashlib
import logging
from collections.abc import Sequence
from typing import Any, Protocol

from segscore_weblate import http_client
from segscore_weblate.options import CheckOptions, ScoreUnavailableError
from segscore_weblate.results import WeblateResult
from segscore_weblate.segments import WeblateSegment

BATCH_SEGMENTS = 64
BATCH_TIMEOUT_SECONDS = 120
CACHE_TTL_SECONDS = 30 * 24 * 3600

logger = logging.getLogger("weblate.segscore")


class ResultCache(Protocol):
    """The part of Django's cache that is used here."""

    def get(self, key: str) -> Any: ...
    def set(self, key: str, value: object, timeout: float) -> object: ...
    def get_many(self, keys: list[str]) -> dict[str, WeblateResult]: ...
    def set_many(self, data: dict[str, WeblateResult], timeout: float) -> object: ...


def _build_cache_key(*parts: object) -> str:
    return f"segscore:{hashlib.sha256(repr(parts).encode()).hexdigest()}"


def get_results(
    segments: Sequence[WeblateSegment],
    options: CheckOptions,
    cache: ResultCache,
    *,
    in_background: bool = False,
) -> list[WeblateResult]:
    """Return the result of each of `segments`, from `cache` where possible.

    `in_background` selects a long timeout and ignores a recent failure. Leave it off when
    a translator is waiting for the response.
    """
    failure_key = _build_cache_key("pause", options.url, options.token, options.ca_file)
    if not in_background and (reason := cache.get(failure_key)):
        raise ScoreUnavailableError(reason)
    try:
        timeout_seconds = BATCH_TIMEOUT_SECONDS if in_background else options.timeout_seconds
        return _fetch_results(segments, options, cache, timeout_seconds)
    except ScoreUnavailableError as reason:
        logger.warning("segscore at %s: %s", options.url, reason)
        cache.set(failure_key, str(reason), options.retry_seconds)
        raise


def _fetch_results(
    segments: Sequence[WeblateSegment],
    options: CheckOptions,
    cache: ResultCache,
    timeout_seconds: float,
) -> list[WeblateResult]:
    signature = http_client.fetch_signature(options)
    keys = [_build_cache_key(signature, segment) for segment in segments]
    by_key = dict(zip(keys, segments, strict=True))
    results_by_key = cache.get_many(keys)
    missing_keys = [key for key in by_key if key not in results_by_key]
    for start in range(0, len(missing_keys), BATCH_SEGMENTS):
        batch = missing_keys[start : start + BATCH_SEGMENTS]
        results = http_client.score_segments(
            options, [by_key[key] for key in batch], timeout_seconds
        )
        scored = dict(zip(batch, results, strict=True))
        cache.set_many(scored, CACHE_TTL_SECONDS)
        results_by_key.update(scored)
    return [results_by_key[key] for key in keys]
