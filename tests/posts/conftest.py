import shutil

import pytest
from filelock import FileLock

from sites import PROJECT, Site

SOURCES = (
    "analysis",
    "data",
    "posts",
    "methods",
    "index.qmd",
    "_quarto.yml",
    "_quarto-pdf.yml",
    "node_modules/plotly.js-basic-dist-min",
)


@pytest.fixture(scope="session")
def blog(tmp_path_factory, worker_id):
    """This project's own site, rendered once from an empty cache, with no recordings and no mirror."""
    shared = tmp_path_factory.getbasetemp()
    site = Site((shared if worker_id == "master" else shared.parent) / "blog")
    with FileLock(site.root.with_suffix(".lock")):
        if not (site.output / "index.xml").exists():
            site.root.mkdir(exist_ok=True)
            for name in SOURCES:
                if (PROJECT / name).is_dir():
                    shutil.copytree(PROJECT / name, site.root / name, dirs_exist_ok=True)
                elif (PROJECT / name).is_file():
                    shutil.copy(PROJECT / name, site.root)
            site.render(
                FOLDWISE_DATA=str(site.root / ".none"),
                FOLDWISE_MIRROR="http://127.0.0.1:9",
                LOKY_MAX_CPU_COUNT="2",
            )
    return site
