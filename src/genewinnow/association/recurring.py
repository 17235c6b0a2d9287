"""The genes that turn up in many of a scan's triplets."""

import pandas as pd

from genewinnow.config.association import ROLES

COLUMNS = ["gene", "triplets", "significant", "partners", "strongest_la", "features"]


def recurring_genes(triplets: pd.DataFrame, significant: float) -> pd.DataFrame:
    """Those in two or more kept triplets. A feature with no gene stands for itself.

    A role that has just one member is left out, as the scan put it in every triplet.
    """
    roles = [role for role in ROLES if triplets[role].nunique() > 1]
    if not roles:
        return pd.DataFrame(columns=COLUMNS)
    members = pd.concat(
        triplets[["la", "q"]].assign(
            feature=triplets[role], gene=triplets.get(f"{role}_gene", triplets[role]).fillna(triplets[role])
        )
        for role in roles
    ).reset_index(names="triplet")
    once = members.drop_duplicates(["gene", "triplet"]).sort_values("la", key=abs, ascending=False)
    pairs = once.merge(once, on="triplet").query("gene_x != gene_y")
    table = pd.DataFrame(
        {
            "triplets": once.groupby("gene").size(),
            "significant": (once["q"] < significant).groupby(once["gene"]).sum(),
            "partners": pairs.groupby("gene_x")["gene_y"].nunique(),
            "strongest_la": once.groupby("gene")["la"].first(),
            "features": members.drop_duplicates("feature").groupby("gene")["feature"].agg(", ".join),
        }
    )
    table = table.fillna({"partners": 0}).astype({"partners": int}).rename_axis("gene").reset_index()
    return table.query("triplets > 1").sort_values(
        ["significant", "triplets"], ascending=False, kind="stable"
    )
