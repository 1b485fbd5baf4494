import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


class Namer(BaseHTTPRequestHandler):
    """An OpenAI-compatible endpoint. The path chooses how it behaves."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        name = f'"=<b>Topic {len(self.server.requests)}</b>"\n'
        status, answer = {
            "/v1/chat/completions": (200, {"choices": [{"message": {"content": name}}]}),
            "/other/chat/completions": (200, {"choices": []}),
        }.get(self.path, (401, {}))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def namer():
    with HTTPServer(("127.0.0.1", 0), Namer) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
