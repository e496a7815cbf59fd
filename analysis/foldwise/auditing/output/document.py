"""An audit as one file. It is rendered in a site that lasts only as long as that takes."""

from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from foldwise.auditing.output.page import page_of
from foldwise.cache.files import compact_json, write
from foldwise.errors import FoldwiseError
from foldwise.publishing import quarto
from foldwise.publishing.printing import can_print
from foldwise.publishing.project import new_post, output_of
from foldwise.publishing.report.report import KINDS, Report
from foldwise.publishing.site.scaffold import init_site
from foldwise.publishing.templating import render

if TYPE_CHECKING:
    from foldwise.auditing.result import Audit

FORMATS = {".html": "html", ".pdf": "typst", ".docx": "docx"}
# The audit is not run again, so the file holds the very numbers that were printed.
STUDY = """import json


def study(report):
    report.results = json.loads((report.root / "data" / "results.json").read_bytes())
"""


def check_place(path: Path, *inputs: object) -> None:
    """Checks all that can fail before the long part of the work."""
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        raise FoldwiseError(f"The report '{path.name}' must end in .html, .pdf or .docx.")
    if path.is_dir() or not path.resolve().parent.is_dir():
        cause = "is a folder" if path.is_dir() else "lies in a folder that does not exist"
        raise FoldwiseError(f"The report cannot be written, because '{path}' {cause}. Give another path.")
    if any(isinstance(each, str | Path) and Path(each).resolve() == path.resolve() for each in inputs):
        raise FoldwiseError(f"'{path}' is the data, and the report would replace it. Give another name.")
    quarto.find_quarto()
    if suffix != ".html" and not can_print():
        raise FoldwiseError(
            f"To draw the figures of a {suffix} file, foldwise needs Chrome or Chromium, and Kaleido "
            '(`pip install "kaleido>=1.1"`, which is foldwise\'s extra "print"). '
            "An .html report needs neither."
        )


def write_document(audit: "Audit", path: Path) -> None:
    from foldwise.auditing.telling import tell, tell_appendix

    check_place(path)
    suffix = path.suffix.lower()
    with TemporaryDirectory(prefix="foldwise-") as folder:
        root = init_site(Path(folder) / "audit", first_post=None)
        post, report = new_post(root, "audit"), Report(root)
        tell(report, audit)
        tell_appendix(report, audit)
        for record in (each for kind in KINDS for each in report.results[kind].values()):
            record["source"] = "foldwise audit"  # and not the name of the caller's script
        write(root / "_quarto.yml", render("document.yml.jinja", "foldwise.auditing"))
        write(root / "data" / "results.json", compact_json(report.results))
        write(post.study, STUDY)
        write(post.page, page_of(date.today().isoformat(), audit.data.noun, is_document=True))
        quarto.render(root, str(post.page), "--to", FORMATS[suffix], profile=False)
        try:
            write(path, (output_of(root) / post.name / f"index{suffix}").read_bytes())
        except OSError as error:
            raise FoldwiseError(f"Cannot write {path}: {error.strerror}. Is it open elsewhere?", 1) from error
