"""The jobs of the EEG post."""

from pathlib import Path
from typing import Any

import mne.decoding
import numpy as np
from pyriemann.spatialfilters import CSP
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, make_scorer
from sklearn.model_selection import GroupKFold, cross_val_score, permutation_test_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import eeg_data
import foldwise
from benchmarks import usual_eeg
from benchmarks.case import Case, Peer
from foldwise.inputs.recordings import recording_features

BY_PERSON = GroupKFold(5, shuffle=True, random_state=0)
PERMUTATIONS = 499


def logistic(solver: str = "newton-cholesky") -> Any:
    return make_pipeline(StandardScaler(), LogisticRegression(solver=solver, max_iter=1000))


def with_lda(csp: Any) -> Any:
    return make_pipeline(csp, LinearDiscriminantAnalysis())


def _eegmat(_folder: Path) -> tuple[Any, Any, Any]:
    features = eeg_data.eegmat()
    windows = features.windows
    return (
        features.power.to_numpy(),
        (windows["label"] == "rest").to_numpy(),
        windows["subject"].to_numpy(int),
    )


def _our_null(data: Any) -> list[float]:
    X, y, groups = data
    test = foldwise.permutation_test(
        logistic(), X, y, groups, cv=BY_PERSON, n_permutations=PERMUTATIONS, metric="accuracy"
    )
    return [test.score, test.null_mean]


def _usual_null(solver: str, data: Any, n_jobs: int) -> list[float]:
    X, y, groups = data
    # The mean count of hits gives the pooled accuracy, although the folds differ in size.
    hits = make_scorer(accuracy_score, normalize=False)
    score, null, _ = permutation_test_score(
        logistic(solver),
        X,
        y,
        groups=groups,
        cv=BY_PERSON,
        n_permutations=PERMUTATIONS,
        scoring=hits,
        n_jobs=n_jobs,
    )
    return [each * BY_PERSON.n_splits / len(y) for each in (score, null.mean())]


def _trials(_folder: Path) -> dict[str, Any]:
    features = eeg_data.imagery()
    epochs = usual_eeg.imagery_epochs(usual_eeg.paths_of(eeg_data.IMAGERY))
    return {
        "covariances": features.covariances,
        "epochs": np.concatenate([each.get_data() for each in epochs]),
        "y": (features.windows["label"] == "right").to_numpy(int),
        "groups": features.windows["subject"].to_numpy(int),
    }


def _our_csp(trials: dict[str, Any]) -> Any:
    X, y, groups = trials["covariances"], trials["y"], trials["groups"]
    return foldwise.cross_predict(with_lda(CSP(4)), X, y, BY_PERSON, groups=groups).fold_scores("accuracy")


def _usual_csp(trials: dict[str, Any], n_jobs: int) -> Any:
    X, y, groups = trials["epochs"], trials["y"], trials["groups"]
    return cross_val_score(with_lda(mne.decoding.CSP(4)), X, y, groups=groups, cv=BY_PERSON, n_jobs=n_jobs)


def _band_power_case(name: str, files: int, target: float, rounds: int) -> Case:
    def link(folder: Path) -> list[Path]:
        sources = usual_eeg.paths_of(eeg_data.EEGMAT)
        links = [folder / f"{index // 2}_{index % 2}.edf" for index in range(files)]
        for index, path in enumerate(links):
            path.symlink_to(sources[index % len(sources)])
        return links

    return Case(
        name,
        f"{files} EDF files to band power",
        link,
        lambda paths: (
            recording_features(paths[0].parent, "{subject}_{label}.edf", eeg_data.EEGMAT_RECIPE).power
        ),
        (
            Peer(
                "MNE epochs and `compute_psd`",
                lambda paths, n_jobs: np.vstack(usual_eeg.window_power(paths, n_jobs)),
                target,
            ),
        ),
        rounds=rounds,
    )


def _bids_root(folder: Path) -> Path:
    """The EEGMAT recordings, with the sidecars that a real data set has."""
    sources = usual_eeg.paths_of(eeg_data.EEGMAT)
    info = mne.io.read_raw_edf(sources[0], infer_types=True, verbose="error").info
    kinds = zip(info.ch_names, info.get_channel_types(), strict=True)
    channels = "name\ttype\tunits\tstatus\n" + "".join(
        f"{n}\t{kind.upper()}\tuV\tgood\n" for n, kind in kinds
    )
    for index, source in enumerate(sources):
        subject, task = f"sub-{index // 2:02}", "ab"[index % 2]
        stem = folder / subject / "eeg" / f"{subject}_task-{task}"
        stem.parent.mkdir(parents=True, exist_ok=True)
        Path(f"{stem}_eeg.edf").symlink_to(source)
        Path(f"{stem}_channels.tsv").write_text(channels)
        Path(f"{stem}_events.tsv").write_text("onset\tduration\ttrial_type\n0\t0\tstart\n")
        (folder / f"task-{task}_eeg.json").write_text('{"RecordingType": "continuous"}')
    people = "".join(f"sub-{index:02}\n" for index in range(len(sources) // 2))
    (folder / "participants.tsv").write_text(f"participant_id\n{people}")
    return folder


CASES = [
    Case(
        "permutation",
        "`permutation_test`, 499 on the EEGMAT features",
        _eegmat,
        _our_null,
        # The two sides draw different permutations, so their null means agree only within sampling error.
        (
            Peer(
                "`permutation_test_score`, same solver",
                lambda data, n_jobs: _usual_null("newton-cholesky", data, n_jobs),
                target=2,
                tolerance=[1e-9, 0.005],
            ),
            Peer(
                "`permutation_test_score`, default solver",
                lambda data, n_jobs: _usual_null("lbfgs", data, n_jobs),
                target=3,
                tolerance=0.005,
            ),
        ),
    ),
    Case("csp", "CSP with LDA, 5 folds", _trials, _our_csp, (Peer("`mne.decoding.CSP`", _usual_csp, 50),)),
    _band_power_case("band-power", 72, target=3, rounds=3),
    Case(
        "band-power-bids",
        "A BIDS root of 72 EDF files to band power",
        _bids_root,
        lambda root: recording_features(root, None, eeg_data.EEGMAT_RECIPE, labels="task").power,
        (Peer("`read_raw_bids`, epochs and `compute_psd`", usual_eeg.bids_power, target=3),),
    ),
]
UNTUNED = [
    _band_power_case("recordings-2", 2, 1, rounds=3),
    _band_power_case("recordings-720", 720, 1, rounds=1),
]
