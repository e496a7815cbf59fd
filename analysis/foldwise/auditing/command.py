"""`foldwise audit`. Nothing heavy is imported until it runs, so that --help is instant."""

import json
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from foldwise.auditing.options import Options
from foldwise.errors import FoldwiseError, did_you_mean


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data", type=Path, help="a table (CSV, Excel, Parquet, SPSS, Stata, SAS) or a folder of recordings"
    )
    add = parser.add_argument_group("columns").add_argument
    add("--target", metavar="COL", help="the column to predict")
    add("--features", metavar="COL,...", type=_names, help="predict from these columns only")
    add("--exclude", metavar="COL,...", type=_names, help="never predict from these columns")
    add("--group", metavar="COL", help="rows with the same value, such as one patient's, stay in one fold")
    add("--no-group", action="store_true", default=None, help="rows are independent, whatever they look like")
    add("--block", metavar="COL", help="rows within a group that share one label, such as a recording")
    add("--time", metavar="COL", help="test only on rows later than the training rows")
    add("--task", choices=("regression", "classification"), help="by default inferred from the target")
    add(
        "--trust",
        metavar="COL,...",
        type=_names,
        help="these features are known before the target, however well they predict it",
    )

    add = parser.add_argument_group("the score that you already have").add_argument
    add("--test", metavar="FILE", help="your test rows; DATA then holds your training rows")
    add("--fold", metavar="COL", help="each row's fold, or 'train' and 'test'")
    add(
        "--predictions",
        metavar="COL,...",
        type=_names,
        help="your model's labels, quantities or probabilities; nothing is fitted",
    )

    add = parser.add_argument_group("scoring").add_argument
    add("--metric", metavar="NAME", help="such as roc_auc, brier or mae; by default balanced_accuracy or r2")
    add("--threshold", metavar="P", type=float, help="predict the positive class from this probability up")
    add(
        "--positive", metavar="CLASS", help="the class that is the event; by default the last in sorted order"
    )
    add("--by", metavar="COL", help="also score each site or subgroup in this column")

    add = parser.add_argument_group("tables that are ambiguous").add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--encoding", metavar="NAME", help="for text that is neither Unicode nor Windows-1252")
    add("--decimal", choices=("point", "comma"), help="the mark before decimals")
    add("--dates", choices=("dmy", "mdy"), help="whether 01/02/2024 has the day or the month first")

    add = parser.add_argument_group("recordings").add_argument
    add(
        "--pattern",
        metavar="P",
        help="a path in the folder with {subject}, {label}, {session} or other {fields}; BIDS needs none",
    )
    add("--window", metavar="SECONDS", type=float, help="cut each recording into windows of this length")
    add("--events", metavar="CODE=LABEL,...", type=_pairs, help="cut one window at each of these events")
    add(
        "--epoch",
        metavar=("START", "END"),
        nargs=2,
        type=float,
        help="that window, in seconds from the event",
    )
    add("--labels", metavar="TABLE", help="take each subject's label from this table's --target column")
    add(
        "--filter",
        dest="band_pass",
        metavar=("LOW", "HIGH"),
        nargs=2,
        type=_edge,
        help="band-pass, in Hz or 'none'",
    )
    add("--notch", metavar="HZ", type=float, help="remove this line frequency")
    add(
        "--bands", metavar="NAME=LOW-HIGH,...", type=_bands, help="by default delta to gamma, from 1 to 45 Hz"
    )
    add(
        "--channels", metavar="NAME,...", type=_names, help="by default every EEG channel that all files have"
    )
    add("--reject", metavar="MICROVOLTS", type=float, help="leave out windows in which a channel spans more")
    add(
        "--waveform",
        action="store_true",
        default=None,
        help="use the voltage over time, not band power: for evoked responses",
    )
    add(
        "--baseline",
        metavar=("START", "END"),
        nargs=2,
        type=float,
        help="the span that --waveform subtracts; by default just before the event",
    )
    add("--data-format", choices=("int16", "int32"), help="for Neuroscan files that do not say")
    add("--unit", choices=("V", "mV", "uV", "nV"), help="for EDF and BDF files whose header gives none")

    add = parser.add_argument_group("models and output").add_argument
    add(
        "--model",
        dest="models",
        metavar="MODULE:NAME",
        action="append",
        help="your own; repeat it, simplest first",
    )
    add("--json", action="store_true", help="print the findings as JSON, and write no post")
    add("--report", metavar="FILE", type=Path, help="write the whole audit as one .html, .pdf or .docx file")
    add("--site", metavar="DIR", type=Path, help="write and render a post in this site, made if absent")
    add("--slug", help="the name of that post; by default made from the target")
    add("--renew", action="store_true", help="give the post in the folder DATA today's page, and keep a copy")
    add("--fail-on-problem", action="store_true", help="exit with 1 if any finding is a problem")
    add(
        "--ignore",
        metavar="CODE,...",
        type=_names,
        default=[],
        help="findings that --fail-on-problem lets pass",
    )
    add("--jobs", dest="n_jobs", metavar="N", type=int, help="workers; by default one for each core")
    add("--scheduler", metavar="ADDRESS", help="fit the models on this Dask cluster")


