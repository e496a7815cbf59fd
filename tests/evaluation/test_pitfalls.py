"""Ways in which model evaluation is known to go wrong, and the right result for each."""

import os
import threading
from typing import ClassVar

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from foldwise import FoldwiseError, compare_models, cross_predict, group_gap, permutation_test, split_lottery
from foldwise.evaluation import workers
from foldwise.evaluation.dataset import dataset_for
from foldwise.evaluation.folds import Folds, stretch_folds
from foldwise.evaluation.relabelling import Relabelling

quick = settings(max_examples=40, deadline=None, derandomize=True)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


@quick
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 2)), min_size=2, max_size=80), st.integers(2, 7))
def test_no_group_is_ever_on_both_sides_and_each_row_is_tested_once(rows, n_folds):
    groups, labels = np.array([*rows, (13, 0), (14, 1)]).T
    splits = Folds(n_folds).of(dataset_for(GaussianNB(), groups[:, None], labels, groups))
    assert all(not set(groups[train]) & set(groups[test]) for train, test in splits)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(groups)))


@quick
@given(st.integers(0, 1000))
def test_a_block_trades_its_whole_label_and_only_within_its_group(index):
    groups, blocks = np.repeat(np.arange(6), 9), np.repeat(np.arange(18), 3)
    data = dataset_for(GaussianNB(), noise(54, 1), blocks % 3, groups)
    donors = Relabelling.chosen_from(data, blocks).draw(0, index)
    assert (groups[donors] == groups).all()
    assert sorted(blocks[donors]) == list(blocks)
    assert (np.ptp(blocks[donors].reshape(18, 3), axis=1) == 0).all()


def test_one_label_per_group_is_permuted_between_groups():
    groups = np.repeat(np.arange(16), 5)
    X = (groups % 2)[:, None] + 0.05 * noise(80, 1)
    test = permutation_test(GaussianNB(), X, groups % 2, groups, n_permutations=49)
    assert (test.unit, test.score) == ("groups", 1)
    assert test.p_value < 0.05


def test_one_group_with_two_labels_does_not_pin_the_others():
    groups = np.repeat(np.arange(16), 5)
    labels = np.where(np.arange(80) == 0, 1, groups % 2)
    X = (groups % 2)[:, None] + 0.05 * noise(80, 1)
    test = permutation_test(GaussianNB(), X, labels, groups, n_permutations=49)
    assert (test.unit, test.n_rows) == ("groups", 80)
    assert test.p_value < 0.05


def test_the_unit_is_chosen_from_the_data():
    groups, blocks = np.repeat(np.arange(6), 8), np.tile(np.repeat([0, 1], 4), 6)

    def unit(y, **structure):
        return permutation_test(GaussianNB(), noise(48, 1), y, n_permutations=1, **structure).unit

    assert unit(blocks) == "rows"
    assert unit(blocks, groups=groups, blocks=blocks) == "blocks within groups"
    assert unit(np.arange(48) % 2, groups=groups, blocks=blocks) == "rows within groups"
    assert unit(blocks, blocks=groups * 2 + blocks) == "groups"


