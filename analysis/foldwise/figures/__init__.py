"""Plotly figures of evaluation results. Each has one idea and at most one control."""

from typing import TYPE_CHECKING

from foldwise.lazy import lazy_names

if TYPE_CHECKING:
    from foldwise.figures.folds import fold_orders as fold_orders
    from foldwise.figures.folds import tiles as tiles
    from foldwise.figures.groups import gaps as gaps
    from foldwise.figures.groups import group_scores as group_scores
    from foldwise.figures.lines import calculator as calculator
    from foldwise.figures.lines import scatter as scatter
    from foldwise.figures.lines import spectrum as spectrum
    from foldwise.figures.maps import feature_map as feature_map
    from foldwise.figures.models import model_choice as model_choice
    from foldwise.figures.models import paired_models as paired_models
    from foldwise.figures.scores import against_nulls as against_nulls
    from foldwise.figures.scores import lottery as lottery
    from foldwise.figures.thumbnails import histogram_thumbnail as histogram_thumbnail
    from foldwise.figures.thumbnails import tiles_thumbnail as tiles_thumbnail

# Imported on first use, so that editing one figure reruns only the studies that draw it.
_HOMES = {
    "against_nulls": "scores",
    "calculator": "lines",
    "feature_map": "maps",
    "fold_orders": "folds",
    "gaps": "groups",
    "group_scores": "groups",
    "histogram_thumbnail": "thumbnails",
    "lottery": "scores",
    "model_choice": "models",
    "paired_models": "models",
    "scatter": "lines",
    "spectrum": "lines",
    "tiles": "folds",
    "tiles_thumbnail": "thumbnails",
}
__all__ = list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
