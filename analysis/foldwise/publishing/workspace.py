"""The folder in which the hooks, studies and Lua filters of one render leave things for each other."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from foldwise.cache.files import Json, compact_json, read_json, write
from foldwise.publishing.project import Post, cache_of

# Set for a render that foldwise starts itself, in a workspace that it has prepared.
VARIABLE = "FOLDWISE_WORKSPACE"


@dataclass(frozen=True)
class Workspace:
    folder: Path

    @classmethod
    def of_this_render(cls, root: Path) -> Self:
        return cls(Path(os.environ.get(VARIABLE) or cache_of(root) / "render"))

    def outcome(self, post: Post) -> Path:
        """A study's `results` or `error`, and what it `read`."""
        return self.folder / "outcomes" / f"{post.name}.json"

    def inserts(self, post: Post) -> Path:
        """What the shortcodes insert. A post without this file has not been computed yet."""
        return self.folder / "inserts" / f"{post.name}.json"

    @property
    def documents(self) -> Path:
        return self.folder / "documents"

    @property
    def request(self) -> Json:
        """For a proof: the `post` that it is of, if only one, and the `mode` to run studies in."""
        return read_json(self.folder / "request.json")

    def put(self, name: str, content: Json) -> None:
        write(self.folder / f"{name}.json", compact_json(content))

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def prepare_documents(self) -> None:
        shutil.rmtree(self.documents, ignore_errors=True)
        self.documents.mkdir(parents=True, exist_ok=True)

    def forget(self, post: Post) -> None:
        self.outcome(post).unlink(missing_ok=True)
        self.inserts(post).unlink(missing_ok=True)
