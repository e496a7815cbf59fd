"""Fetches published recordings, and uses only bytes that match their pinned SHA-256."""

import os
from collections.abc import Mapping
from pathlib import Path

import platformdirs
import pooch
from tqdm import tqdm

from foldwise.errors import FoldwiseError

PHYSIONET = "https://physionet.org/files"


def data_folder() -> Path:
    return Path(os.environ.get("FOLDWISE_DATA") or platformdirs.user_cache_path("foldwise")).expanduser()


def fetch(release: str, checksums: Mapping[str, str], retries: int = 2) -> Path:
    """The folder of a release such as "eegmat/1.0.0", once each listed file in it is verified.

    A file that is missing or does not match is downloaded, and takes its name only when it does match.
    """
    address = f"{(os.environ.get('FOLDWISE_MIRROR') or PHYSIONET).rstrip('/')}/{release}/"
    folder = data_folder() / release
    source = pooch.Pooch(folder, address, dict(checksums), retry_if_failed=retries)
    for name in tqdm(checksums, f"Fetching {release}", leave=False, disable=None, delay=1):
        try:
            source.fetch(name, progressbar=True)
        except (OSError, ValueError) as error:
            state = "does not match its checksum" if (folder / name).exists() else "is missing"
            raise FoldwiseError(
                f"'{folder / name}' {state}, and no good copy came from {address}{name} "
                f"({str(error).rstrip('.')}). Set FOLDWISE_DATA to a folder that holds {release}/, or "
                "FOLDWISE_MIRROR to an address that serves it."
            ) from error
    return folder
