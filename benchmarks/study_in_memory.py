"""For study.py: reads the cohort in this folder, says so, and gives it to `discover` or scikit-survival."""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

FOLDS = 5


def ours(genes: pd.DataFrame, clinical: pd.DataFrame, jobs: int) -> None:
    from genewinnow import Cohort, discover

    print("ready", flush=True)
    cohort = Cohort.from_frames(genes, clinical, time="time", event="event", age="age")
    print(discover(cohort, n_jobs=jobs, progress=False).verdict["reason"], file=sys.stderr)


def scikit_survival(genes: pd.DataFrame, clinical: pd.DataFrame, jobs: int) -> None:
    """Each inner fold fits the whole path once, which is far quicker than a grid search over it."""
    from sklearn.model_selection import StratifiedKFold
    from sksurv.linear_model import CoxnetSurvivalAnalysis
    from sksurv.metrics import concordance_index_censored
    from sksurv.util import Surv

    def folds(outcome: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        return list(StratifiedKFold(FOLDS, shuffle=True, random_state=1).split(outcome, outcome["event"]))

    def c_index(outcome: np.ndarray, score: np.ndarray) -> float:
        return concordance_index_censored(outcome["event"], outcome["time"], score)[0]

    def tuned_weights(values: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        path, merit = CoxnetSurvivalAnalysis().fit(values, outcome), 0
        for train, test in folds(outcome):
            inner = CoxnetSurvivalAnalysis(alphas=path.alphas_).fit(values[train], outcome[train])
            found = [c_index(outcome[test], score) for score in (values[test] @ inner.coef_).T]
            merit += np.pad(found, (0, len(path.alphas_) - len(found)), "edge")  # a path may end early
        return path.coef_[:, np.argmax(merit)]

    def tested(values: np.ndarray, outcome: np.ndarray, train: np.ndarray, test: np.ndarray) -> float:
        values = (values - values[train].mean(axis=0)) / values[train].std(axis=0)
        return c_index(outcome[test], values[test] @ tuned_weights(values[train], outcome[train]))

    print("ready", flush=True)
    values, outcome = genes.to_numpy(), Surv.from_dataframe("event", "time", clinical)
    found = Parallel(jobs)(delayed(tested)(values, outcome, *fold) for fold in folds(outcome))
    print(f"C-index {np.mean(found):.3f}", file=sys.stderr)


if __name__ == "__main__":
    expression, table = (pd.read_csv(f"{name}.csv", index_col=0) for name in ("expression", "clinical"))
    {"discover": ours, "sksurv": scikit_survival}[sys.argv[1]](expression.T, table, int(sys.argv[2]))
