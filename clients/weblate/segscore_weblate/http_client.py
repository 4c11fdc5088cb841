"""A client of the daemon's HTTP API. `http.client` uses no proxy and follows no redirect."""

import json
import ssl
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from segscore_weblate.options import CheckOptions, ScoreUnavailableError
from segscore_weblate.results import WeblateResult
from segscore_weblate.segments import WeblateSegment

_MESSAGE_BY_STATUS: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "SEGSCORE_TOKEN is missing or wrong",
    HTTPStatus.FORBIDDEN: "the daemon needs --allow-host for the name in SEGSCORE_URL",
}


def fetch_signature(options: CheckOptions) -> str:
    """Return a string that changes whenever a segment could get a different result."""

    def parse_response(info: Any) -> str:
        return f"{info['signature']} {info['version']}"

    return _call_method(options, "GetModelInfo", {}, parse_response, options.timeout_seconds)


def score_segments(
    options: CheckOptions, segments: Sequence[WeblateSegment], timeout_seconds: float
) -> list[WeblateResult]:
    def parse_response(response: Any) -> list[WeblateResult]:
        return [WeblateResult.from_json(response["results"][i]) for i in range(len(segments))]

    request = {"segments": [asdict(segment) for segment in segments]}
    return _call_method(options, "Score", request, parse_response, timeout_seconds)


def _create_connection(options: CheckOptions, timeout_seconds: float) -> HTTPConnection:
    url = urlsplit(options.url)
    if url.scheme == "http":
        return HTTPConnection(url.netloc, timeout=timeout_seconds)
    try:
        context = ssl.create_default_context(cafile=options.ca_file or None)
    except OSError as error:
        raise ScoreUnavailableError("SEGSCORE_CA_FILE must name a PEM certificate") from error
    return HTTPSConnection(url.netloc, timeout=timeout_seconds, context=context)


def _call_method[T](
    options: CheckOptions,
    method: str,
    request: object,
    parse_response: Callable[[Any], T],
    timeout_seconds: float,
) -> T:
    path = f"{urlsplit(options.url).path.rstrip('/')}/segscore.v1.Quality/{method}"
    headers = {"Content-Type": "application/json"}
    if options.token:
        headers["Authorization"] = f"Bearer {options.token}"
    try:
        with closing(_create_connection(options, timeout_seconds)) as connection:
            connection.request("POST", path, json.dumps(request).encode(), headers)
            response = connection.getresponse()
            status, body = response.status, response.read()
    except TimeoutError as error:
        raise ScoreUnavailableError("the daemon is slow to answer") from error
    except ssl.SSLCertVerificationError as error:
        raise ScoreUnavailableError(
            "the daemon's certificate is not trusted: see SEGSCORE_CA_FILE"
        ) from error
    except (OSError, HTTPException, UnicodeError) as error:
        raise ScoreUnavailableError("the daemon does not answer") from error
    if status != HTTPStatus.OK:
        raise ScoreUnavailableError(
            _MESSAGE_BY_STATUS.get(status, f"the daemon answered with HTTP status {status}")
        )
    try:
        return parse_response(json.loads(body))
    except (ValueError, LookupError, TypeError) as error:
        raise ScoreUnavailableError(
            "the program at SEGSCORE_URL is not a segscore daemon"
        ) from error
