"""A local server that serves files as Hugging Face does."""

import hashlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

COMMIT = "a" * 40


class HubHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path, self.headers))
        content = self.server.files[self.path.rpartition("/")[2]]
        offset = int(self.headers.get("Range", "bytes=0-")[6:-1]) * self.server.accepts_ranges
        self.send_response(206 if offset else 200)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", len(content) - offset)
        self.end_headers()
        return content[offset:]

    def do_GET(self):
        content = self.do_HEAD()
        if self.path.endswith(".safetensors") and self.server.on_halfway:
            self.wfile.write(content[: len(content) // 2])
            self.server.on_halfway()
        else:
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@contextmanager
def serve_hub(files):
    """Serve `files` by name. If `on_halfway` is set, it replaces the second half of the weights."""
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.files, server.requests = files, []
        server.accepts_ranges, server.on_halfway = True, None
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
