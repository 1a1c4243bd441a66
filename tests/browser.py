"""One tab of a headless browser: Chromium by its DevTools pipe, or Firefox by Marionette on loopback."""

import base64
import fcntl
import json
import os
import select
import signal
import socket
import subprocess
import time

PATIENCE = 120  # seconds
UNTIL = """new Promise((resolve, reject) => {
  const deadline = Date.now() + 20000;
  const look = () => (%s) ? resolve() : Date.now() > deadline ? reject(Error("never true")) : setTimeout(look, 5);
  look();
})"""


def _all(selector):
    return f"[...document.querySelectorAll({json.dumps(selector)})]"


def _wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"no {what}"
        time.sleep(0.02)


class Browser:
    """What a reader does. A subclass says how its browser is told; `run` takes an expression and awaits its value."""

    def _start(self, command, profile, **options):
        self._downloads = profile / "downloads"
        self._downloads.mkdir(parents=True)
        self._process = subprocess.Popen(
            command,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.environ["PATH"], "HOME": str(profile)},
            start_new_session=True,
            **options,
        )

    def close(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def until(self, condition):
        self.run(UNTIL % condition)

    def texts(self, selector):
        return self.run(f"{_all(selector)}.map((each) => each.textContent)")

    def text(self, selector="main"):
        return "\n".join(self.texts(selector))

    def value(self, selector):
        return self.run(f"{_all(selector)}[0].value")

    def focused(self):
        return self.run("document.activeElement.textContent")

    def go(self, route):
        self._navigating(f"location.hash = {json.dumps(route)}")

    def back(self):
        self._navigating("history.back()")

    def click(self, selector, text=""):
        """Click the first such element that holds the text. After a link, wait for the view to change."""
        found = f"{_all(selector)}.find((each) => each.textContent.includes({json.dumps(text)}))"
        assert self.run(f"Boolean({found})"), f"no {selector} holds {text!r}"
        leaves = self.run(f"{found}.matches('a') && {found}.hash !== location.hash")
        (self._navigating if leaves else self.run)(f"{found}.click()")

    def _navigating(self, script):
        self.run(f"new Promise((done) => {{ addEventListener('hashchange', () => done(), {{once: true}}); {script} }})")

    def choose(self, selector, label):
        """Pick the option that starts with `label`, or set an input's value."""
        self.run(f"""((control, label) => {{
          if (control.options) [...control.options].find((option) => option.text.startsWith(label)).selected = true;
          else control.value = label;
          control.dispatchEvent(new Event("change"));
        }})({_all(selector)}[0], {json.dumps(label)})""")

    def type(self, selector, text):
        self.run(f"{_all(selector)}[0].focus() || {_all(selector)}[0].select()")
        self.run(f"document.execCommand('insertText', false, {json.dumps(text)})")

    def search(self, query):
        self.type("#q", query)
        self.press("Enter")
        self.until(f"document.querySelector('.filtered')?.textContent.includes({json.dumps(query)})")

    def download(self, selector, name):
        """The bytes of the file that a click saves."""
        path = self._downloads / name
        self.click(selector)
        _wait_for(lambda: os.listdir(str(self._downloads)) == [name] and path.stat().st_size, name)
        saved = path.read_bytes()
        path.unlink()
        return saved


class Chromium(Browser):
    PROGRAM = "chromium"
    _FLAGS = (
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
        *("--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--remote-debugging-pipe"),
        *("--disable-ipc-flooding-protection", "--host-resolver-rules=MAP * ~NOTFOUND"),
    )
    _KEY_CODES = (("Enter", 13), ("Tab", 9), ("Escape", 27))

    def __init__(self, program, profile):
        (commands, self._send), (self._receive, answers) = os.pipe(), os.pipe()

        def give_pipes():  # Chromium reads descriptor 3 and writes 4
            for number, copy in enumerate([fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (commands, answers)], 3):
                os.dup2(copy, number)

        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        command = [program, *self._FLAGS, *as_root, f"--user-data-dir={profile}", "about:blank"]
        self._start(command, profile, close_fds=False, preexec_fn=give_pipes)
        os.close(commands)
        os.close(answers)
        self._buffer, self._sent, self._tab = b"", 0, {}
        self._complaints, self._is_loaded = [], False
        self.send("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self._downloads))
        target = self.send("Target.createTarget", url="about:blank")["targetId"]
        self._tab = {"sessionId": self.send("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.send(domain + ".enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(1400, 900)

    def close(self):
        super().close()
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
        is_request = method == "Network.requestWillBeSent" and not params["request"]["url"].endswith("/report.html")
        if is_request or method in ("Runtime.exceptionThrown", "Log.entryAdded"):
            self._complaints.append(params)
        self._is_loaded |= method == "Page.loadEventFired"
        return message

    def complaints(self):
        """The errors of the page, and its requests for anything but itself, since this was last asked."""
        self.run("0")
        found, self._complaints = self._complaints, []
        return found

    def _load(self, method, **params):
        self._is_loaded = False
        assert "errorText" not in self.send(method, **params), params
        while not self._is_loaded:
            self._read()

    def open(self, path, route=""):
        self._load("Page.navigate", url="about:blank")
        self.send("Page.resetNavigationHistory")  # a full history drops the steps that a script took
        self._load("Page.navigate", url=path.as_uri() + (route and "#" + route))
        return self

    def reload(self):
        self._load("Page.reload")

    def run(self, script):
        answer = self.send("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, (script, answer["result"], self._complaints)
        return answer["result"].get("value")

    def press(self, *keys):
        for key in keys:
            text, code = {"Enter": "\r"}.get(key, key if len(key) == 1 else ""), dict(self._KEY_CODES).get(key, 0)
            self.send("Input.dispatchKeyEvent", type="keyDown", key=key, text=text, windowsVirtualKeyCode=code)
            self.send("Input.dispatchKeyEvent", type="keyUp", key=key)

    def resize(self, width, height):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def prefer(self, scheme):
        self.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def screenshot(self):
        return base64.b64decode(self.send("Page.captureScreenshot")["data"])

    def pdf(self):
        return base64.b64decode(self.send("Page.printToPDF")["data"])


class Firefox(Browser):
    PROGRAM = "firefox-esr"
    _KEYS = (("Enter", "\ue006"), ("Tab", "\ue004"), ("Escape", "\ue00c"))
    _SCHEME = "layout.css.prefers-color-scheme.content-override"

    def __init__(self, program, profile):
        preferences = {
            "marionette.port": 0,  # any that is free; Firefox then writes it to a file
            "network.dns.disabled": True,
            "focusmanager.testmode": True,
            "browser.download.folderList": 2,
            "browser.download.dir": str(profile / "downloads"),
            "browser.download.alwaysOpenPanel": False,
        }
        profile.mkdir(exist_ok=True)
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
        (profile / "user.js").write_text("".join(lines), encoding="utf-8")
        flags = ["--headless", "--no-remote", "--marionette", "--remote-allow-system-access"]
        self._start([program, *flags, "--profile", str(profile)], profile)
        port = profile / "MarionetteActivePort"
        _wait_for(lambda: port.exists() and port.stat().st_size, "port from Firefox")
        self._socket = socket.create_connection(("127.0.0.1", int(port.read_bytes())), PATIENCE)
        self._answers = self._socket.makefile("rb")
        self._read()  # its greeting
        self.send("WebDriver:NewSession")
        self.resize(1400, 980)

    def close(self):
        super().close()
        self._answers.close()
        self._socket.close()

    def send(self, command, **params):
        data = json.dumps([0, 1, command, params]).encode()
        self._socket.sendall(b"%d:%s" % (len(data), data))
        _, _, error, result = self._read()
        assert not error, (params, error["message"])
        return result.get("value") if result else None

    def _read(self):
        length = b""
        while not length.endswith(b":"):
            digit = self._answers.read(1)
            assert digit, "Firefox has ended"
            length += digit
        return json.loads(self._answers.read(int(length[:-1])).decode("utf-8"))

    def _in_firefox_itself(self, script):
        self.send("Marionette:SetContext", value="chrome")
        try:
            return self.send("WebDriver:ExecuteScript", script=script, args=[])
        finally:
            self.send("Marionette:SetContext", value="content")

    def complaints(self):
        """The page's errors since this was last asked. A request is one, because the page's policy refuses it."""
        self.run("0")
        return self._in_firefox_itself("""
          const errors = Services.console.getMessageArray().filter((each) => each instanceof Ci.nsIScriptError);
          Services.console.reset();
          const own = errors.filter((each) => each.sourceName.includes("report.html"));
          return own.filter((each) => !(each.flags & each.warningFlag)).map((each) => each.message)""")

    def open(self, path, route=""):
        for url in ("about:blank", path.as_uri() + (route and "#" + route)):
            self.send("WebDriver:Navigate", url=url)
        return self

    def reload(self):
        self.send("WebDriver:Refresh")

    def run(self, script):
        return self.send("WebDriver:ExecuteScript", script=f"return ({script})", args=[])

    def press(self, *keys):
        values = [dict(self._KEYS).get(key, key) for key in keys]
        actions = [{"type": kind, "value": value} for value in values for kind in ("keyDown", "keyUp")]
        self.send("WebDriver:PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def resize(self, width, height):
        self.send("WebDriver:SetWindowRect", width=width, height=height)

    def prefer(self, scheme):
        self._in_firefox_itself(f"Services.prefs.setIntPref('{self._SCHEME}', {int(scheme == 'light')})")

    def screenshot(self):
        return base64.b64decode(self.send("WebDriver:TakeScreenshot", full=False))

    def pdf(self):
        return base64.b64decode(self.send("WebDriver:Print"))
