from pathlib import Path

import pandas as pd

from genewinnow.evaluate.patients import concordance
from genewinnow.evaluate.plots import baselines_figure
from genewinnow.evaluate.verdict import too_few_permutations
from genewinnow.figures import save_figure
from genewinnow.formats.output import write_json, write_tsv
from genewinnow.pipeline.jobs.inputs import Table
from genewinnow.pipeline.jobs.judged import Judged
from genewinnow.progress import log


def assess_models(
    judged: Judged,
    fold_random: Table | None,
    randoms: int,
    simulated: bool,
    predictions: Path,
    metrics: Path,
    verdict: Path,
    comparisons: Path,
    random: Path,
    comparison_figure: list[Path],
) -> None:
    final, evidence, headline = judged.final, judged.evidence, judged.headline
    prepared, permutation_test = final.prepared, judged.permutation_test
    for name in judged.titles.keys() & judged.signatures.keys():
        log.warning("evaluate.given.%s takes the place of the baseline of that name.", name)

    size = len(judged.signatures[headline].inputs)
    if fold_random is None:
        held_out = evidence.patients(headline)
        scores = prepared.random_scores(size, randoms)[
            :, final.features.samples.get_indexer(held_out["sample"])
        ]
        fold_random = pd.DataFrame({"c_index": map(concordance(held_out).index, scores)})
    about_random = {"size": size} | (
        {"set_size": len(prepared.searched.features)}
        if final.candidates and final.learning.random_sets
        else {}
    )
    decided = evidence.verdict(fold_random["c_index"], about_random)
    if permutation_test is not None:
        decided["warnings"] += too_few_permutations(int(permutation_test["permutations"].min()))

    figure = baselines_figure(evidence.metrics, evidence.titles, headline, decided["random_signatures"])
    save_figure(figure, *comparison_figure, simulated=simulated)
    table = evidence.fitted[evidence.fitted["model"].isin(judged.ours.curves)]
    table.insert(1, "set", table["sample"].map(final.split.set_index("sample")["set"]).fillna("excluded"))
    write_tsv(table, predictions)
    write_tsv(evidence.metrics, metrics)
    write_tsv(evidence.comparisons, comparisons)
    write_tsv(fold_random, random)
    write_json(decided | {"simulated": simulated}, verdict)
    log.info("%s %s", decided["reason"], decided["baselines_reason"])
    for warning in decided["warnings"]:
        log.warning("%s", warning)
