"""Who benefits from a treatment, on simulated randomised trials. See docs/evidence.md.

genes       how many of the three predictive genes the model `benefit` finds, and how many others
alarms      false alarms of its verdict, where the treatment has one effect in all
level       how often its permutation test has p at most 0.05 there, from 19 permutations and one repeat
power       how often that verdict is yes, where it has not
risk_score  false interactions of a prognostic score with a treatment of one effect
"""

import argparse
import logging
from collections.abc import Iterator

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from genewinnow import Cohort
from genewinnow.config.search import BENEFIT
from genewinnow.config.settings import Settings, read_settings
from genewinnow.model.curve import Scale
from genewinnow.search.search import quick_search
from genewinnow.search.sizing import QUICK_BUDGET
from genewinnow.simulate.trial import PREDICTIVE, simulate_trial
from genewinnow.stats.interaction import interaction
from genewinnow.stats.intervals import interval, proportion
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.permutation import LEVEL, YES
from genewinnow.training.benefit import BenefitTraining
from genewinnow.training.prepared import Fold, Prepared
from genewinnow.training.setup import Setup
from genewinnow.validation.benefit import fold_statistics, reassigned
from genewinnow.validation.folds.design import draw_folds, final_split, fold_of
from genewinnow.validation.permutation import first_round, next_round, permute, summarise
from harness import print_table


def trials(options: argparse.Namespace, *effect: float) -> Iterator[tuple[Settings, Setup, Prepared]]:
    for seed in range(1, options.trials + 1):
        frames = simulate_trial(options.patients, options.genes, seed, *effect)
        cohort = Cohort.from_frames(*frames, time="time", event="event", treatment="arm")
        config = {"seed": seed, "cv": {"folds": options.folds}, "models": {"benefit": True}}
        settings = read_settings({"cohort": cohort.source, **config})
        setup = Setup(cohort, settings.method)
        yield settings, setup, Prepared.of(setup, Fold(final_split(cohort, settings.sampling), seed))


def share(hits: list[bool]) -> str:
    return f"{sum(hits)} of {len(hits)}: {interval(proportion(sum(hits), len(hits)), '.1%')}"


def genes(options: argparse.Namespace) -> None:
    rows = []
    for effect in ((0.8, False), (0.6, False), (0.4, False), (0.8, True), (0.6, True)):
        found = [{*BenefitTraining(data, 8).model().inputs} for *_, data in trials(options, *effect)]
        right, others = np.array([(len(own & {*PREDICTIVE}), len(own - {*PREDICTIVE})) for own in found]).T
        rows.append([*effect, f"{(right == 3).sum()} of {len(found)}", right.mean(), others.mean()])
    print_table(["interaction", "crossing", "all three", "right genes", "other genes"], rows)


def verdicts(options: argparse.Namespace, *effect: float) -> None:
    """The rounds of the product, without the tests of the prognosis."""
    found = []
    for settings, setup, data in trials(options, *effect):
        design, tables = settings.sampling, []
        shared = setup, data.fold.patients, draw_folds(setup.cohort, design), design, settings.evaluate.budget
        rounds = [first_round(data, [], None).model_copy(update={"tests": [BENEFIT]})]
        while rounds[-1].blocks:
            tables += [permute(*shared, rounds[-1], repeat) for repeat in rounds[-1].repeats]
            rounds.append(next_round(rounds, pd.concat(tables), None))
        found.append(summarise(pd.concat(tables)).iloc[0])
    row = [share([own["answer"] == YES for own in found]), share([own["p"] <= LEVEL for own in found])]
    print_table(["claims", "p at most 0.05"], [row])


def level(options: argparse.Namespace) -> None:
    found = []
    for settings, setup, data in trials(options):
        split, folds = data.fold.patients, draw_folds(setup.cohort, settings.sampling)
        randoms = {number: np.random.default_rng([settings.seed, number]) for number in range(1, 20)}
        arms = reassigned(BenefitTraining(data, 8), np.zeros(len(split), int), randoms)
        each = (fold_of(split, folds, 1, number + 1) for number in range(options.folds))
        z = pd.DataFrame(
            fold_statistics(BenefitTraining(Prepared.of(setup, fold, data.features), 8), arms)
            for fold in each
        ).mean()
        found.append(z.idxmax() == 0)
    print_table(["p at most 0.05"], [[share(found)]])


def risk_score(options: argparse.Namespace) -> None:
    """With the small search in each fold."""
    found = []
    for settings, setup, data in trials(options):
        split, folds = data.fold.patients, draw_folds(setup.cohort, settings.sampling)
        plan = data.training.plan(setup.method.gp, settings.models, settings.seed).resized(QUICK_BUDGET)
        scores = np.zeros(len(split))
        for number in range(1, options.folds + 1):
            own = Prepared.of(setup, fold_of(split, folds, 1, number), data.features)
            model = quick_search(own.training.features, own.objective, plan, setup.backend, ["compact"])
            score = model["compact"].score(own.features.select(samples=split["sample"]))
            is_tested = (own.fold.patients["set"] == "test").to_numpy()
            scores[is_tested] = Scale.of(score[~is_tested])(score[is_tested])
        treated, nothing = data.arms.of_samples(split["sample"]), np.zeros((0, len(split)))
        found.append(interaction(Outcome.of(split), treated, scores, nothing).p_value(-1) <= LEVEL)
    print_table(["false interactions"], [[share(found)]])


MEASURES = {
    "genes": genes,
    "alarms": verdicts,
    "level": level,
    "power": lambda options: verdicts(options, options.interaction),
    "risk_score": risk_score,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=MEASURES)
    for name, default in {
        "trials": 20,
        "patients": 600,
        "genes": 2000,
        "folds": 5,
        "interaction": 0.6,
    }.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    logging.disable(logging.WARNING)
    with threadpool_limits(1):
        MEASURES[(options := parser.parse_args()).measure](options)
