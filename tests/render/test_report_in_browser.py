"""The report in headless Chromium. It may hold no script, so a second page frames it and looks."""

import html
import json
import os
import re
import shutil
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import pytest
from support import EXAMPLES

from cwplang.cli.main import execute

NAME = "<img src=x.png>&</b> $x$ [red] 売却"
MODEL = f"""\
states dry, wet, soaking
decision drill = [-70, 50, 200]
decision "{NAME}" = 25
decision "{"unbroken" * 20}" = [-20, 30, 110]
include "geologist.cwp"
P(soaking) in [0.2, 0.3] @ 0.5  # {"a long comment " * 20}
check
rank
mbr P(dry)
show
"""
PAGES = ["report", *(path.stem for path in EXAMPLES)]
SCREENS = [(width, scheme) for width in (390, 1280) for scheme in ("light", "dark")]
# A framed page takes its frame's colour scheme for the reader's preference.
FRAMES = "".join(
    f'<iframe name="{page} {width} {scheme}" src="{page}.html" width="{width}" style="color-scheme: {scheme}"></iframe>'
    for page in PAGES
    for width, scheme in SCREENS
)
OBSERVER = """\
<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
<iframe src="report.html" width="1000" height="700"></iframe><pre id="seen"></pre>
<script src="legibility.js"></script>
<script>
onload = () => {
  const view = frames[0], page = view.document, all = (selector) => [...page.querySelectorAll(selector)];
  const seen = {
    order: all("main > section").map((each) => each.id),
    verdict: page.querySelector(".verdict").innerText,
    verdictBottom: page.querySelector(".verdict").getBoundingClientRect().bottom,
    widths: all("img").map((each) => each.naturalWidth),
    addresses: all("[src], [href]").map((each) => each.getAttribute("src") ?? each.getAttribute("href")),
    ids: all("[id]").map((each) => each.id),
    requests: view.performance.getEntriesByType("resource").map((each) => each.name),
    colours: [".source .kd", ".source .m", ".source code"].map((each) => view.getComputedStyle(all(each)[0]).color),
    followed: [...all("#answer-1 table")[0].querySelectorAll("a")].map((link) => {
      link.click();
      const line = page.querySelector(":target"), box = line.getBoundingClientRect();
      return [line.querySelector("code").innerText, box.top >= 0 && box.top < view.innerHeight];
    }),
    overflow: [1000, 360].map((width) => {
      view.frameElement.width = width;
      return page.documentElement.scrollWidth - page.documentElement.clientWidth;
    }),
    screens: Object.fromEntries([...document.querySelectorAll("iframe[name]")].map((each) => [each.name, legibility(each)])),
  };
  document.getElementById("seen").textContent = JSON.stringify(seen);
};
</script>
"""


class Site(NamedTuple):
    address: str
    requests: list[str]


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    flags = [
        "--headless",
        "--hide-scrollbars",
        "--no-first-run",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    flags += [f"--disable-{each}" for each in ("gpu", "quic", "sync", "background-networking", "component-update")]
    # Chromium refuses to start as root with its sandbox on.
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)

    def run(*arguments):
        command = [program, *flags, f"--user-data-dir={tmp_path_factory.mktemp('profile')}", *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=180, check=True).stdout

    return run


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, requests = tmp_path_factory.mktemp("site"), []
    (folder / "model.cwp").write_text(MODEL, encoding="utf-8")
    (folder / "geologist.cwp").write_text("P(dry) >= 0.55 @ 0.6\nP(wet) >= 0.3\n")
    (folder / "observer.html").write_text(OBSERVER + FRAMES)
    shutil.copy(Path(__file__).with_name("legibility.js"), folder)
    for page, model in zip(PAGES, [folder / "model.cwp", *EXAMPLES]):
        assert execute(["report", str(model), "-o", str(folder / f"{page}.html")]) == 0

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=folder)

        def log_message(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield Site(f"http://127.0.0.1:{server.server_port}", requests)
        server.shutdown()


@pytest.fixture(scope="module")
def seen(chromium, site):
    page = chromium("--dump-dom", f"{site.address}/observer.html")
    return json.loads(html.unescape(re.search(r'<pre id="seen">(.*?)</pre>', page)[1]))


def test_the_conclusion_is_on_the_first_screen_with_its_name_as_text(seen):
    assert seen["order"] == ["conclusion", "answer-1", "answer-2", "answer-3", "answer-4", "model"]
    assert seen["verdict"].startswith(f'Choose "{NAME}"')
    assert seen["verdictBottom"] < 400


def test_it_asks_for_nothing(seen, site):
    assert set(site.requests) == {"/observer.html", "/legibility.js", *(f"/{page}.html" for page in PAGES)}
    assert seen["requests"] == []
    assert [each for each in seen["addresses"] if not each.startswith("data:") and each[1:] not in seen["ids"]] == []
    assert len(set(seen["ids"])) == len(seen["ids"])


def test_the_figures_load_and_the_source_is_highlighted(seen):
    assert seen["widths"] == [720] * 4
    assert len(set(seen["colours"])) == 3


def test_a_conflicts_links_bring_its_lines_into_view(seen):
    lines = [(text.partition("  #")[0], is_in_view) for text, is_in_view in seen["followed"]]
    assert lines == [("P(dry) >= 0.55 @ 0.6", True), ("P(wet) >= 0.3", True), ("P(soaking) in [0.2, 0.3] @ 0.5", True)]


def test_it_never_scrolls_sideways(seen):
    assert seen["overflow"] == [0, 0]


@pytest.mark.parametrize(("width", "scheme"), SCREENS)
def test_no_text_is_small_faint_or_cut_off(seen, width, scheme):
    screens = {page: seen["screens"][f"{page} {width} {scheme}"] for page in PAGES}
    assert {page: each["faults"] for page, each in screens.items() if each["faults"]} == {}
    assert {dark for each in screens.values() for dark in (each["isDark"], *each["turnedDark"])} == {scheme == "dark"}
    stated, drawn = zip(*(bar for each in screens.values() for bar in each["bars"]))
    assert drawn == pytest.approx(stated, abs=0.03)


def test_it_prints_on_a_few_pages_with_figures_as_drawings(chromium, site, tmp_path):
    chromium(f"--print-to-pdf={tmp_path / 'report.pdf'}", "--no-pdf-header-footer", f"{site.address}/report.html")
    printed = (tmp_path / "report.pdf").read_bytes()
    assert 3 <= len(re.findall(rb"/Type /Page\b", printed)) <= 9
    assert b"/Subtype /Image" not in printed
