"""Runs sjpd and sjpctl for tests. The folder of the programs is the script's first argument."""
import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from urllib.request import ProxyHandler, build_opener

PROGRAMS = sys.argv.pop(1)
DEADLINE_S = 120


def attempt(program, *arguments, **options):
    return subprocess.run([f"{PROGRAMS}/{program}", *arguments], capture_output=True, text=True,
                          timeout=DEADLINE_S, check=False, **options)


def wait_for(condition):
    end = time.monotonic() + DEADLINE_S
    while not (result := condition()):
        if time.monotonic() > end:
            raise TimeoutError(f"never true: line {condition.__code__.co_firstlineno}")
        time.sleep(0.1)
    return result


class Daemon:
    """An sjpd with a folder and a port of its own. Tests play systemd's end of Type=notify."""

    def __init__(self, *flags, state_dir=None):
        self._folder = tempfile.TemporaryDirectory(prefix="sjp-")
        self.state_dir = state_dir or f"{self._folder.name}/state"
        self._notify = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._notify.bind(f"{self._folder.name}/notify")
        self._notify.setblocking(False)
        self._log = f"{self._folder.name}/log"
        with open(self._log, "w", encoding="utf-8") as log:
            self.process = subprocess.Popen(
                [f"{PROGRAMS}/sjpd", "--state-dir", self.state_dir, "--listen", "0", *flags],
                stdout=log, stderr=log, env=os.environ | {"NOTIFY_SOCKET": self._notify.getsockname()})
        self.await_notice("READY=1")
        self.url = re.search(r"http://[\d.:]+/", self.log())[0]
        wait_for(lambda: self.ask("status")["cluster"])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._notify.close()
        self._folder.cleanup()

    def log(self):
        with open(self._log, encoding="utf-8") as log:
            return log.read()

    def await_notice(self, text):
        def has_come():
            try:
                return text in self._notify.recv(4096).decode()
            except BlockingIOError:
                assert self.process.poll() is None, self.log()
                return False
        wait_for(has_come)

    def sjpctl(self, *arguments):
        return attempt("sjpctl", "--state-dir", self.state_dir, *arguments)

    def text(self, *arguments):
        done = self.sjpctl(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def ask(self, *arguments):
        return json.loads(self.text("--json", *arguments))

    def get(self, path):
        with build_opener(ProxyHandler({})).open(self.url + path, timeout=DEADLINE_S) as reply:
            return reply.read().decode()


@contextlib.contextmanager
def demo_that_changed_a_job():
    """The defaults can go for hours without a change. Pins that wait for room are moved all the time."""
    with tempfile.NamedTemporaryFile("w") as file:
        file.write("general.mode = 'enforce'\npolicy.score = 'phi'\npin.wait_for_room = true\n")
        file.flush()
        with Daemon("--demo", "--speed", "200", "-c", file.name) as daemon:
            wait_for(lambda: any(row["outcome"] == "applied" for row in daemon.ask("stats")["changes"]))
            yield daemon
