"""A stock Firefox, driven through WebDriver BiDi. Playwright needs a patched build of its own."""

import json
import os
import re
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from websockets.sync.client import connect


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self.errors = []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(60)))["type"] == "event":
            if reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
        if reply["type"] != "success":
            raise RuntimeError(reply["message"])
        return reply["result"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def wait_for(self, script):
        """The script's result, once it is truthy. It may fail meanwhile, as a page loads."""
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline:
            expression = f"document.readyState == 'complete' && ({script})"
            target = {"context": self._context}
            try:
                reply = self._send(
                    "script.evaluate", expression=expression, target=target, awaitPromise=False
                )
            except RuntimeError:
                continue
            if reply.get("result", {}).get("value"):
                return reply["result"]
            time.sleep(0.05)
        raise AssertionError(f"Never true: {script}")

    def expect(self, selector, text):
        found = f"document.querySelector({json.dumps(selector)})"
        self.wait_for(f"{found}?.textContent.includes({json.dumps(text)})")

    def _act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._send("input.performActions", context=self._context, actions=[source])

    def click(self, selector):
        found = f"document.querySelector({json.dumps(selector)})"
        node = self.wait_for(f"{found}.scrollIntoView({{block: 'center'}}), {found}")
        origin = {"type": "element", "element": {"sharedId": node["sharedId"]}}
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *press])

    def type(self, keys):
        self._act("key", [{"type": t, "value": key} for key in keys for t in ("keyDown", "keyUp")])


@contextmanager
def firefox_tab(program, profile):
    # Firefox would otherwise try to fetch its settings from Mozilla.
    Path(profile, "user.js").write_text(
        'user_pref("services.settings.server", "data:,#remote-settings-dummy/v1");'
    )
    environment = os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            lines = (re.search(r"ws://\S+", line) for line in process.stderr)
            with connect(f"{next(filter(None, lines))[0]}/session", proxy=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()
