"""Which gene sets go with the outcome, and which does the score follow?"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.stats import false_discovery_control

from genewinnow.genes.sets import FEWEST_GENES, features_by_gene, gene_values, sizes_of
from genewinnow.stats.enrichment import permute_sets, standardised
from genewinnow.stats.likelihood import loss_of
from genewinnow.stats.outcome import Outcome, strata_of
from genewinnow.stats.permutation import LEVEL
from genewinnow.training.prepared import Prepared
from genewinnow.validation.patients import pooled_ranks
from genewinnow.validation.questions.answer import Answer
from genewinnow.validation.result import Result
from genewinnow.wording import counted

GENES_AT_ONCE = 1000


def answer(result: Result, data: Prepared) -> Answer:
    evidence, resolved, sizes = result.evidence, result.gene_sets, sizes_of(result.gene_sets)
    tested, unseen = sizes[sizes >= FEWEST_GENES].rename("genes"), evidence.once()
    members = resolved[resolved["set"].isin(tested.index)]
    # No model enters this test, so the split's training patients count too.
    trained = [] if result.settings.is_cv else [evidence.patients(evidence.headline, "train")]
    patients = pd.concat([unseen, *trained], ignore_index=True)
    outcome, levels = Outcome.of(patients), _levels(members, tested.index, patients, data)

    found = permute_sets(levels, loss_of(outcome).residuals(), outcome.stratum, result.settings.seed)
    sets = tested.reset_index().assign(direction=np.where(found.z > 0, "worse", "better"), p=found.p)
    sets = sets.assign(q=false_discovery_control(found.p), z_score=found.z)
    sets = sets.iloc[np.lexsort((-np.abs(found.z), found.p))].reset_index(drop=True)

    both = standardised(np.vstack([pooled_ranks(unseen), levels[:, : len(unseen)]]), strata_of(unseen))
    followed = tested.reset_index().assign(correlation=(both[1:] @ both[0] / len(unseen)).round(6))
    followed = followed.sort_values("correlation", key=lambda r: -r.abs(), kind="stable", ignore_index=True)

    names = resolved.dropna(subset="name").drop_duplicates("name")
    facts = {
        "tested": len(sets),
        "found": int((sets["q"] <= LEVEL).sum()),
        "too_small": len(sizes) - len(sets),
        "fewest_genes": FEWEST_GENES,
        "patients": len(patients),
        "names": len(names),
        "names_found": int(names["feature"].count()),
        "names_ambiguous": int((names["by"] == "ambiguous").sum()),
    }
    method = (
        f"For each gene set of which the data hold {FEWEST_GENES} genes or more, the score statistics of its "
        f"standardised genes in a {loss_of(outcome).name} model were summed; a gene of several features was "
        f"their mean. Two-sided p-values came from up to {found.permutations:,} permutations of the patients "
        "within strata, which keeps the genes' correlation, and q-values from the Benjamini-Hochberg method."
    )
    tables = {"enrichment": sets, "score_sets": followed}
    return Answer(_sentence(sets, followed, result.verdict["signal"]), tables, method, facts)


def _levels(members: pd.DataFrame, sets: pd.Index, patients: pd.DataFrame, data: Prepared) -> np.ndarray:
    """Sets × patients: the sum of each one's standardised genes."""
    genes, pairs = features_by_gene(members), members[["set", "gene"]].dropna().drop_duplicates()
    names, columns = pd.Index(genes), data.features.sample_positions(patients["sample"])
    holds = csr_array(
        (np.ones(len(pairs)), (names.get_indexer(pairs["gene"]), sets.get_indexer(pairs["set"])))
    )
    levels, stratum = np.zeros((len(sets), len(patients))), strata_of(patients)
    for rows in (slice(start, start + GENES_AT_ONCE) for start in range(0, len(names), GENES_AT_ONCE)):
        values = gene_values(data.features, {name: genes[name] for name in names[rows]})
        levels += holds[rows].T @ standardised(values[:, columns], stratum)
    return levels


def _sentence(sets: pd.DataFrame, followed: pd.DataFrame, has_signal: bool) -> str:
    found, among = sets[sets["q"] <= LEVEL], f"{counted(len(sets), 'gene set')}"
    if found.empty:
        words = f"Of {among}, none clearly goes with the outcome (at a false discovery rate of {LEVEL:.0%})."
    else:
        words = (
            f"Of {among}, {len(found):,} go{'es' * (len(found) == 1)} with the outcome (at a false discovery "
            f"rate of {LEVEL:.0%}), led by {found['set'].iloc[0]} (higher is {found['direction'].iloc[0]})."
        )
    if not has_signal:  # a score of noise follows some set too
        return words
    name, correlation = followed[["set", "correlation"]].iloc[0]
    return f"{words} The score follows {name} most closely (correlation {correlation:+.2f})."
