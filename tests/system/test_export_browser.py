"""Exports of hostile chat text in Chromium. The text names only a listener of this test, on the loopback address."""

import json
import os
import re
import shutil
import subprocess
import threading
from html import unescape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from markdown_it import MarkdownIt

pytestmark = pytest.mark.needs_browser

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
    *("--allow-file-access-from-files", "--virtual-time-budget=3000", "--dump-dom"),
    # Under a scratch home, macOS would ask for a keychain.
    "--use-mock-keychain",
]
# Opens each page in a frame as wide as a phone, unfolds it, and clicks every link that would run a script.
INSPECTOR = """<!DOCTYPE html><meta charset="utf-8"><script>
var scripts = [];
onload = () => {
  const pages = [...document.querySelectorAll("iframe")].map(frame => frame.contentDocument);
  for (const page of pages) {
    page.querySelectorAll("details").forEach(details => details.open = true);
    [...page.links].filter(link => link.protocol == "javascript:").forEach(link => link.click());
  }
  setTimeout(() => document.querySelector("output").textContent = JSON.stringify({
    scripts,
    texts: pages.map(page => page.body.textContent),
    widths: pages.map(page => page.documentElement.scrollWidth),
  }), 1000);
};
</script><output></output>"""
PHONE_WIDTH = 360


class Listener(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Recorder)
        self.url, self.connections, self.paths = f"http://127.0.0.1:{self.server_port}", 0, set()

    def verify_request(self, request, address):
        self.connections += 1
        return True


class Recorder(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.add(self.path)
        self.send_error(404)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def listener():
    with Listener() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def hostile(listener):
    return "\n\n".join(
        [
            f"\"'><img src={listener.url}/img onerror=\"top.scripts.push('handler')\">",
            "</title></style></code></pre></summary></details><script>top.scripts.push('script')</script>",
            f"<style>@import '{listener.url}/style';</style>",
            f"<iframe src={listener.url}/frame></iframe>",
            f"![picture]({listener.url}/picture) [link](javascript:void(top.scripts.push('link')))",
            f"![reference][r]\n\n[r]: {listener.url}/reference",
            f"~~~~~~^^^^^^\n<img src={listener.url}/tildes>\n~~~~~~",
            f'```"><img src={listener.url}/caption>\n```',
            f"|a|b|\n|-|-|\n|`x|<img src={listener.url}/cell>`|",
            f"[title]({listener.url} '\"><img src={listener.url}/title>') {'long' * 60}",
        ]
    )


def as_a_viewer_shows(markdown):
    viewer = MarkdownIt("commonmark").enable("table")
    viewer.validateLink = lambda url: True
    return '<!DOCTYPE html><meta charset="utf-8">' + viewer.render(markdown)


def find_browser():
    """Chromium, Chrome or Edge. On Windows and macOS they are not on PATH."""
    places = ["chromium", "chromium-browser", "google-chrome", "microsoft-edge"]
    places += [f"/Applications/{name}.app/Contents/MacOS/{name}" for name in ("Google Chrome", "Microsoft Edge")]
    for folder in filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"))):
        places += [f"{folder}/Google/Chrome/Application/chrome.exe", f"{folder}/Microsoft/Edge/Application/msedge.exe"]
    return next(filter(None, map(shutil.which, places)), None)


# Found now, because a test's own environment points LOCALAPPDATA at a scratch folder.
BROWSER = find_browser()


def browse(folder, pages):
    """Which scripts ran in these pages, and the text and width of each."""
    assert BROWSER, "Install Chromium, Chrome or Edge."
    frames = ""
    for number, page in enumerate(pages):
        (folder / f"{number}.html").write_text(page, encoding="utf-8")
        frames += f'<iframe src="{number}.html" width="{PHONE_WIDTH}"></iframe>'
    (folder / "inspector.html").write_text(INSPECTOR + frames, encoding="utf-8")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [
        BROWSER,
        *FLAGS,
        *as_root,
        f"--user-data-dir={folder / 'browser'}",
        (folder / "inspector.html").as_uri(),
    ]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=120)
    report = re.search(r"<output>(.+?)</output>", run.stdout)
    assert report, run.stderr[-2000:]
    return json.loads(unescape(report[1]))


def test_control_the_same_text_unprotected_runs_scripts_and_makes_requests(hostile, listener, tmp_path):
    seen = browse(tmp_path, [as_a_viewer_shows(hostile)])
    assert set(seen["scripts"]) == {"handler", "script", "link"}
    assert listener.connections and listener.paths >= {"/img", "/style", "/frame", "/picture", "/reference", "/cell"}


def test_exports_run_no_script_make_no_request_and_fit_a_phone(hostile, listener, cursor, bridge, tmp_path):
    cursor.chat("c", hostile, f"c:/src/{hostile[:75]}")
    cursor.describe("c", branch=hostile, model=hostile)
    cursor.prompt("c", hostile, context={"selectedImages": [{"path": hostile}]}, modelInfo={"modelName": hostile[:75]})
    cursor.think("c", hostile)
    cursor.edit("c", hostile, "", hostile)
    cursor.tool("c", "create_plan", {"name": hostile, "plan": hostile})
    cursor.tool("c", f"mcp-{hostile[:75]}", {hostile: hostile}, hostile)
    cursor.command("c", f"pytest {hostile}", hostile, 1)
    for text in [hostile, *hostile.split("\n\n")]:
        cursor.prompt("c", text)
        cursor.reply("c", text)
    files = [
        *bridge.ask("export", chat_id=["c"], path=str(tmp_path / "site"), index=True),
        *bridge.ask("export", chat_id=["c"], path=str(tmp_path / "chat.md")),
    ]
    page, index, markdown = ((tmp_path / file.path).read_text(encoding="utf-8") for file in files)
    # The escaping must hold by itself, as where a mail program drops the policy.
    without_policy = [html.replace("Content-Security-Policy", "none") for html in (page, index)]
    assert without_policy[0] != page

    seen = browse(tmp_path, [page, index, *without_policy, as_a_viewer_shows(markdown)])
    assert (seen["scripts"], listener.connections) == ([], 0)
    assert all("top.scripts.push('handler')" in text for text in seen["texts"])
    assert max(seen["widths"][:2]) <= PHONE_WIDTH
