"""Writes the .h5ad files of this folder, with anndata itself. The values are made up."""

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

counts = np.array([[0, 50, 7, 0], [3, 0, 900, 1], [12, 5, 0, 0]])
obs = pd.DataFrame(
    {
        "patient": ["007", "Åsa", "P3"],
        "time": [1.5, np.nan, 3.0],
        "dead": [True, False, True],
        "stage": pd.Categorical(["II", None, "I"]),
        "age": pd.array([61, 70, None], "Int64"),
    },
    ["a", "b", "c"],
)
var = pd.DataFrame(index=["g1", "g2", "g3", "g4"])
anndata.settings.allow_write_nullable_strings = True
anndata.AnnData(counts / 4, obs, var, layers={"counts": sparse.csc_matrix(counts)}).write_h5ad("dense.h5ad")
anndata.AnnData(sparse.csr_matrix(counts / 4), obs, var).write_h5ad("sparse.h5ad", compression="gzip")
