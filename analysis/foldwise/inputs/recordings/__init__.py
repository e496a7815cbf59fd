"""From EEG recordings to features. Importing this imports MNE."""

from foldwise.inputs.recordings.api import epochs_features, recording_features

__all__ = ["epochs_features", "recording_features"]
