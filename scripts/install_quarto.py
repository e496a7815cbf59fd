"""Gives this Python environment a Quarto: the one on PATH if it is recent enough, else one of its own."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

VERSION = "1.9.38"
OLDEST = (1, 9)
COMMANDS = Path(sysconfig.get_path("scripts"))

# conda's quarto needs its environment's activation variables; the hooks need this environment's commands.
LAUNCHER = """#!/bin/bash
CONDA_PREFIX={prefix}
for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done
export PATH="$PATH":{commands} QUARTO_PYTHON="${{QUARTO_PYTHON:-{python}}}"
exec "$CONDA_PREFIX/bin/quarto" "$@"
"""


def working_version() -> str | None:
    quarto = shutil.which("quarto", path=os.pathsep.join([str(COMMANDS), os.environ.get("PATH", "")]))
    if quarto is None:
        return None
    version = subprocess.run(
        [quarto, "--version"], capture_output=True, text=True, check=False
    ).stdout.strip()
    numbers = tuple(int(part) for part in version.split(".") if part.isdigit())
    return version if numbers >= OLDEST else None


def install_from_conda_forge(conda: str) -> None:
    prefix = Path(sys.prefix) / "quarto"
    shutil.rmtree(prefix, ignore_errors=True)
    channel = ["--override-channels", "--channel", "conda-forge"]
    subprocess.run(
        [conda, "create", "--yes", "--quiet", "--prefix", prefix, *channel, f"quarto={VERSION}"], check=True
    )
    launcher = COMMANDS / "quarto"
    launcher.write_text(
        LAUNCHER.format(
            prefix=shlex.quote(str(prefix)), commands=shlex.quote(str(COMMANDS)), python=sys.executable
        )
    )
    launcher.chmod(0o755)


def main() -> None:
    if working_version() is None:
        if os.name == "nt":  # PyPI's quarto-cli is reported not to install there
            sys.exit("Install Quarto from https://quarto.org/docs/get-started/, then open a new terminal.")
        conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        try:
            if conda:
                install_from_conda_forge(conda)
            else:
                subprocess.run([sys.executable, "-m", "pip", "install", f"quarto-cli=={VERSION}"], check=True)
        except subprocess.CalledProcessError:
            sys.exit(
                "Quarto could not be installed. "
                "Get it from https://quarto.org/docs/get-started/ and try again."
            )
    print(f"Quarto {working_version()} is ready.")


if __name__ == "__main__":
    main()
