"""Tables, EEG recordings, their features, and checksummed downloads."""
