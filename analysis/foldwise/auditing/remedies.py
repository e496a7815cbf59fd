"""Python that scores a model honestly on the user's own table, and the score that it will give."""

import re
from typing import Any

import numpy as np
from sklearn import model_selection

from foldwise.auditing.case import Case
from foldwise.auditing.data.dataset import Column, Dataset
from foldwise.auditing.data.prefixes import SEPARATOR
from foldwise.auditing.design import ladder
from foldwise.auditing.design.splits import FOLDS, Scheme
from foldwise.evaluation.folds import without_copies

SCORERS = {"r2": "r2_score", "balanced_accuracy": "balanced_accuracy_score"}
# With so many units, other folds give the same score to two decimals.
MANY_UNITS = 5000
# Options that name a file or hold an object.
UNPRINTED = ("models", "n_jobs", "test", "cv", "metric")


def literal(value: Any) -> str:
    """A Python literal that is inert in Markdown, HTML and shortcodes too."""
    return re.sub(r"[<>`{}]", lambda found: f"\\x{ord(found[0]):02x}", repr(value))


def setup(case: Case) -> str:
    """Lines that make `table`, `X`, `y` and `model` from the file at `path`, for the remedies to use."""
    data = case.data
    if data.origin is None or data.predicted:
        return ""
    options = {name: value for name, value in data.origin.options.items() if name not in UNPRINTED}
    arguments = ", ".join(f"{name}={literal(value)}" for name, value in options.items())
    arguments += ", test=test_path" * ("test" in data.origin.options)
    if case.bench.own:
        return (
            f"from foldwise.auditing.api import load\n\ntable, X, y = load(path, {arguments}, as_given=True)"
        )
    model = ladder.as_code(case.bench.models[case.chosen], data, "from foldwise.auditing.api import load")
    return f"{model}\ntable, X, y = load(path, {arguments})"


def honest_split(case: Case, scheme: Scheme | None = None) -> str:
    """Mends every leak that the scheme does, since a remedy that mended one would still mislead."""
    scheme, data = scheme or case.scheme, case.data
    imports, lines = {"import pandas as pd"}, dropping(case) + definitions(data, scheme)
    units = "groups" if scheme.groups is not None else "copies" if scheme.copies is not None else ""
    if scheme.times is not None:
        imports.add("from foldwise.evaluation.folds import forward_folds")
        lines.append("# Like TimeSeriesSplit, but rows with the same time stay together.")
        lines.append(f"cv = forward_folds(times{', groups=groups' * (scheme.groups is not None)})")
        splits = case.bench.splits(scheme)
    else:
        name = "Stratified" * data.classifies + "Group" * bool(units) + "KFold"
        n_units = data.rows if scheme.units is None else len(np.unique(scheme.units))
        n_folds = min(FOLDS, n_units)
        imports.add(f"from sklearn.model_selection import {name}")
        lines.append(
            f"cv = list({name}({n_folds}, shuffle=True, random_state=0).split(X, y{units and ', '}{units}))"
        )
        splitter = getattr(model_selection, name)(n_folds, shuffle=True, random_state=0)
        splits = (
            case.bench.splits(scheme)
            if n_units > MANY_UNITS
            else list(splitter.split(data.y, data.y, scheme.units))
        )
    if scheme.copies is not None and (scheme.groups is not None or scheme.times is not None):
        imports.add("from foldwise.evaluation.folds import without_copies")
        lines.append("cv = without_copies(cv, copies)")
        splits = without_copies(splits, scheme.copies)
    cuts = data.threshold is not None and bool(case.bench.own)
    if scheme.times is None and isinstance(data.metric, str) and data.metric in SCORERS and not cuts:
        imports.add("from sklearn.model_selection import cross_val_predict")
        imports.add(f"from sklearn.metrics import {SCORERS[data.metric]}")
        lines += [
            "predicted = cross_val_predict(model, X, y, cv=cv)",
            f"score = {SCORERS[data.metric]}(y, predicted)",
        ]
    else:
        imports.add("from foldwise import cross_predict")
        metric = literal(data.metric) if isinstance(data.metric, str) else "scorer"
        cut = f".at_threshold({data.threshold})" * cuts
        lines.append(f"score = cross_predict(model, X, y, cv){cut}.score({metric})")
    if data.origin:
        promised = case.bench.predict(case.chosen, scheme, splits, as_printed=True).score()
        lines[-1] += f"  # about {promised:z.2f} on these folds"
    used = [each for each in imports if "pandas" not in each or any("pd." in line for line in lines)]
    return "\n".join([*ladder.merged_imports(used), "", *lines])


def dropping(case: Case) -> list[str]:
    dropped = case.bench.settled.get("dropped")
    return [f"X = X.drop(columns={literal(dropped)}, errors='ignore')"] if dropped else []


def definitions(data: Dataset, scheme: Scheme) -> list[str]:
    """Lines that make `groups`, `copies` and `times`, as far as the scheme has them."""
    if data.origin is None:
        wanted = [("groups", scheme.groups, data.group), ("times", scheme.times, data.time)]
        return [
            f"# {name}: the {literal(column.name)} of each {data.noun}"
            for name, codes, column in wanted
            if codes is not None and column
        ]
    lines = []
    if scheme.groups is not None and data.group:
        lines += _groups(data.group, data)
    if scheme.near_copies and scheme.copies is not None:
        lines += ["from foldwise.auditing.design.near_copies import near_copies", "copies = near_copies(X)"]
    elif scheme.copies is not None:
        copied = "X" if _features_alone_repeat(data, scheme.copies) else "X.assign(target=y)"
        lines.append(f"copies = pd.factorize(pd.util.hash_pandas_object({copied}, index=False))[0]")
    if scheme.times is not None and data.time:
        times = f"table[{literal(data.time.name)}]"
        if data.origin.table[data.time.name].dtype.kind == "M":
            times = f"pd.to_datetime({times}, format='mixed'{', dayfirst=True' * data.origin.day_first})"
        lines.append(f"times = pd.factorize({times}, sort=True)[0].clip(min=0)")
    return lines


def _groups(group: Column, data: Dataset) -> list[str]:
    assert data.origin
    if group.start_of:
        name, parts = group.start_of
        starts = f'table[{literal(name)}].str.split("{SEPARATOR}").str[:{parts}].str.join("_")'
        return [f"groups = pd.factorize({starts})[0]"]
    lines = [f"groups = pd.factorize(table[{literal(group.name)}])[0]"]
    if data.origin.table[group.name].isna().any():
        lines.append("groups[groups < 0] = groups.max() + (groups < 0).cumsum()[groups < 0]  # a group each")
    return lines


def _features_alone_repeat(data: Dataset, copies: Any) -> bool:
    return len(data.features.drop_duplicates()) >= len(np.unique(copies))
