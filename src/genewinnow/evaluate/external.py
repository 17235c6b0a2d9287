"""An external cohort as a fold: the run's training patients train, and all of its patients are tested."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from genewinnow.config.evaluate import Limits
from genewinnow.data.cohort import Cohort
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.evaluate.folds import Fold
from genewinnow.evaluate.prepared import PreparedFold, combined_among
from genewinnow.formats.tables import listed
from genewinnow.prepare.preparer import Inputs
from genewinnow.prepare.study import with_absent
from genewinnow.search.signature import Signature

OWN = "\t"  # marks the run's own samples, whose ids an external cohort may reuse


def external_fold(
    own: PreparedFold, patients: pd.DataFrame, features: FeatureMatrix, clinical: pd.DataFrame
) -> PreparedFold:
    """The baselines are refitted on the features, and the clinical columns, that both cohorts have."""
    training, names = own.fold.training, own.features.features
    usable = own.searched.features.intersection(features.features, sort=False)
    ours = own.features.select(samples=training["sample"])
    both = FeatureMatrix(
        np.hstack([ours.values, features.padded(names).values]),
        names,
        (OWN + ours.samples).append(features.samples),
    )
    shared = [name for name in own.clinical if name in clinical]
    return replace(
        own,
        fold=Fold(pd.concat([training.assign(sample=OWN + training["sample"]), patients]), own.fold.seed),
        features=both,
        candidates=list(usable) if 0 < len(usable) < len(names) else own.candidates,
        clinical=pd.concat([own.clinical[shared].rename(index=OWN.__add__), clinical[shared]]),
    )


def shared_clinical(external: Cohort, own: pd.DataFrame) -> pd.DataFrame:
    """Those of the run's clinical columns that the external cohort has too, and of the same type."""
    columns = {}
    for name in own:
        with suppress(GenewinnowError):
            found = external.covariates([] if name == "age" and "age" in external.clinical else [name])
            column = found["age"] if name == "age" and "age" in found else found.iloc[:, -1]
            if own[name].dtype != object:
                columns[name] = pd.to_numeric(column, errors="coerce")
            elif column.isin(own[name].dropna()).any():
                columns[name] = column.where(column.isin(own[name].dropna()))
    return pd.DataFrame(columns).dropna(axis=1, how="all")


def external_patients(
    external: Cohort, limits: Limits, twins: Mapping[str, str], split: pd.DataFrame
) -> tuple[pd.DataFrame, list[str]]:
    """The columns of split.tsv, and warnings."""
    patients = external.patients(limits)
    patients.insert(1, "set", "external")
    warnings = _leave_out_twins(patients, twins, split)
    patients = patients[patients["sample"].isin(external.samples["sample"])]
    if patients["label"].isna().all() and (patients["time"].isna() | patients["event"].isna()).all():
        if not twins:
            raise GenewinnowError(
                f"None of its {len(patients)} patients with data has a known outcome. "
                "Check its clinical table and columns."
            )
        warnings.append("No new patient with a known outcome is left, so this cohort validates nothing.")
    return patients, warnings


def external_predictions(
    table: pd.DataFrame, signatures: Mapping[str, Signature], inputs: Inputs, headline: str
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """Without the scores of samples that lack most of a model's inputs; and each model's absent inputs."""
    table, not_found = table.copy(), {}
    for name, model in signatures.items():
        needed, not_found[name] = with_absent(inputs, model.inputs, model.is_vote)
        unscored = model.predict(needed).query("risk == 'undefined'")["sample"]
        if name == headline and not_found[name] and len(unscored) == len(inputs.matrix.samples):
            raise GenewinnowError(
                f"{_lack(name, model, not_found[name])} That is too many for a score. Check the "
                "`annotation` of both cohorts, or limit the search to shared genes with gp.candidates."
            )
        rows = table["model"].isin([name, combined_among({*table["model"]})] if name == headline else [name])
        rows &= table["sample"].isin(unscored)
        table.loc[rows, ["score", "risk"]] = np.nan, "undefined"
    return table, not_found


def absence_notes(signatures: Mapping[str, Signature], not_found: Mapping[str, list[str]]) -> list[str]:
    return [_lack(name, signatures[name], absent) for name, absent in not_found.items() if absent]


def _lack(name: str, model: Signature, absent: list[str]) -> str:
    return f"It lacks {len(absent):,} of the {name} model's {len(model.inputs):,} inputs: {listed(absent)}."


def _leave_out_twins(patients: pd.DataFrame, twins: Mapping[str, str], split: pd.DataFrame) -> list[str]:
    warnings = []
    copies = patients["sample"].isin(twins)
    patients.loc[copies, ["label", "time", "event"]] = np.nan
    patients.loc[copies, "reason"] = [f"duplicate of {twins[name]}" for name in patients["sample"][copies]]
    if twins:
        pairs = listed([f"{copy} = {original}" for copy, original in twins.items()])
        warnings.append(f"Duplicates of this run's own patients ({len(twins)}) are in no metric: {pairs}.")
    if namesakes := patients["sample"][~copies & patients["sample"].isin(split["sample"])].tolist():
        warnings.append(
            f"Some ids ({len(namesakes)}) are also in this run's own cohort, with other data: "
            f"{listed(namesakes)}. They were kept; if they are duplicate patients, remove them."
        )
    return warnings
