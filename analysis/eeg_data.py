"""The two data sets of the EEG post, and the recipe for each."""

from pathlib import Path

from foldwise.inputs.features import Features
from foldwise.inputs.recipe import Recipe
from foldwise.inputs.stored import Dataset

DATA = Path(__file__).resolve().parents[1] / "data"

EEGMAT_RECIPE = Recipe(
    window=10,
    segment=2,
    bands={"delta": (1, 4), "theta": (4, 8), "alpha": (8, 13), "beta": (13, 30), "gamma": (30, 45)},
)
EEGMAT = Dataset(
    stem=DATA / "eegmat",
    release="eegmat/1.0.0",
    pattern="Subject{subject}_{label}.edf",
    label_names={"1": "rest", "2": "arithmetic"},
    recipe=EEGMAT_RECIPE,
)

IMAGERY_RECIPE = Recipe(
    events={"T1": "left", "T2": "right"},
    epoch=(0, 4),
    notch=60,
    band_pass=(1, 40),
    segment=1,
    bands={"theta": (4, 8), "alpha": (8, 13), "beta": (13, 30), "gamma": (30, 40)},
    power_channels=32,
    covariances=True,
    spectrum_resolution=0.125,
)
IMAGERY = Dataset(
    stem=DATA / "imagery",
    release="eegmmidb/1.0.0",
    pattern="S{subject}/S{subject}R{run}.edf",
    recipe=IMAGERY_RECIPE,
)


def eegmat(raw: bool = False) -> Features:
    """Rest against mental arithmetic. With `raw`, from the recordings instead of the stored features."""
    return EEGMAT.features(raw)


def imagery(raw: bool = False) -> Features:
    """Imagined left against right fist. With `raw`, from the recordings instead of the stored features."""
    return IMAGERY.features(raw)
