"""Start the dashboard and use it as a person does."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
COMMAND = (sys.executable, "-c", "from prs_core.cli import main; main()")

_WATCH_FOR_A_RUN = """() => {
    window.ran = false;
    window.runWatcher ??= new MutationObserver(() => window.ran = true);
    const changes = {subtree: true, attributeFilter: ['data-test-script-state']};
    window.runWatcher.observe(document.body, changes);
}"""


@dataclass(frozen=True)
class Server:
    url: str
    log: Path
    process: subprocess.Popen


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(folder, command, environment, port=None, prefix=""):
    """A server run from `folder`, which gets its log. PORT in the command stands for its port."""
    port, log = port or free_port(), Path(folder) / "server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [str(port) if word == "PORT" else word for word in command],
            cwd=folder,
            env=environment | {"STREAMLIT_SERVER_HEADLESS": "true"},
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        url = f"http://127.0.0.1:{port}{prefix}"
        wait_until_up(url, process, log)
        yield Server(url, log, process)
    finally:
        process.kill()
        process.wait()


def running_server(folder, *options, command=COMMAND):
    """`breast-risk serve` on a free loopback port."""
    path = {"PYTHONPATH": str(ROOT)} if command is COMMAND else {}
    return serving(folder, [*command, "serve", "--port", "PORT", *options], os.environ | path)


def wait_until_up(url, process, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 90
    while time.monotonic() < deadline and process.poll() is None:
        try:
            direct.open(f"{url}/_stcore/health", timeout=5).close()
            return
        except OSError:
            time.sleep(0.05)
    raise RuntimeError(f"The server did not start:\n{log.read_text(encoding='utf-8')}")


class Dashboard:
    """One browser tab. Each action waits for the run that it causes, and counts as one."""

    def __init__(self, page, url):
        self.page, self.url = page, url
        self.main = page.get_by_test_id("stMain")
        self.interactions = 0
        self.outside_requests = []
        page.set_default_timeout(30_000)
        page.on("request", self._note_request)

    def _note_request(self, request):
        if not request.url.startswith((self.url, "data:", "blob:")):
            self.outside_requests.append(request.url)

    def open(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        expect(self.main.get_by_role("heading").first).to_be_visible()
        return self.settle()

    def settle(self):
        """Wait until no script has run, and nothing has been stale, for a moment."""
        self.page.evaluate("window.busyAt = performance.now()")
        self.page.wait_for_function(
            """() => {
                const app = document.querySelector('[data-testid=stApp]');
                const idle = app?.dataset.testScriptState === 'notRunning'
                    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]');
                if (!idle) window.busyAt = performance.now();
                return performance.now() - window.busyAt > 200;
            }""",
            polling=20,
            timeout=120_000,
        )
        expect(self.page.get_by_test_id("stException")).to_have_count(0)
        self.page.evaluate(_WATCH_FOR_A_RUN)
        return self

    def _acted(self):
        """On a busy machine the run begins late, and some actions cause none."""
        self.interactions += 1
        self.page.evaluate("window.actedAt = performance.now()")
        self.page.wait_for_function(
            "window.ran !== false || performance.now() - window.actedAt > 2500", polling=20
        )
        return self.settle()

    def go(self, title):
        menu = self.page.get_by_test_id("stSidebarNav")
        menu.get_by_role("link").filter(has=self.page.get_by_text(title, exact=True)).click()
        return self._acted()

    def click(self, name, role="button", within=None):
        (within or self.page).get_by_role(role, name=name).first.click()
        return self._acted()

    def field(self, label, within=None):
        inputs = (within or self.main).locator("input, textarea")
        return inputs.and_(self.page.get_by_label(label, exact=True))

    def type(self, label, value, within=None):
        box = self.field(label, within)
        box.fill(str(value))
        box.press("Enter")
        return self._acted()

    def choose(self, label, option, within=None):
        """Pick from a drop-down list."""
        box = (within or self.main).get_by_role("combobox", name=label)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        return self._acted()

    def pick(self, label, option, within=None):
        """Pick from radio buttons or a segmented control."""
        group = (within or self.main).get_by_role("radiogroup", name=label)
        group.get_by_text(option, exact=True).click()
        return self._acted()

    def tick(self, label, within=None):
        (within or self.main).get_by_text(label, exact=True).click()
        return self._acted()

    def upload(self, label, *paths):
        box = self.main.get_by_test_id("stFileUploader").filter(has_text=label)
        with self.page.expect_response(lambda response: "/upload_file/" in response.url):
            box.locator("input[type=file]").set_input_files(paths)
        return self._acted()

    def download(self, name):
        """The bytes of the file that a button gives."""
        with self.page.expect_download() as waiting:
            self.main.get_by_role("button", name=name).click()
        self._acted()
        return Path(waiting.value.path()).read_bytes()

    @property
    def text(self):
        return self.main.inner_text().replace("\u2060", "")

    def screenshot(self, path):
        """The whole screen, however long, at the window's width."""
        size = self.page.viewport_size
        height = self.main.evaluate("element => element.scrollHeight")
        self.page.set_viewport_size(size | {"height": max(height, size["height"])})
        self.settle().page.screenshot(path=path)
        self.page.set_viewport_size(size)
