"""How the user asks to have the rows scored: the metric, the positive class and the threshold."""

from dataclasses import replace

from foldwise.auditing.data.dataset import Dataset
from foldwise.auditing.options import Options
from foldwise.errors import FoldwiseError, did_you_mean
from foldwise.evaluation.dataset import labelled
from foldwise.evaluation.metrics import metric_for


def scored_as_asked(data: Dataset, options: Options, positive: str | None = None) -> Dataset:
    """`positive` is the class to take as the event, unless the options name one."""
    metric_for(labelled(None, data.y, data.classifies), options.get("metric"))
    threshold = options.get("threshold")
    for name in ("threshold", "positive"):
        if name in options and len(data.classes) != 2:
            holds = f"has {len(data.classes)}" if data.classes else "is a quantity"
            raise FoldwiseError(f"--{name} needs two classes, but '{data.target}' {holds}. Leave it out.")
    if threshold is not None and not 0 < threshold < 1:
        raise FoldwiseError(f"--threshold is {threshold:g}, but it must be a probability between 0 and 1.")
    data = replace(data, asked_metric=options.get("metric"), threshold=threshold)
    if "positive" in options:
        wanted = str(options["positive"])
        positive = next((label for label in data.classes if label.casefold() == wanted.casefold()), None)
        if positive is None:
            raise FoldwiseError(
                f"'{data.target}' has no class '{wanted}'. {did_you_mean(wanted, data.classes)}"
            )
    if len(data.classes) == 2 and positive == data.classes[0]:
        return replace(data, y=1 - data.y, classes=data.classes[::-1], is_swapped=True)
    return data