def test_a_block_null_sees_the_leak_that_a_row_null_misses():
    blocks = np.repeat(np.arange(24), 6)
    X = noise(24, 8)[blocks] + 0.1 * noise(144, 8, seed=1)
    options = {"cv": StratifiedKFold(3, shuffle=True), "n_permutations": 19}
    by_row = permutation_test(KNeighborsClassifier(1), X, blocks % 2, **options)
    by_block = permutation_test(KNeighborsClassifier(1), X, blocks % 2, blocks // 2, blocks, **options)
    assert by_row.null_mean < 0.6 < 0.95 < by_block.null_mean
    assert by_row.p_value == 0.05 < 0.5 < by_block.p_value


def test_blocks_whose_length_betrays_their_label_are_cut_to_equal_length():
    labels, groups = np.tile([0] * 9 + [1] * 3, 10), np.repeat(np.arange(10), 12)
    assert (
        permutation_test(GaussianNB(), noise(120, 2), labels, groups, labels, n_permutations=3).n_rows == 60
    )


def test_a_seed_names_the_same_folds_everywhere():
    groups = np.repeat(np.arange(6), 2)
    for classes, expected in [(None, [{2, 5}, {1, 3}, {0, 4}]), (groups % 2, [{2, 5}, {0, 1}, {3, 4}])]:
        assert [set(groups[test]) for _, test in Folds(3).cut(12, classes, groups)] == expected


def test_a_number_of_folds_keeps_groups_whole_and_a_mixing_splitter_is_refused():
    groups = np.tile(np.arange(6), 5)
    arguments = ({"line": Ridge()}, noise(30, 2), noise(30))
    splits = compare_models(*arguments, cv=3, groups=groups).predictions["line"].splits
    assert [len(set(groups[test])) for _, test in splits] == [2, 2, 2]
    with pytest.raises(FoldwiseError, match="group on both sides"):
        compare_models(*arguments, cv=KFold(3), groups=groups)


class Witness(RegressorMixin, BaseEstimator):
    """Its only feature is the group, so it can tell when it is tested on a group that it has seen."""

    overlaps: ClassVar[list[bool]] = []

    def __init__(self, depth=1):
        self.depth = depth

    def fit(self, X, y):
        self.seen_ = set(X[:, 0])
        return self

    def predict(self, X):
        self.overlaps.append(bool(self.seen_ & set(X[:, 0])))
        return np.zeros(len(X))


@pytest.mark.parametrize("inner", [None, 3, KFold(3), GroupKFold(3)])
def test_the_inner_folds_of_a_self_tuning_model_are_grouped(inner):
    groups = np.tile(np.arange(12), 4)
    model = make_pipeline(StandardScaler(), GridSearchCV(Witness(), {"depth": [1, 2]}, cv=inner))
    Witness.overlaps.clear()
    cross_predict(model, groups[:, None], noise(48), 3, groups=groups, n_jobs=1)
    assert len(Witness.overlaps) > 3
    assert not any(Witness.overlaps)


def test_a_one_class_fold_gives_neither_nan_nor_a_perfect_score():
    groups = np.repeat(np.arange(8), 5)
    labels, model = groups < 2, DummyClassifier()
    predictions = cross_predict(model, noise(40, 1), labels, groups=groups)
    assert all(labels[train].any() for train, _ in predictions.splits)
    assert predictions.pooled() == 0.5
    assert compare_models({"majority": model}, noise(40, 1), labels, groups=groups).mean("majority") == 0.5
    with pytest.raises(FoldwiseError, match="undefined in 3 of 5 folds"):
        predictions.fold_scores()


def test_a_negative_r2_on_few_rows_is_not_clipped():
    models = {"mean": DummyRegressor(), "line": LinearRegression()}
    comparison = compare_models(models, noise(30, 8), noise(30, seed=1))
    assert comparison.predictions["line"].pooled("r2") < comparison.predictions["mean"].pooled("r2") < 0
    assert comparison.chosen == "mean"


def test_fold_contents_show_a_file_sorted_by_class():
    contents = cross_predict(GaussianNB(), noise(30, 1), np.repeat(list("abc"), 10), KFold(3)).fold_contents()
    assert contents.to_numpy().tolist() == (10 * np.eye(3)).tolist()


def test_a_step_that_uses_labels_is_refitted_for_every_fold_and_permutation():
    model = make_pipeline(StandardScaler(), SelectKBest(k=10), LogisticRegression())
    X, y = noise(80, 1000), np.arange(80) % 2
    test = permutation_test(model, X, y, n_permutations=19)
    assert test.score < 0.68
    assert test.null_mean == pytest.approx(0.5, abs=0.06)
    # Each null score is what a whole fresh fit on those labels gives.
    permuted = y[Relabelling.chosen_from(dataset_for(model, X, y), None).draw(0, 7)]
    assert test.null_scores[6] == cross_predict(model, X, permuted, Folds(stratify=False)).pooled()


def test_results_do_not_depend_on_the_number_of_workers(monkeypatch, tmp_path):
    def leave_a_mark(X):
        (tmp_path / str(os.getpid())).touch()
        return X

    model, X, y = (
        make_pipeline(FunctionTransformer(leave_a_mark), RandomForestRegressor(3)),
        noise(60, 3),
        noise(60),
    )
    alone = split_lottery(model, X, y, n_splits=40, n_jobs=1).scores
    assert len(list(tmp_path.iterdir())) == 1
    monkeypatch.setattr(workers, "_START_SECONDS", 0)
    monkeypatch.setattr(workers, "_DISPATCH_SECONDS", 0)
    assert split_lottery(model, X, y, n_splits=40, n_jobs=2).scores.tolist() == alone.tolist()
    assert len(list(tmp_path.iterdir())) > 1


def test_results_do_not_depend_on_the_number_of_threads(monkeypatch):
    threads, fit = set(), Ridge.fit
    monkeypatch.setattr(Ridge, "fit", lambda *given: threads.add(threading.get_ident()) or fit(*given))
    model, X, y = make_pipeline(StandardScaler(), Ridge()), noise(4000, 50), noise(4000, seed=1)
    shared = split_lottery(model, X, y, n_splits=8, n_jobs=2).scores
    assert len(threads) == 2
    assert split_lottery(model, X, y, n_splits=8, n_jobs=1).scores.tolist() == shared.tolist()


def test_the_corrected_error_does_not_melt_away_with_repeats():
    X = noise(100, 1)
    many = compare_models({"line": Ridge()}, X, X[:, 0] + noise(100, seed=1), Folds(10, n_repeats=20))
    few = many.first_repeats(2)
    assert many.naive.standard_error < 0.45 * few.naive.standard_error
    assert many.standard_error > 0.7 * few.standard_error


def test_repeating_each_row_within_its_group_does_not_narrow_an_interval():
    groups, X = np.repeat(np.arange(12), 4), noise(48, 1)
    y = X[:, 0] + noise(48, seed=1)
    once = cross_predict(LinearRegression(), X, y, groups=groups).interval()
    tenfold = cross_predict(
        LinearRegression(), X.repeat(10, 0), y.repeat(10), groups=groups.repeat(10)
    ).interval()
    assert once.low < once.estimate < once.high
    assert tenfold == pytest.approx(once)


def test_a_flawless_score_on_few_groups_is_still_uncertain():
    groups = np.repeat(np.arange(10), 4)
    X = (groups % 2)[:, None] + 0.01 * noise(40, 1)
    interval = group_gap(GaussianNB(), X, groups % 2, groups, n_repeats=1).grouped.interval()
    assert interval.low < 0.8 < interval.estimate == 1


def test_stretch_folds_leave_a_buffer_on_each_side():
    train, test = stretch_folds(np.repeat(["a", "b"], 10), n_folds=5)[1]
    assert test.tolist() == [2, 3, 12, 13]
    assert set(range(20)) - set(train) - set(test) == {1, 4, 11, 14}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: split_lottery(Ridge(), noise(9, 1), noise(8)), "there are 9 rows"),
        (lambda: split_lottery(Ridge(), noise(9, 1), np.ones(9)), "nothing to predict"),
        (lambda: split_lottery(Ridge(), noise(3, 1), [1, 2, None]), "missing in 1 of 3"),
        (lambda: split_lottery(Ridge, noise(9, 1), noise(9)), "is no model"),
        (lambda: split_lottery(Ridge(alpha=-1), noise(9, 1), noise(9)), "The model Ridge failed"),
        (lambda: split_lottery(Ridge(), noise(9, 1), noise(9), metric="mea"), "Did you mean 'mae'"),
        (lambda: split_lottery(GaussianNB(), noise(20, 1), np.arange(20) < 3, 30), "stratify=True"),
        (lambda: group_gap(Ridge(), noise(9, 1), noise(9), np.zeros(9)), "at least 2 groups"),
        (lambda: cross_predict(Ridge(), noise(9, 1), noise(9), [([0, 1], [1])]), "row on both sides"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(FoldwiseError, match=message):
        call()


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_missing_feature_is_refused_although_checks_are_spared(value):
    X = np.random.default_rng(0).normal(size=(40, 2))
    X[0, 0] = value
    with pytest.raises(FoldwiseError, match=r"NaN|infinity"):
        cross_predict(GaussianNB(), X, np.arange(40) % 2, [(np.arange(1, 40), np.array([0]))])
