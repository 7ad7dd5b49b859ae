"""Headless Chromium for tests, driven over its DevTools pipe: no port, and no other package.

    with Browser() as page:
        page.open("file:///tmp/report.html")
        page.click("#zoom-in")
        assert "wait" in page.text("#verdict")
        assert page.errors == [] and page.outside_requests == []
"""
import base64
import json
import os
import select
import shutil
import signal
import subprocess
import tempfile
import time
from urllib.parse import urlsplit

DEADLINE_S = 120


class Browser:
    def __init__(self, width=1280, height=900):
        self.errors = []
        self.requests = []
        self._opened = set()
        self._unread = b""
        self._calls = 0
        self._session = None
        self._launch()
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(width, height)

    def _launch(self):
        program = os.environ.get("CHROMIUM") or shutil.which("chromium-headless-shell") or "chromium"
        self._profile = tempfile.TemporaryDirectory(prefix="sjp-browser-", ignore_cleanup_errors=True)
        flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--hide-scrollbars", "--remote-debugging-pipe",
                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
                 f"--user-data-dir={self._profile.name}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        # Chromium reads descriptor 3 and writes descriptor 4.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()
        self._profile.cleanup()

    def _receive(self):
        while b"\0" not in self._unread:
            if not select.select([self._process.stdout], [], [], DEADLINE_S)[0]:
                raise TimeoutError("Chromium does not answer")
            more = os.read(self._process.stdout.fileno(), 1 << 20)
            if not more:
                raise RuntimeError("Chromium has ended, or is not installed")
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)

    def _note(self, event, detail):
        if event == "Network.requestWillBeSent":
            self.requests.append(detail["request"]["url"])
        elif (event == "Runtime.exceptionThrown"
              or event == "Runtime.consoleAPICalled" and detail["type"] in ("error", "assert")
              or event == "Log.entryAdded" and detail["entry"]["level"] == "error"):
            self.errors.append(json.dumps(detail)[:600])

    def call(self, method, **params):
        """Any DevTools method."""
        self._calls += 1
        message = {"id": self._calls, "method": method, "params": params}
        if self._session:
            message["sessionId"] = self._session
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (reply := self._receive()).get("id") != self._calls:
            self._note(reply.get("method"), reply.get("params"))
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    @property
    def outside_requests(self):
        """Requests for anything but the pages opened, their own servers, and inline data."""
        servers = {urlsplit(url).netloc for url in self._opened} - {""}
        return [url for url in self.requests if url not in self._opened
                and not url.startswith(("data:", "blob:")) and urlsplit(url).netloc not in servers]

    def open(self, url):
        self._opened.add(url)
        if failure := self.call("Page.navigate", url=url).get("errorText"):
            raise RuntimeError(f"{url}: {failure}")
        self.wait_for("location.href != 'about:blank' && document.readyState == 'complete'")

    def evaluate(self, script):
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{script}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def wait_for(self, condition):
        end = time.monotonic() + DEADLINE_S
        while not self.evaluate(f"Boolean({condition})"):
            if time.monotonic() > end:
                raise TimeoutError(f"never true: {condition}; errors: {self.errors}")
            time.sleep(0.05)

    def _on(self, selector, body):
        return self.evaluate(f"(it => {{ {body} }})(document.querySelector({json.dumps(selector)}))")

    def text(self, selector="body"):
        return self._on(selector, "return it.innerText")

    def point_at(self, selector, x=0.5, y=0.5):
        """Moves the mouse to that share of the element's width and height."""
        box = self._on(selector, "it.scrollIntoView({block: 'center'}); return it.getBoundingClientRect().toJSON()")
        at = {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **at)
        return at

    def click(self, selector, x=0.5, y=0.5):
        at = self.point_at(selector, x, y)
        for step in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=step, button="left", clickCount=1, **at)

    def press(self, key):
        code = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowRight": 39}[key]
        for step in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=step, key=key, code=key, windowsVirtualKeyCode=code,
                      text="\r" if (key, step) == ("Enter", "keyDown") else "")

    def cut_off(self):
        """The texts of whatever is too wide for its box or for the window."""
        self._settle()
        return self.evaluate("""[...document.querySelectorAll('html, body *:not(select, input, .bar, .bar *)')]
            .filter(it => it.clientWidth > 0 && it.scrollWidth > it.clientWidth + 1)
            .map(it => `${it.localName}#${it.id}: ${it.innerText.slice(0, 60)}`)""")

    def set_value(self, selector, value):
        """Of a select or an input."""
        self._on(selector, f"it.value = {json.dumps(value)};"
                 "for (const name of ['input', 'change']) it.dispatchEvent(new Event(name, {bubbles: true}))")

    def set_theme(self, theme):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": theme}])
        self._settle()

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def _settle(self):
        self.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def print_pdf(self, path):
        """On Letter, and without backgrounds, as a browser prints unless it is told otherwise."""
        with open(path, "wb") as file:
            file.write(base64.b64decode(self.call("Page.printToPDF")["data"]))

    def screenshot(self, path, top=0, height=None):
        """Of the whole page, or of `height` pixels from `top`."""
        self._settle()
        size = self.call("Page.getLayoutMetrics")["cssContentSize"]
        clip = {"x": 0, "y": top, "width": size["width"], "height": height or size["height"], "scale": 1}
        shot = self.call("Page.captureScreenshot", captureBeyondViewport=True, clip=clip)
        with open(path, "wb") as file:
            file.write(base64.b64decode(shot["data"]))
