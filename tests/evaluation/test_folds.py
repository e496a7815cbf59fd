"""Folds that balance classes, go forward in time, and keep copies apart."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold

from foldwise import FoldwiseError, split_lottery
from foldwise.evaluation.folds import Folds, forward_folds, linked, without_copies


def test_groups_that_hold_both_classes_unevenly_give_even_folds():
    groups = np.arange(20).repeat(10)
    y = (np.arange(200) % 10 < np.where(groups < 5, 9, 1)).astype(int)
    splits = Folds(5, n_repeats=3).cut(200, y, groups)
    assert [y[test].mean() for _, test in splits] == pytest.approx([0.3] * 15)
    assert len({test.tobytes() for _, test in splits}) > 10


def test_classes_are_as_balanced_as_by_stratified_group_k_fold():
    def unevenness(splits):
        counts = np.array([np.bincount(y[test], minlength=3) for _, test in splits])
        return (counts / counts.sum(axis=0)).std(axis=0).mean()

    ratios = []
    for seed in range(40):
        random, n_groups = np.random.default_rng(seed), (8, 15, 40, 300)[seed % 4]
        groups = np.arange(n_groups).repeat(random.integers(2, 20, n_groups))
        y = random.binomial(2, random.beta(0.5, 1, n_groups)[groups])
        theirs = StratifiedGroupKFold(5, shuffle=True, random_state=seed).split(y, y, groups)
        ratios.append((unevenness(Folds(5, seed=seed).cut(len(y), y, groups)), unevenness(theirs)))
    ours, theirs = np.transpose(ratios)
    assert ours.mean() <= theirs.mean() and (ours <= theirs + 0.01).all()


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(7, 50), st.integers(2, 7), st.integers(0, 999))
def test_without_classes_the_folds_are_scikit_learns(n_units, n_folds, seed):
    groups = np.tile(np.arange(n_units), 2)
    for kind, told in ((KFold, None), (GroupKFold, groups)):
        theirs = kind(n_folds, shuffle=True, random_state=seed).split(groups, groups=told)
        ours = Folds(n_folds, seed=seed).cut(len(groups), None, told)
        assert [test.tolist() for _, test in ours] == [test.tolist() for _, test in theirs]


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(2, 60), st.integers(0, 999), st.booleans())
def test_forward_folds_never_train_on_the_same_or_a_later_time(n_times, seed, grouped):
    times, groups = np.random.default_rng(seed).integers(0, [n_times, 9], (90, 2)).T
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(times, "D")
    splits = forward_folds(dates.strftime("%Y-%m-%d"), groups=groups if grouped else None)
    assert splits
    for train, test in splits:
        assert times[train].max() < times[test].min()
        assert not (grouped and set(groups[train]) & set(groups[test]))


def test_times_whose_order_is_uncertain_are_refused():
    with pytest.raises(FoldwiseError, match="order in time is not certain"):
        forward_folds(["02/01/2020", "01/02/2020", "03/01/2020"])


def test_copies_leave_the_training_rows_and_link_their_groups():
    [(train, _)] = without_copies([(np.arange(3), np.array([3]))], list("abcb"))
    assert train.tolist() == [0, 2]
    assert linked(list("ppqqr"), [0, 1, 1, 2, 3]).tolist() == [0, 0, 0, 0, 1]


def test_a_lottery_of_groups_holds_out_whole_groups():
    groups = np.tile(np.arange(10), 4)
    lottery = split_lottery(Ridge(), groups[:, None], np.arange(40), 3, groups=groups)
    assert [np.unique(groups[lottery.test_rows(i)], return_counts=True)[1].tolist() for i in range(3)] == [
        [4] * 3
    ] * 3
