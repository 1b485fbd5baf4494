"""A stock Firefox, driven by WebDriver BiDi. Playwright drives only its own patched build."""

import itertools
import json
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx
import pytest
from httpx_ws import connect_ws

from tests.support.ports import free_port
from tests.support.servers import eventually

# WebDriver gives each special key a character of its own.
ENTER, SHIFT, CONTROL, UP = "\ue007", "\ue008", "\ue009", "\ue013"


class Tab:
    def __init__(self, connection):
        self._connection, self._ids, self.errors = connection, itertools.count(), []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]
        self._command("browsingContext.setViewport", viewport={"width": 1366, "height": 800})

    def _send(self, method, **params):
        number = next(self._ids)
        self._connection.send_json({"id": number, "method": method, "params": params})
        while (message := self._connection.receive_json(120)).get("id") != number:
            if message["params"].get("level") == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def _command(self, method, **params):
        return self._send(method, context=self._context, **params)

    def open(self, url):
        self._command("browsingContext.navigate", url=url, wait="complete")

    def reload(self):
        self._command("browsingContext.reload", wait="complete")

    def _evaluate(self, expression):
        options = {"target": {"context": self._context}, "awaitPromise": False}
        return self._send("script.evaluate", expression=expression, **options)["result"]

    def texts(self, selector):
        """The text of each visible element that matches."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        shown = f"{found}.filter(e => e.checkVisibility()).map(e => e.textContent)"
        return json.loads(self._evaluate(f"JSON.stringify({shown})")["value"])

    def wait_for(self, selector, text=""):
        eventually(lambda: any(text in each for each in self.texts(selector)), 120)

    def click(self, selector):
        self.wait_for(selector)
        element = self._evaluate(f"document.querySelector({json.dumps(selector)})")
        origin = {"type": "element", "element": {"sharedId": element["sharedId"]}}
        steps = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", steps)

    def type(self, text, holding=""):
        strokes = [(kind, key) for key in text for kind in ("keyDown", "keyUp")]
        if holding:
            strokes = [("keyDown", holding), *strokes, ("keyUp", holding)]
        self._act("key", [{"type": kind, "value": key} for kind, key in strokes])

    def _act(self, device, steps):
        source = {"type": device, "id": device, "actions": steps}
        self._command("input.performActions", actions=[source])

    def screenshot(self):
        return self._command("browsingContext.captureScreenshot")["data"]


@contextmanager
def firefox(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("Firefox is not on PATH")
    port = free_port()
    options = ["--headless", "--profile", profile, "--remote-debugging-port", str(port)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

    def listens():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([program, *options], **quiet) as process:
        try:
            eventually(listens)
            with (
                httpx.Client(trust_env=False, timeout=120) as client,
                connect_ws(f"http://127.0.0.1:{port}/session", client) as connection,
            ):
                yield Tab(connection)
        finally:
            process.terminate()
