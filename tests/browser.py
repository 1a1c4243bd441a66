"""Headless Chromium, driven through the DevTools protocol on a pipe."""

import base64
import fcntl
import json
import os
import select
import signal
import subprocess

FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--remote-debugging-pipe"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
)
PATIENCE = 120  # seconds
KEY_CODES = {"Enter": 13, "Tab": 9, "Escape": 27}
UNTIL = """new Promise((resolve, reject) => {
  const deadline = Date.now() + 20000;
  const look = () => (%s) ? resolve() : Date.now() > deadline ? reject(Error("never true")) : setTimeout(look, 5);
  look();
})"""


def _all(selector):
    return f"[...document.querySelectorAll({json.dumps(selector)})]"


class Browser:
    """One tab. `requests` and `errors` hold what the page has asked for and complained of since it was opened."""

    def __init__(self, program, profile):
        (commands, self._send), (self._receive, answers) = os.pipe(), os.pipe()

        def give_pipes():  # Chromium reads descriptor 3 and writes 4
            for number, copy in enumerate([fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (commands, answers)], 3):
                os.dup2(copy, number)

        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        self._process = subprocess.Popen(
            [program, *FLAGS, *as_root, f"--user-data-dir={profile}", "about:blank"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.environ["PATH"], "HOME": str(profile)},
            close_fds=False,
            preexec_fn=give_pipes,
            start_new_session=True,
        )
        os.close(commands)
        os.close(answers)
        self._buffer, self._sent, self._tab = b"", 0, {}
        self.requests, self.errors, self._is_loaded = [], [], False
        target = self.send("Target.createTarget", url="about:blank")["targetId"]
        self._tab = {"sessionId": self.send("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.send(domain + ".enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(1400, 900)

    def close(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._send)
        os.close(self._receive)

    def send(self, method, **params):
        self._sent += 1
        os.write(
            self._send, json.dumps({"id": self._sent, "method": method, "params": params, **self._tab}).encode() + b"\0"
        )
        while True:
            message = self._read()
            if message.get("id") == self._sent:
                assert "error" not in message, message
                return message["result"]

    def _read(self):
        while b"\0" not in self._buffer:
            assert select.select([self._receive], [], [], PATIENCE)[0], "Chromium does not answer"
            data = os.read(self._receive, 1 << 20)
            assert data, "Chromium has ended"
            self._buffer += data
        data, self._buffer = self._buffer.split(b"\0", 1)
        message = json.loads(data.decode("utf-8"))
        method, params = message.get("method"), message.get("params")
        if method == "Network.requestWillBeSent":
            self.requests.append(params["request"]["url"])
        elif method in ("Runtime.exceptionThrown", "Log.entryAdded"):
            self.errors.append(params)
        self._is_loaded |= method == "Page.loadEventFired"
        return message

    def open(self, path, route=""):
        for url in ("about:blank", path.as_uri() + (route and "#" + route)):
            self.requests, self.errors, self._is_loaded = [], [], False
            assert "errorText" not in self.send("Page.navigate", url=url), url
            while not self._is_loaded:
                self._read()
        return self

    def run(self, script):
        answer = self.send("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, (script, answer["result"], self.errors)
        return answer["result"].get("value")

    def until(self, condition):
        self.run(UNTIL % condition)

    def texts(self, selector):
        return self.run(f"{_all(selector)}.map((each) => each.textContent)")

    def text(self, selector="main"):
        return "\n".join(self.texts(selector))

    def go(self, route):
        self._navigating(f"location.hash = {json.dumps(route)}")

    def back(self):
        self._navigating("history.back()")

    def click(self, selector, text=""):
        """Click the first such element that holds the text. After a link, wait for the view to change."""
        found = f"{_all(selector)}.find((each) => each.textContent.includes({json.dumps(text)}))"
        (self._navigating if self.run(f"{found}.matches('a')") else self.run)(f"{found}.click()")

    def _navigating(self, script):
        self.run(f"new Promise((done) => {{ addEventListener('hashchange', () => done(), {{once: true}}); {script} }})")

    def choose(self, selector, label):
        """Pick the option that starts with `label`, or set an input's value."""
        self.run(f"""{{
          const [control, label] = [document.querySelector({json.dumps(selector)}), {json.dumps(label)}];
          if (control.options) [...control.options].find((option) => option.text.startsWith(label)).selected = true;
          else control.value = label;
          control.dispatchEvent(new Event("change"));
        }}""")

    def press(self, *keys):
        for key in keys:
            text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
            self.send(
                "Input.dispatchKeyEvent",
                type="keyDown",
                key=key,
                text=text,
                windowsVirtualKeyCode=KEY_CODES.get(key, 0),
            )
            self.send("Input.dispatchKeyEvent", type="keyUp", key=key)

    def search(self, query):
        self.press("/")
        self.send("Input.insertText", text=query)
        self.press("Enter")
        self.until("document.querySelector('.filtered')")

    def resize(self, width, height):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))
