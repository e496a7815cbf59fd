"""What decides the features of recordings, besides the recordings and the recipe. Imports no reader."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

_HERE = Path(__file__).parent
# Every module whose code decides what the features are; a test holds this to the imports.
FEATURE_CODE = (
    *(_HERE / f"{name}.py" for name in ("features", "recipe", "stored", "text")),
    *sorted(_HERE.glob("recordings/*.py")),
)


def code_fingerprint(paths: tuple[Path, ...]) -> str:
    """Ignores line ends, blank lines and comment-only lines. Tokens and syntax trees vary with Python."""
    lines = [line.rstrip() for path in paths for line in path.read_bytes().splitlines()]
    code = [line for line in lines if line and not line.lstrip().startswith(b"#")]
    return hashlib.sha256(b"\n".join(code)).hexdigest()


@cache
def feature_code() -> str:
    """Taken once, so that it is still that of the running code after a file is saved."""
    return code_fingerprint(FEATURE_CODE)


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in ("mne", "numpy", "scipy")}
