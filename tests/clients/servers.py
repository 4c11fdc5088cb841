from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


@contextmanager
def run_recording_server(redirect_to=None):
    """Record the path of each POST. Redirect it to `redirect_to`, or respond with HTML."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.paths.append(self.path)
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(307 if redirect_to else 200)
            self.send_header("Location", f"{redirect_to}{self.path}")
            self.end_headers()
            self.wfile.write(b"<html></html>")

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server
        finally:
            server.shutdown()
