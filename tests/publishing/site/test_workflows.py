"""What a site is built with away from its author's machine."""

import json
import os
import shutil
import subprocess
import sys
from importlib import metadata

import yaml

from foldwise.publishing.report import plotly_js
from sites import PROJECT


def steps_of(site):
    return yaml.safe_load(site.read(".github/workflows/pages.yml"))["jobs"]["build"]["steps"]


def test_a_new_site_names_the_python_and_the_libraries_of_its_author(site):
    python = next(step["with"]["python-version"] for step in steps_of(site) if "setup-python" in step["uses"])
    assert python == f"{sys.version_info.major}.{sys.version_info.minor}"
    pins = dict(line.split("==") for line in site.read("requirements.txt").splitlines() if "==" in line)
    assert {"numpy", "scikit-learn", "plotly", "matplotlib", "seaborn", "joblib"} <= pins.keys()
    assert pins == {name: metadata.version(name) for name in pins} and "foldwise" not in pins


def test_the_workflow_says_plainly_when_it_cannot_get_foldwise(site, tmp_path):
    script = next(step["run"] for step in steps_of(site) if "pip install" in step.get("run", ""))
    pip = tmp_path / "pip"

    def run(requirements):
        pip.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m pip "$@" --no-index\n')
        pip.chmod(0o755)
        site.write("requirements.txt", requirements)
        command, environment = [shutil.which("bash"), "-ec", script], os.environ | {"PATH": str(tmp_path)}
        done = subprocess.run(command, cwd=site.root, env=environment, capture_output=True, text=True)
        assert done.returncode == 1
        return done.stdout

    assert "does not say where to get foldwise" in run("pyyaml\n")
    assert "foldwise is not on PyPI" in run("./wheels/foldwise-0.1.0-py3-none-any.whl\n")


def test_plotly_js_is_pinned_to_the_one_in_plotly_py(site):
    name = "plotly.js-basic-dist-min"
    pins = [
        json.loads((PROJECT / "package.json").read_text())["dependencies"][name],
        json.loads((PROJECT / "package-lock.json").read_text())["packages"][f"node_modules/{name}"][
            "version"
        ],
        json.loads(site.read("package.json"))["optionalDependencies"][name],
    ]
    assert pins == [plotly_js.version()] * 3


def test_a_partial_build_of_another_plotly_js_is_not_used(site):
    figures = {"f": {"spec": {"data": [{"type": "bar"}]}}}
    for version, bundle in ((plotly_js.version(), "plotly-basic.min.js"), ("2.0.0", "plotly.min.js")):
        banner = f"/**\n* plotly.js (basic - minified) v{version}\n*/"
        site.write("node_modules/plotly.js-basic-dist-min/plotly-basic.min.js", banner)
        assert plotly_js.bundle_for(figures, site.root) == bundle
