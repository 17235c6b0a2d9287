import json
import statistics
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from genewinnow.config.eddie import Eddie
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import read_tsv
from genewinnow.formats.prices import read_prices
from genewinnow.papers.eddie.decisions import rates
from genewinnow.papers.eddie.indicators import indicator_table, signals
from genewinnow.papers.eddie.simulated import simulate_prices
from genewinnow.papers.eddie.study import search_from, study_stock
from genewinnow.papers.eddie.windows import cut_windows

SMALL = {"runs": 3, "population": 100, "generations": 15, "hill_climbing": 0.02}
PRICES = simulate_prices(1500, seed=5)


def settings(**changes):
    return Eddie(**changes)


def write_prices(closes, path):
    pd.DataFrame({"Date": PRICES.dates, "Close": closes}).to_csv(path, index=False)
    return path


def study(closes, folder):
    study_stock("A", write_prices(closes, folder / "a.csv"), settings(**SMALL), 1, "cpu", 2, folder)
    return folder


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return study(PRICES.closes, tmp_path_factory.mktemp("eddie"))


@pytest.mark.parametrize("period", [2, 7, 9])
def test_indicators_follow_their_formulas(period):
    closes, table = PRICES.closes[:30].tolist(), indicator_table(PRICES.closes[:30], 2, 9)
    for column, day in enumerate(range(18, 30)):
        price, before = closes[day], closes[day - period : day]
        mean = statistics.mean(before)
        momenta = [closes[at] - closes[at - period] for at in range(day - period, day + 1)]
        ratios = [price / mean - 1, price / max(before) - 1, price / min(before) - 1]
        expected = [*ratios, statistics.pstdev(before) / mean, momenta[-1], statistics.mean(momenta[:-1])]
        assert table[:, period - 2, column] == pytest.approx(expected, rel=1e-6)


def test_a_signal_is_a_rise_within_the_horizon():
    closes = np.array([25, 25.5, 26, 25, 25, 25, 26, 20])
    assert signals(closes, 4, 2).tolist() == [True, False, False, False, True, True]


def test_rates_of_a_worked_example_and_of_the_trivial_strategies():
    truth, weights = np.array([1, 1, 1, 0, 0, 0, 0, 0, 0, 0], bool), (0.6, 0.1, 0.3)
    buys = np.array([1, 1, 0, 1, 1, 0, 0, 0, 0, 0], bool)
    expected = {"rc": 0.7, "rmc": 1 / 3, "rf": 0.5, "fitness": 0.42 - 0.1 / 3 - 0.15}
    assert rates(buys, truth, weights) == pytest.approx(expected)
    always = {"rc": 0.3, "rmc": 0, "rf": 0.7, "fitness": 0.9 * 0.3 - 0.3}
    assert rates(np.ones(10, bool), truth, weights) == pytest.approx(always)
    assert rates(np.zeros(10, bool), truth, weights) == pytest.approx(
        {"rc": 0.7, "rmc": 1, "rf": 0, "fitness": 0.32}
    )


def test_windows_end_with_the_series_or_at_last_date():
    windows = cut_windows(PRICES, settings())
    np.testing.assert_array_equal(windows["train"].dates, PRICES.dates[-1340:-340])
    np.testing.assert_array_equal(windows["test"].dates, PRICES.dates[-320:-20])
    earlier = cut_windows(PRICES, settings(last_date=str(PRICES.dates[1469])))
    assert earlier["train"].dates[0] == PRICES.dates[130]


def test_changing_the_test_days_changes_no_tree(results, tmp_path):
    closes = PRICES.closes.copy()
    closes[-320:] = 3 * closes[-320:][::-1]
    changed = study(closes, tmp_path)
    for name in ("trees.txt", "best_tree.txt", "convergence.tsv"):
        assert (changed / name).read_text() == (results / name).read_text()
    before, after = (json.loads((folder / "summary.json").read_text()) for folder in (results, changed))
    assert before["train"] == after["train"]
    assert before["test"] != after["test"]


def test_the_result_files_agree_with_each_other_and_with_the_engine(results):
    summary = json.loads((results / "summary.json").read_text())
    runs, daily = read_tsv(results / "runs.tsv"), read_tsv(results / "signals.tsv").query("set == 'test'")
    assert (summary["days"], summary["first_date"], summary["last_date"]) == (
        1500,
        "2010-01-04",
        "2015-10-02",
    )
    assert summary["test"] == pytest.approx(
        runs.query("set == 'test'")[list(summary["test"])].mean().to_dict()
    )
    assert summary["best_run"]["test"]["rc"] == pytest.approx(np.mean(daily["buy"] == daily["signal"]))
    engine_fitness = read_tsv(results / "convergence.tsv").groupby("run")["best_fitness"].last()
    assert runs.query("set == 'train'")["fitness"].tolist() == pytest.approx(engine_fitness.tolist())
    assert summary["best_run"]["run"] == engine_fitness.idxmax()


def test_the_planted_cycle_is_learned(results):
    summary = json.loads((results / "summary.json").read_text())
    assert summary["test"]["rc"] > max(summary[name]["test"]["rc"] for name in ("always_buy", "never_buy"))


def test_too_few_days_names_the_number_and_the_settings(real_data):
    prices = read_prices(real_data / "prices" / "AGK.L_yahoo_old_newest_first.csv.gz")
    with pytest.raises(GenewinnowError, match=r"1031 days.*1470 are needed.*eddie\.training_days"):
        cut_windows(prices, settings())
    assert len(cut_windows(prices, settings(training_days=561))["train"].dates) == 561


def test_settings_that_cannot_work_are_named():
    with pytest.raises(GenewinnowError, match=r"0 of the 1,000 training days.*eddie\.rise_percent"):
        cut_windows(replace(PRICES, closes=np.ones(1500)), settings())
    with pytest.raises(GenewinnowError, match=r"eddie\.last_date"):
        cut_windows(PRICES, settings(last_date="1/2/2015"))
    with pytest.raises(GenewinnowError, match="must add up to 1"):
        search_from(settings(crossover=0.5))
