"""A cohort's quality: the table of its samples, and what a reader must know of them."""

from typing import Any

import pandas as pd

from genewinnow.data.cohort import Cohort
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.formats.tables.reader import listed
from genewinnow.prepare.annotation import coverage_warning
from genewinnow.progress import log
from genewinnow.quality import batches, outliers


def survey(
    cohort: Cohort, features: FeatureMatrix, annotation: pd.DataFrame, chips: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """`chips` is what `judge_chips` found, for a cohort of chips."""
    relative = outliers.relative_log_expression(features)
    table = outliers.distance_measures(relative)
    if isinstance(cohort.measurements, FeatureMatrix):
        table = table.join(outliers.value_measures(cohort.measurements, cohort.kind == "counts"))
    reasons, dates = pd.Series("", table.index), pd.Series(index=table.index, dtype=object)
    if chips is not None:
        reasons.update(_chip_reasons(chips))
        dates = chips.sort_values("chip_type").groupby("sample")["scan_date"].first()
    reasons.update(outliers.outlier_reasons(table[reasons == ""], relative.shape[1]))

    sound = table.index[reasons == ""] if (reasons == "").any() else table.index
    components, factors = batches.principal_components(relative, sound), batches.sample_factors(cohort, dates)
    groups, effects = batches.clusters(components, sound), batches.explained(components, factors.loc[sound])
    table = table.join(components.scores).round(4)
    table = table.assign(scan_date=dates, cluster=groups, outlier=(reasons != "").astype(int), reason=reasons)
    summary = {
        "features": len(features.features),
        "features_used": relative.shape[1],
        "compared": len(table) >= outliers.FEWEST_SAMPLES and relative.shape[1] >= outliers.FEWEST_FEATURES,
        "variance_shares": components.shares.round(4),
        "factors": effects.to_dict("records"),
        "batches": batches.describe_batches(cohort, dates, effects, groups),
        "annotation": coverage_warning(annotation, len(features.features)),
    }
    if odd := table.index[table["outlier"] == 1].tolist():
        log.warning("Outliers: %s. The report says why, and cohort.exclude leaves samples out.", listed(odd))
    return table.rename_axis("sample").reset_index(), summary


def _chip_reasons(chips: pd.DataFrame) -> pd.Series:
    reasons = chips["reason"]
    if chips["chip_type"].nunique() > 1:
        reasons = chips["chip_type"] + " chip: " + reasons
    return reasons[chips["reason"] != ""].groupby(chips["sample"]).agg(" ".join)
