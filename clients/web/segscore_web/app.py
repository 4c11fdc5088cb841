"""The daemon's HTTP application, extended with the editor's assets and routes."""

import asyncio
import hmac
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from segscore.errors import DaemonError, InputError
from segscore.project import Project
from segscore.results import as_dict
from segscore_daemon.access import AccessPolicy
from segscore_daemon.handlers import RequestHandlers
from segscore_daemon.http_server import create_http_app
from segscore_exporters.summary import SKIP_REASONS
from segscore_web.context import References
from segscore_web.draft import SegmentEdit, parse_segment
from segscore_web.job import EditorJob
from segscore_web.review import (
    apply_decision,
    apply_edits,
    get_decisions_revision,
    get_review_settings,
)
from segscore_web.storage import JsonRecord
from segscore_web.time_log import EditingTimeLog
from segscore_web.workspace import format_error

POLL_SECONDS = 0.5
_CONTENT_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

# Runs a function on the one thread that may touch the job.
SerialExecutor = Callable[[Callable[[], Any]], Awaitable[Any]]


@dataclass(frozen=True)
class EditorSession:
    job: EditorJob
    project: Project
    references: References
    time_log: EditingTimeLog | None


@web.middleware
async def _handle_unavailable(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Respond to a daemon or disk error with 503. The page retries, so it is not logged."""
    try:
        return await handler(request)
    except (DaemonError, OSError) as error:
        message = format_error(error) if isinstance(error, OSError) else str(error)
        return web.json_response({"code": "UNAVAILABLE", "message": message}, status=503)


async def _read_json_body(request: web.Request) -> JsonRecord:
    try:
        body = json.loads(await request.read())
    except ValueError, RecursionError:
        body = None
    if not isinstance(body, dict):
        raise InputError("the body must be a JSON object")
    return body


def _get_records(body: JsonRecord, name: str) -> list[JsonRecord]:
    records = body.get(name, [])
    if not isinstance(records, list) or not all(isinstance(item, dict) for item in records):
        raise InputError(f"{name} must be a list of objects")
    return records


def _create_asset_handler(content: bytes, suffix: str) -> Handler:
    async def get_asset(request: web.Request) -> web.Response:
        content_type = _CONTENT_TYPES[suffix]
        return web.Response(
            body=content, content_type=content_type, charset="utf-8", headers=_HEADERS
        )

    return get_asset


def create_editor_app(
    handlers: RequestHandlers,
    access: AccessPolicy,
    session: EditorSession,
    run_serially: SerialExecutor,
    *,
    has_typing_model: bool,
) -> web.Application:
    """With `has_typing_model`, a request that sets `typing` is scored by another model."""
    job, project, time_log = session.job, session.project, session.time_log

    def get_status(tab: str) -> JsonRecord:
        return job.get_status(tab) | {"decisions_revision": get_decisions_revision(project)}

    async def sign_nonce(request: web.Request) -> web.Response:
        """Prove knowledge of the token, since another process can bind an exited one's port."""
        nonce = request.query.get("nonce", "").encode(errors="replace")
        proof = hmac.digest(str(access.token).encode(), nonce, "sha256")
        return web.json_response(list(proof), headers=_HEADERS)

    def create_handler(
        action: Callable[[str, JsonRecord], JsonRecord | None], wait_seconds: float = 0
    ) -> Handler:
        async def handle_post(request: web.Request) -> web.Response:
            body = await _read_json_body(request)
            tab = str(body.get("tab"))
            await asyncio.sleep(wait_seconds)
            text = await run_serially(
                lambda: json.dumps((action(tab, body) or {}) | get_status(tab), default=as_dict)
            )
            return web.json_response(text=text, headers=_HEADERS)

        return handle_post

    def store_edits(tab: str, body: JsonRecord) -> JsonRecord:
        edits = [SegmentEdit.from_record(record) for record in _get_records(body, "edits")]
        response = apply_edits(project, job, tab, edits)
        if time_log:
            time_log.add_visits(_get_records(body, "visits"))
        return response

    def get_document(tab: str, _: JsonRecord) -> JsonRecord:
        settings = {"skip_reasons": SKIP_REASONS, "has_typing_model": has_typing_model}
        return job.get_document(tab) | settings | get_review_settings(project, job.list_segments())

    def build_context(body: JsonRecord) -> JsonRecord:
        segment = parse_segment(body)
        workspace, segment_id = job.resolve_id(segment.id)
        return {
            "matches": session.references.find_matches(segment, str(body.get("previous_source"))),
            "terms": session.references.find_terms(segment),
            "tags": workspace.file.tag_index.describe_tags(segment_id)
            if segment.source_codes
            else {},
        }

    async def get_context(request: web.Request) -> web.Response:
        # Not on the job's thread: a first lookup can be slow, and must not delay the journal.
        context = await asyncio.to_thread(build_context, await _read_json_body(request))
        return web.json_response(context, headers=_HEADERS)

    # The static assets contain no document data, so they need no token.
    public_routes: dict[str, Handler] = {"/editor/hello": sign_nonce}
    for file in (files("segscore_web") / "page").iterdir():
        if (suffix := file.name.rpartition(".")[2]) in _CONTENT_TYPES:
            public_routes[f"/{file.name}".removesuffix("index.html")] = _create_asset_handler(
                file.read_bytes(), suffix
            )
    app = create_http_app(handlers, access, public_routes)
    app.middlewares.append(_handle_unavailable)
    for name, handler in {
        "document": create_handler(get_document),
        "context": get_context,
        "store": create_handler(store_edits),
        "save": create_handler(lambda *_: {"problem": job.save_documents()}),
        "decide": create_handler(lambda _, body: apply_decision(project, job, body)),
        "make_way": create_handler(
            lambda _, body: job.save_target_as_conflict(str(body.get("id")))
        ),
        "dismiss": create_handler(lambda _, body: job.dismiss_item(str(body.get("key", "")))),
        # A long poll, so that the page detects immediately when this process exits.
        "watch": create_handler(lambda *_: None, POLL_SECONDS),
    }.items():
        app.router.add_post(f"/editor/{name}", handler)
    return app
