"""Plotly figures of evaluation results. Each has one idea and at most one control."""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, to keep start-up short.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
