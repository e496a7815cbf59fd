"""Small recordings in real file formats, for tests to build."""

import edfio
import mne
import numpy as np
import pybv

CHANNELS = ("Fp1", "Cz", "O1")


def noise(seed=0, seconds=12, rate=128, channels=3):
    """Microvolts."""
    return np.random.default_rng(seed).normal(0, 10, (channels, round(seconds * rate)))


def as_raw(microvolts, names=CHANNELS, rate=128, events=(), types="eeg", first_samp=0):
    info = mne.create_info(list(names), rate, types)
    raw = mne.io.RawArray(microvolts * 1e-6, info, first_samp=first_samp, verbose="error")
    return raw.set_annotations(mne.Annotations(*zip(*events, strict=True))) if events else raw


def write(path, microvolts=None, names=CHANNELS, rate=128, events=(), unit="uV"):
    """The suffix sets the format. An event is (onset, duration, text)."""
    microvolts = noise(rate=rate, channels=len(names)) if microvolts is None else microvolts
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".fif":
        as_raw(microvolts, names, rate, events).save(path, overwrite=True, verbose="error")
    elif path.suffix == ".set":
        as_raw(microvolts, names, rate, events).export(path, overwrite=True, verbose="error")
    elif path.suffix == ".vhdr":
        markers = (
            np.array([[round(onset * rate), int(code)] for onset, _, code in events]) if events else None
        )
        pybv.write_brainvision(
            data=microvolts * 1e-6,
            sfreq=rate,
            ch_names=list(names),
            fname_base=path.stem,
            folder_out=path.parent,
            events=markers,
            overwrite=True,
        )
    else:
        kind, signal = (edfio.Bdf, edfio.BdfSignal) if path.suffix == ".bdf" else (edfio.Edf, edfio.EdfSignal)
        units = [unit] * len(names) if isinstance(unit, str) else unit
        signals = [
            signal(values, rate, label=name, physical_dimension=dimension, physical_range=(-500, 500))
            for name, values, dimension in zip(names, microvolts, units, strict=True)
        ]
        kind(signals, annotations=[edfio.EdfAnnotation(*event) for event in events]).write(path)
    return path


def reasons(features, kind):
    return {(each.name or each.recording, each.reason) for each in features.left_out if each.kind == kind}