def run(args: Namespace) -> int:
    from foldwise.auditing.checks import CHECKS

    if args.renew:
        from foldwise.auditing.output.site import renew

        _show(renew(args.data))
        return 0
    for code in set(args.ignore).difference(CHECKS):
        raise FoldwiseError(f"There is no finding '{code}' to ignore. {did_you_mean(code, CHECKS)}")
    if args.slug and not args.site:
        raise FoldwiseError("--slug names a post. Add --site DIR to write one.")
    if args.n_jobs == 0:
        raise FoldwiseError("--jobs cannot be 0. Give 1 or more.")
    options: dict[str, Any] = {
        name: value
        for name, value in vars(args).items()
        if name in Options.__annotations__ and value is not None
    }
    options |= {name: tuple(options[name]) for name in ("epoch", "baseline", "band_pass") if name in options}

    from foldwise.auditing.api import audit
    from foldwise.auditing.keeping import keeping_fits
    from foldwise.evaluation.cluster import on_cluster

    post = None
    if args.site and not args.json:
        from foldwise.auditing.output import site

        post = site.place_for(args.site, args.data, options, args.slug)
    if args.report:
        from foldwise.auditing.output.document import check_place

        check_place(args.report, args.data, args.test)
    with keeping_fits(repr((args.data, options))) as fits:
        # A user's model may print, and must not break the JSON.
        with redirect_stdout(sys.stderr), on_cluster(args.scheduler):
            result = audit(args.data, **options)
        _show(json.dumps(result.to_dict(), indent=2, allow_nan=False) if args.json else repr(result))
        if args.report:
            print("\nRendering the report...", file=sys.stderr)
            result.write(args.report)
            print(f"Wrote {args.report}.", file=sys.stderr)
        if post:
            print("\nRendering the post...", file=sys.stderr)
            _show(site.publish(post, result.data.noun, args.data, options, fits))
    return int(args.fail_on_problem and any(each.code not in args.ignore for each in result.problems))


def _show(text: str) -> None:
    """A console that lacks a character must not cost the user the result."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def _names(text: str) -> list[str]:
    """Split at commas; a name that holds one goes in double quotes."""
    import csv

    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True)) if name.strip()]


def _pairs(text: str) -> dict[str, str]:
    pairs = (each.partition("=") for each in _names(text))
    return {code.strip(): label.strip() or code.strip() for code, _, label in pairs}


def _bands(text: str) -> dict[str, tuple[float, float]]:
    bands = {}
    for name, edges in _pairs(text).items():
        if not (found := re.fullmatch(r"(\d+\.?\d*) *- *(\d+\.?\d*)", edges)):
            raise ArgumentTypeError(f"'{edges}' is no band. Write, for example, alpha=8-13,beta=13-30")
        bands[name] = (float(found[1]), float(found[2]))
    return bands


def _edge(text: str) -> float | None:
    return None if text.casefold() == "none" else float(text)
