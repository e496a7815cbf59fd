import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A loopback FOLDWISE_MIRROR that serves `files`, and an empty FOLDWISE_DATA.

    It breaks off as many of its next answers half-way as `failures` says.
    """
    state = SimpleNamespace(files={}, requests=[], failures=0, data=tmp_path / "cache")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            if self.path not in state.files:
                return self.send_error(404)
            body = state.files[self.path]
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            state.failures -= 1
            return self.wfile.write(body[: len(body) // 2] if state.failures >= 0 else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("FOLDWISE_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("FOLDWISE_DATA", str(state.data))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
        yield state
        server.shutdown()
