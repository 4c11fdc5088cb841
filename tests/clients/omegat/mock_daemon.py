"""A mock of the daemon's Score call, with one model for typing and one default model."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

SCORES = {"fast": 71, "accurate": 93}
HIGHLIGHT = {
    "side": "target",
    "start": 0,
    "end": 3,
    "severity": "minor",
    "category": "spelling",
    "message": "Misspelt.",
    "suggestion": "<b>Der",
}


@contextmanager
def run_mock_daemon(typing_model):
    """Record `(typing, target)` in `requests`. The default model waits for `is_default_ready`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            typing, segments = request["typing"], request["segments"]
            server.requests += [(typing, segment["target"]) for segment in segments]
            if not typing:
                server.is_default_ready.wait()
            model = typing_model if typing else "accurate"
            result = {"score": SCORES[model], "grade": "strong", "seconds": 5, "model": model}
            result |= {"highlights": [HIGHLIGHT], "warnings": []}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"results": [result] * len(segments)}).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.is_default_ready = [], Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server
        finally:
            server.is_default_ready.set()
            server.shutdown()
