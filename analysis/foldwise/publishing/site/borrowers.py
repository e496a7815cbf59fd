"""After a render of some pages: renders the others again that show a value which has just changed."""

import base64
import hashlib
import json
import re
from functools import cache
from pathlib import Path

from foldwise.cache.files import read_json
from foldwise.publishing import quarto
from foldwise.publishing.project import Post, html_format, post_at, shown
from foldwise.publishing.templating import say
from foldwise.publishing.workspace import Workspace

_RECORD = re.compile(rb'<meta name="foldwise:borrowed" content="([^"]+)"')


def render_outdated(root: Path, workspace: Workspace, output: Path) -> None:
    inserts = cache(lambda name: read_json(workspace.inserts(Post(root, name))))

    def is_outdated(post: str, key: str, checksum: str) -> bool:
        if "values" not in inserts(post):
            return False
        value = inserts(post)["values"].get(key)
        now = f"{value['text']} {value['exact']}" if value else ""
        return hashlib.sha1(now.encode(), usedforsecurity=False).hexdigest() != checksum

    for page in sorted(output.rglob("*.html")):
        if page.exists() and (found := _RECORD.search(page.read_bytes())):
            record = json.loads(base64.b64decode(found[1]))
            if any(is_outdated(*value) for value in record["values"]):
                page.unlink()
                if (root / record["page"]).is_file():
                    say(f"rendering {record['page']} again, since a value that it borrows has changed")
                    where = ["--output-dir", shown(output, root)] * (output != root)
                    form = html_format(root, post_at(root, record["page"]))
                    quarto.render(root, record["page"], "--to", form, *where, workspace=workspace)
