"""Curves and calibration, and predictions that were made elsewhere."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn import calibration as their_calibration
from sklearn import metrics
from sklearn.naive_bayes import GaussianNB

from foldwise import FoldwiseError, cross_predict, figures, held_out
from foldwise.evaluation import curves

RANDOM = np.random.default_rng(0)
RISK = expit(RANDOM.normal(-1, 2, 400))
Y = (RANDOM.random(400) < expit(0.5 * logit(RISK) - 0.5)).astype(int)
GROUPS = np.arange(400) // 4
OURS = held_out(Y, probabilities=RISK, groups=GROUPS)


def test_slope_and_intercept_equal_those_of_statsmodels():
    fit = {"cov_type": "cluster", "cov_kwds": {"groups": GROUPS}, "tol": 1e-12}
    line = sm.GLM(Y, sm.add_constant(logit(RISK)), sm.families.Binomial()).fit(**fit)
    level = sm.GLM(Y, np.ones(400), sm.families.Binomial(), offset=logit(RISK)).fit(**fit)
    for ours, theirs in zip(curves.calibration(OURS), (line, level), strict=True):
        assert ours.estimate == pytest.approx(theirs.params[-1], abs=1e-9)
        assert ours.standard_error == pytest.approx(theirs.bse[-1], rel=0.05)


def test_probabilities_that_separate_the_classes_or_never_vary_have_no_slope():
    for risk, cause in ((Y, "separate the classes"), (np.full(400, 0.3), "do not vary")):
        slope = curves.calibration(held_out(Y, probabilities=risk)).slope
        assert np.isnan(slope.estimate) and cause in slope.doubt


def test_the_curves_equal_scikit_learns():
    roc, bins = curves.roc_curve(OURS), curves.calibration_curve(OURS)
    area = metrics.auc(roc["false_positive_rate"], roc["true_positive_rate"])
    assert area == pytest.approx(OURS.score("roc_auc")) == metrics.roc_auc_score(Y, RISK)
    theirs = their_calibration.calibration_curve(Y, RISK, n_bins=10, strategy="quantile")
    np.testing.assert_allclose(bins[["observed", "predicted"]].T, theirs)
    assert set(bins["rows"]) == {40}


def test_net_benefit_and_predictive_values_at_a_threshold():
    (tn, fp), (fn, tp) = metrics.confusion_matrix(Y, RISK >= 0.2)
    [row] = curves.net_benefit(OURS, [0.2]).itertuples()
    assert (row.model, row.treat_all) == pytest.approx(
        ((tp - fp / 4) / 400, (Y.sum() - (1 - Y).sum() / 4) / 400)
    )
    scores = [OURS.at_threshold(0.2).score(name) for name in ("sensitivity", "specificity", "ppv", "npv")]
    assert scores == pytest.approx([tp / (tp + fn), tn / (tn + fp), tp / (tp + fp), tn / (tn + fn)])


@pytest.mark.parametrize("draw", [figures.roc, figures.calibration, figures.net_benefit])
def test_each_curve_is_a_figure_with_a_state_for_each_class(draw):
    assert draw({"a <b>": OURS}).control is None
    assert draw({"a <b>": OURS}).figure.data[0].name == "a &lt;b&gt;"
    y = np.array(list("pqr"))[GROUPS % 3]
    X = np.column_stack([RISK + GROUPS % 3 / 2, Y])
    exhibit = draw(
        {name: cross_predict(GaussianNB(), X[:, :width], y) for width, name in ((1, "a"), (2, "b"))}
    )
    assert exhibit.control.options == list("pqr")
    assert len({tuple(each) for each in exhibit.control.changes["data.1.y"]}) == 3


def test_given_predictions_score_as_the_engines_own():
    X, y = np.column_stack([RISK + GROUPS % 3 / 2]), np.array(list("pqr"))[GROUPS % 3]
    made = cross_predict(GaussianNB(), X, y, groups=GROUPS)
    order = np.argsort(made.rows)
    fold = np.concatenate([np.full(len(test), index) for index, (_, test) in enumerate(made.splits)])[order]
    probabilities = np.concatenate(made.probabilities)[order][:, [2, 0, 1]]
    given = held_out(y, probabilities=probabilities, classes=list("rpq"), groups=GROUPS, folds=fold)
    for metric in ("balanced_accuracy", "roc_auc", "log_loss"):
        assert given.interval(metric) == pytest.approx(made.interval(metric))
    assert held_out(RISK, quantities=Y).score() == pytest.approx(metrics.r2_score(RISK, Y))


def test_each_level_gets_its_own_score_or_the_reason_for_none():
    site = np.where(GROUPS < 50, "north", np.where((GROUPS > 95) & (Y == 0), "quiet", "south"))
    table = OURS.by(pd.Series(site), "roc_auc")
    assert table.loc["north", ["rows", "units", "events"]].tolist() == [200, 50, Y[:200].sum()]
    assert table.loc["north", "score"] == pytest.approx(metrics.roc_auc_score(Y[:200], RISK[:200]))
    assert np.isnan(table.loc["quiet", "score"]) and "a class is absent" in table.loc["quiet", "doubt"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"probabilities": RISK * 100}, "between 0 and 1"),
        ({"probabilities": np.column_stack([RISK, RISK])}, "do not add up to 1"),
        ({"probabilities": RISK[1:]}, "y has 400 rows"),
        ({"probabilities": np.where(Y, np.nan, RISK)}, "missing or infinite"),
        ({"labels": np.where(Y, "yes", "no")}, "not one of the classes"),
        ({"quantities": ["a"] * 400}, "must all be numbers"),
        ({}, "Pass the predictions"),
    ],
)
def test_bad_predictions_are_refused_with_their_cause(given, message):
    with pytest.raises(FoldwiseError, match=message):
        held_out(Y, **given)
