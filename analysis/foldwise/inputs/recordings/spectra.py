"""Filters, Welch spectra and band power of arrays whose last axis is time."""

import mne
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft

from foldwise.errors import FoldwiseError
from foldwise.inputs.features import Floats
from foldwise.inputs.recipe import Recipe

SQUARE_MICROVOLTS = 1e12


def check_rate(recording: str, rate: float, recipe: Recipe) -> None:
    """Refuses frequencies that a file cannot hold, since its bands would differ from the others'."""
    limits = {f"the band '{name}'": high for name, (_, high) in recipe.bands.items()}
    # MNE's filters need room above their edge.
    limits["the notch"] = recipe.notch * 1.0025 + 0.501 if recipe.notch else 0
    limits["the filter"] = max(edge or 0 for edge in recipe.band_pass or (0,)) * (1 + 1e-9)
    for what, hertz in limits.items():
        if hertz > rate / 2:
            raise FoldwiseError(
                f"'{recording}' is sampled at {rate:g} Hz and holds nothing above {rate / 2:g} Hz, but "
                f"{what} reaches {hertz:.3g} Hz. Lower it or leave it out."
            )


def notch(volts: Floats, rate: float, recipe: Recipe) -> None:
    if recipe.notch:
        volts[:] = mne.filter.notch_filter(volts, rate, recipe.notch)


def band_pass(volts: Floats, rate: float, recipe: Recipe) -> None:
    if recipe.band_pass and any(recipe.band_pass):
        volts[:] = mne.filter.filter_data(volts, rate, *recipe.band_pass)


def welch(volts: Floats, rate: float, samples: int, bins: int | None = None) -> Floats:
    """The first `bins` of the density in µV²/Hz, from Hann segments that overlap by half.

    Equals `scipy.signal.welch(volts, rate, nperseg=samples)`. Removing a segment's mean only zeroes its
    first bin, and the Hann taper only mixes each bin with its two neighbours. Doing both after the
    transform, on just the bins that are needed, spares several passes over the whole signal.
    """
    bins = bins or samples // 2 + 1
    segments = sliding_window_view(volts, samples, axis=-1)[..., :: samples - samples // 2, :]
    transform = rfft(segments)
    transform[..., 0] = 0
    # One neighbour beyond each end; those outside the real transform are its mirror image.
    around = np.arange(-1, bins + 1) % samples
    mirrored = around > samples // 2
    plain = transform.take(np.where(mirrored, samples - around, around), axis=-1)
    plain[..., mirrored] = plain[..., mirrored].conj()
    tapered = 2 * plain[..., 1:-1] - plain[..., :-2] - plain[..., 2:]
    density = (tapered.real**2 + tapered.imag**2).mean(axis=-2)
    sides = np.where(2 * np.arange(bins) % samples == 0, 1, 2)
    # The taper above is 4 times Hann's, whose squares sum to 3/8 of the length.
    return density * (sides * SQUARE_MICROVOLTS / (6 * samples * rate))


def band_weights(segment: float, recipe: Recipe) -> Floats:
    """The matrix (bins, bands) that averages a density within each band.

    Bins are placed by the segment's length in seconds, so every sampling rate gets the same ones.
    """
    hertz = np.round(
        np.arange(int(max(high for _, high in recipe.bands.values()) * segment) + 1) / segment, 9
    )
    inside = np.array([(low <= hertz) & (hertz < high) for low, high in recipe.bands.values()]).T
    for name, count in zip(recipe.bands, inside.sum(axis=0), strict=True):
        if not count or segment * max(high for _, high in recipe.bands.values()) < 2:
            raise FoldwiseError(
                f"Segments of {segment:g} s resolve steps of {1 / segment:.3g} Hz, too coarse for the band "
                f"'{name}'. Use longer windows or other bands, or --waveform for a response to an event."
            )
    return inside / inside.sum(axis=0)
