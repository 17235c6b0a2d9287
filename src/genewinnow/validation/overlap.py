"""Whether the external cohorts have enough of the features that the search may use."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import listed

# With a quarter absent, one formula of eight inputs in forty lacks most of them, and so gives no score.
LEAST_SHARED = 0.75


def require_overlap(
    features: pd.Index, candidates: Sequence[str] | None, absent: Mapping[str, Collection[str]]
) -> dict[str, dict[str, int]]:
    """Each cohort's count of the searched features. `absent` holds those that it lacks."""
    searched = features if candidates is None else features[features.isin(candidates)]
    counts = {}
    for name, lacking in absent.items():
        lacked = searched[searched.isin(lacking)].tolist()
        counts[name] = {"searched": len(searched), "shared": len(searched) - len(lacked)}
        if counts[name]["shared"] < LEAST_SHARED * len(searched):
            raise GenewinnowError(
                f"In evaluate.external.{name}: it has only {counts[name]['shared']:,} of the "
                f"{len(searched):,} features that the search may use, and a validation needs "
                f"{LEAST_SHARED:.0%}. It lacks {listed(lacked, 3)}. Set `gp.shared_with_external: true` to "
                "search only the shared ones. If it has them under other names, set genes.table or its "
                "`annotation`."
            )
    return counts
