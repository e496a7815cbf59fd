"""Honest model evaluation, published as Quarto posts in which no number is typed."""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, to keep start-up short.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
