"""The table of a scan's kept triplets, scored again in float64."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genewinnow.association.scopes import Scope, assign_roles
from genewinnow.association.significance import liquid_association, modified_la, p_value, q_values
from genewinnow.association.source import Source
from genewinnow.association.variables import VALUES_AT_ONCE
from genewinnow.config.association import ROLES

COLUMNS = ["x", "y", "z", "la", "n", "p", "q", "modified_la", "p_complete"]
DECIMALS = 12  # scores that differ only by the order of summing are ties


def triplet_table(
    source: Source, scope: Scope, candidates: np.ndarray, top: int
) -> tuple[pd.DataFrame, np.ndarray]:
    """The `top` highest and lowest candidates, highest first; and their members' numbers as x, y, z."""
    triplets, z_is_given = assign_roles(scope, candidates)
    table = measure(source, triplets, source.samples, z_is_given)
    highest, lowest = (np.lexsort((*triplets.T[::-1], sign * table["la"])) for sign in (-1, 1))
    kept = highest[np.isin(highest, [*highest[:top], *lowest[:top]])]
    table, triplets, z_is_given = table.iloc[kept].reset_index(drop=True), triplets[kept], z_is_given[kept]

    table[list(ROLES)] = source.variables.names[triplets]
    table["q"] = q_values(table["p"].to_numpy(), scope.count())
    table = table[COLUMNS]
    if source.held_out:
        held_out = measure(source, triplets, source.held_out, z_is_given)
        table = table.join(held_out[["la", "n", "p"]].add_suffix("_held_out"))
    if source.annotation_file:
        genes = source.annotation()["gene"]
        table = table.assign(**{f"{role}_gene": table[role].map(genes) for role in ROLES})
    return table, triplets


def measure(
    source: Source, triplets: np.ndarray, samples: Sequence[str], z_is_given: np.ndarray | bool = True
) -> pd.DataFrame:
    """la, n, p, modified_la and p_complete, from normal scores within `samples`."""
    given = np.broadcast_to(z_is_given, len(triplets))
    step = max(1, VALUES_AT_ONCE // (4 * len(samples)))
    parts = []
    for start in range(0, max(len(triplets), 1), step):
        rows = slice(start, start + step)
        x, y, z = scores = source.variables.scores(triplets[rows].T, samples)
        filled_x, filled_y, filled_z = np.nan_to_num(scores)
        columns = {
            "la": liquid_association(x, y, z).round(DECIMALS) + 0.0,  # no -0.0
            "n": np.isfinite(x * y * z).sum(axis=1),
            "p": p_value(filled_x, filled_y, filled_z, given[rows]),
            "modified_la": modified_la(x, y, z),
            "p_complete": p_value(x, y, z, given[rows]),
        }
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)


def profile_table(source: Source, along: Sequence[int], y: int, z: int) -> pd.DataFrame:
    """One row for each x of an ordered list."""
    triplets = np.array([(x, y, z) for x in along])
    table = pd.DataFrame(source.variables.names[triplets], columns=list(ROLES))
    table = table.join(measure(source, triplets, source.samples)[["la", "n", "p"]])
    if source.held_out:
        table["la_held_out"] = measure(source, triplets, source.held_out)["la"]
    return table
