from pathlib import Path

from genewinnow.evaluate.trial_plots import permutations_figure, repeats_figure, stability_figure
from genewinnow.evaluate.trial_summary import permutation_test, selection_tables, spread, warn_of_failures
from genewinnow.figures import save_figure
from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.jobs.inputs import Genes, Table
from genewinnow.progress import log


def summarise_repeats(
    trials: Table,
    chosen: Table,
    genes: Genes,
    headline: str,
    simulated: bool,
    scores: Path,
    summary: Path,
    features: Path,
    gene_table: Path,
    spread_figure: list[Path],
    figure: list[Path],
) -> None:
    warn_of_failures(trials)
    repeats = int(trials["trial"].max())
    by_feature, by_gene = selection_tables(chosen, genes, headline, repeats)
    write_tsv(trials.rename(columns={"trial": "repeat"}), scores)
    write_tsv(spread(trials), summary)
    write_tsv(by_feature, features)
    write_tsv(by_gene, gene_table)
    save_figure(repeats_figure(trials), *spread_figure, simulated=simulated)
    save_figure(stability_figure(by_feature, by_gene, headline, repeats), *figure, simulated=simulated)


def summarise_permutations(
    trials: Table, is_cv: bool, simulated: bool, scores: Path, test: Path, figure: list[Path]
) -> None:
    if is_cv:  # the folds' mean
        trials = (
            trials.groupby(["trial", "model", "metric"], as_index=False, sort=False).mean().assign(note=None)
        )
    warn_of_failures(trials)
    if (count := trials["trial"].max()) < 19 and not is_cv:  # the verdict of a cross-validation says so
        log.warning("%d permutations cannot give a p-value of 0.05; evaluate.permutations needs 19.", count)
    write_tsv(trials.rename(columns={"trial": "permutation"}), scores)
    write_tsv(found := permutation_test(trials), test)
    save_figure(permutations_figure(trials, found), *figure, simulated=simulated)
