"""Real sites on disk, and a real browser that visits them."""

import json
import os
import re
import subprocess
import textwrap
import threading
from contextlib import ExitStack
from functools import partial
from html import unescape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import docx
import pypdf

from foldwise.publishing.site.scaffold import init_site

PROJECT = Path(__file__).resolve().parents[1]

STUDY = """
from pathlib import Path

import arithmetic


def study(report):
    heights = [float(line) for line in Path("data/heights.txt").read_text().split()]
    report.value("mean", arithmetic.mean(heights), ".1f")
    report.value("people", len(heights))
    report.claim("tall", arithmetic.mean(heights) > 160)
"""
PAGE = """
---
title: "Heights of {{< val people >}} people"
description: "The mean is {{< val mean >}}."
date: 2020-02-03
---

The mean is {{< val mean >}} cm, so [they are tall]{claim="tall"}.
"""


class Site:
    def __init__(self, root):
        self.root, self.output = root, root / "_site"

    @classmethod
    def small(cls, root):
        site = cls(init_site(root, first_post=None))
        site.write("data/heights.txt", "160 170 180")
        site.write("analysis/arithmetic.py", "def mean(values):\n    return sum(values) / len(values) + 0\n")
        site.write("analysis/heights.py", STUDY)
        site.write("posts/heights/index.qmd", PAGE)
        return site

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def append(self, name, text):
        (self.root / name).write_text(self.read(name) + text + "\n", encoding="utf-8")

    def replace(self, name, old, new):
        assert old in self.read(name)
        (self.root / name).write_text(self.read(name).replace(old, new), encoding="utf-8")

    def run(self, *command, fails=False, **environment):
        """The command's output. It must succeed or, with `fails`, fail without a traceback."""
        done = subprocess.run(
            command, cwd=self.root, env=os.environ | environment, capture_output=True, encoding="utf-8"
        )
        output = done.stdout + done.stderr
        assert bool(done.returncode) == fails, output
        # Jupyter's kernel sometimes prints one of its own as it answers the request to shut down.
        tracebacks = re.findall(r"Traceback.*(?:\n  .*)*", output)
        assert all("in dispatch_control" in each for each in tracebacks), output
        return output

    def foldwise(self, *arguments, **options):
        return self.run("foldwise", *arguments, **options)

    def render(self, *arguments, **options):
        return self.run("quarto", "render", *arguments, **options)

    def text(self, page):
        """What a reader of the page sees, on one line."""
        html = re.sub(r"<(script|style)\b.*?</\1>", "", self.read(f"_site/{page}"), flags=re.S)
        return " ".join(unescape(re.sub(r"<[^>]+>", "", re.sub("</t[dh]>", " ", html))).split())

    def values(self, folder):
        return json.loads(self.read(f"_site/{folder}/results.json"))["values"]

    def start_render(self, **options):
        """Only the hook that runs the studies, without the cost of Quarto."""
        pages = "\n".join(str(page) for page in self.root.glob("posts/*/index.qmd"))
        return self.foldwise("hook", "before", QUARTO_PROJECT_INPUT_FILES=pages, **options)

    def computed(self, slug="heights"):
        """The values of a post, as its page would show them."""
        self.start_render()
        values = json.loads(self.read(f".foldwise/render/inserts/posts/{slug}.json"))["values"]
        return {key: value["text"] for key, value in values.items()}

    def published(self):
        return {path.relative_to(self.output).as_posix() for path in self.output.rglob("*") if path.is_file()}

    def broken_links(self):
        """Internal links that lead nowhere, or that would lead nowhere under a sub-path."""
        broken = []
        for page in self.output.rglob("*.html"):
            html = re.sub(
                r"(<script\b[^>]*>).*?</script>", r"\1", page.read_text(encoding="utf-8"), flags=re.S
            )
            for link in re.findall(r'<[^<>]*?\s(?:href|src|data-plotly)="([^"]*)"', html):
                address = urlsplit(unescape(link))
                if address.scheme:
                    continue
                target = (page.parent / unquote(address.path)).resolve() if address.path else page
                target = target / "index.html" if target.is_dir() else target
                found = target.is_file() and target.is_relative_to(self.output)
                if not found or (
                    address.fragment and f'id="{address.fragment}"' not in target.read_text("utf-8")
                ):
                    broken.append((page.relative_to(self.output).as_posix(), link))
        return broken


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class _Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Visitor(ExitStack):
    """Opens pages, served under a sub-path, and keeps a list of `faults`: errors and outside requests."""

    def __init__(self, browser):
        super().__init__()
        self.browser, self.faults, self.requests = browser, [], []

    def open(self, site, path, width=1280, **options):
        server = self.enter_context(
            ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=site.root))
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.callback(server.shutdown)
        return self.visit(f"http://127.0.0.1:{server.server_port}/_site/{path}", width, **options)

    def visit(self, address, width=1280, **options):
        context = self.browser.new_context(viewport={"width": width, "height": 800}, **options)
        self.callback(context.close)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", self._note)
        page.goto(address)
        return page

    def _note(self, request):
        address = urlsplit(request.url)
        if address.scheme in ("http", "https"):
            self.requests.append(address.path)
            if address.hostname not in ("127.0.0.1", "localhost"):
                self.faults.append(f"outside request: {request.url}")


def drawn_figures(page):
    """Scroll to each figure, and wait until it has drawn."""
    figures = page.locator(".fw-figure").all()
    for figure in figures:
        figure.scroll_into_view_if_needed()
        figure.and_(page.locator(".fw-drawn")).wait_for()
    return figures


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(path).pages).split())


def word_text(path):
    paragraphs = docx.Document(path).element.xpath("//w:p")
    return " ".join(" ".join(paragraph.text for paragraph in paragraphs).split())


def word_tables(path):
    """Those with a header. Quarto also sets each caption and what it belongs to in a table."""
    tables = docx.Document(path).element.xpath("//w:tbl[w:tr/w:trPr/w:tblHeader]")
    return [[[cell.p_lst[0].text for cell in row.tc_lst] for row in table.tr_lst] for table in tables]
