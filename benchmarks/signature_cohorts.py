"""The cohorts of signatures.py: real ones, each with a prior from other organs, and simulated ones."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.formats.annotation import read_annotation
from genewinnow.stats.outcome import Outcome
from harness import real_data

BRAIN, BLOOD = ("GBM", "LGG"), ("LAML",)
OF_COUNTS = "TCGA-OV"  # the one cohort that is not on a log scale


class Study(NamedTuple):
    stem: str
    organ: tuple[str, ...]  # the TCGA cancers that its prior leaves out
    is_held_back: bool = False  # no method or constant was chosen on it


def _panel(name: str, *organ: str, held_back: bool = False) -> Study:
    return Study(f"cohorts/panel/{name}_", organ, held_back)


COHORTS = {
    "Uppsala": Study("uppsala/", ("BRCA",)),
    "CHOP": Study("cohorts/chop_", BLOOD),
    "R-CHOP": Study("cohorts/rchop_", BLOOD),
    "Hatzis": Study("cohorts/hatzis_", ("BRCA",)),
    **{
        name: Study(f"cohorts/glioma/{name.lower()}_", BRAIN, name == "Joo")
        for name in ("Freije", "Phillips", "Nutt", "Ducray", "Joo")
    },
    "METABRIC": _panel("breast_metabric", "BRCA"),
    "GSE26901": _panel("gastric_gse26901", "STAD"),
    "GSE50081": _panel("lung_gse50081", "LUAD", "LUSC", held_back=True),
    "GSE51088": _panel("ovarian_gse51088", "OV", held_back=True),
    "Barwick": _panel("prostate_barwick", held_back=True),
    "IMvigor210": _panel("bladder_imvigor210", "BLCA", held_back=True),
    "TCGA-OV": Study("cohorts/tcga_ov_", ("OV",)),
    "TCGA-BLCA": _panel("tcga_blca", "BLCA"),
    "TCGA-BRCA": _panel("tcga_brca", "BRCA", held_back=True),
    "TCGA-GBM": _panel("tcga_gbm", *BRAIN),
    "TCGA-KIRC": _panel("tcga_kirc", "KIRC", "KIRP"),
    "TCGA-LGG": _panel("tcga_lgg", *BRAIN),
    "TCGA-LUAD": _panel("tcga_luad", "LUAD", "LUSC", held_back=True),
    "TCGA-PAAD": _panel("tcga_paad", "PAAD", held_back=True),
    "TCGA-STAD": _panel("tcga_stad", "STAD"),
    "TCGA-UCEC": _panel("tcga_ucec", "UCEC", "CESC"),
}
# Of independent standard normal genes, beside three linear effects.
EFFECTS = {
    "U-shape": lambda genes: 0.5 * genes[0] ** 2,
    "threshold": lambda genes: 1.5 * (genes[0] > 0.5),
    "ratio": lambda genes: 0.6 * np.clip(genes[0] / genes[1], -2, 2),
    "product of three": lambda genes: 0.8 * genes[:3].prod(axis=0),
    "linear": lambda genes: 0,
}


def simulate(effect: str, seed: int) -> tuple[FeatureMatrix, Outcome, np.ndarray]:
    """5,000 genes × 1,500 patients, and their true log hazards. About 43% of the times are censored."""
    random = np.random.default_rng([seed, 1])
    values = random.standard_normal((5000, 1500), dtype=np.float32)
    hazard = EFFECTS[effect](values) + np.array([0.5, -0.5, 0.4]) @ values[3:6]
    death, leaving = random.exponential(np.exp(hazard.mean() - hazard)), random.exponential(1.5, len(hazard))
    genes = FeatureMatrix(values, "g" + pd.RangeIndex(len(values)).astype(str), pd.RangeIndex(len(hazard)))
    return genes, Outcome.survival(np.minimum(death, leaving), death < leaving), hazard


def as_measured(name: str) -> tuple[FeatureMatrix, Outcome]:
    data, stem = real_data(), COHORTS[name].stem
    if name == "Uppsala":
        table, matrix = pd.read_csv(data / stem / "clinical.csv", index_col=0).iloc[:, -2:], "expression_1000"
    else:
        table = pd.read_table(data / f"{stem}clinical.tsv", index_col=0).iloc[:, :2]
        matrix = "counts" if name == OF_COUNTS else "expression"
    table = table.apply(pd.to_numeric, errors="coerce").dropna()
    genes = FeatureMatrix.read(data / f"{stem}{matrix}.tsv.gz", table.index).select(samples=list(table.index))
    return genes, Outcome.survival(*table.to_numpy().T)


@cache
def read_cohort(name: str) -> tuple[FeatureMatrix, Outcome]:
    """On a log scale, with no gaps."""
    genes, outcome = as_measured(name)
    values = genes.values
    if name == OF_COUNTS:
        values = np.log2(1 + 1e6 * values / values.sum(axis=0))
    is_whole = np.isfinite(values).all(axis=1)
    genes = replace(genes, values=values[is_whole].astype(np.float32), features=genes.features[is_whole])
    return genes, outcome


@cache
def prior_of(name: str) -> pd.Series:
    """By feature: Stouffer's z over TCGA's cancers of other organs."""
    table = pd.read_table(real_data() / "genes/prognostic_z.tsv.gz", index_col=0)
    cancers = table.drop(columns=["entrez_id", "stouffer", *COHORTS[name].organ])
    z = (cancers.sum(axis=1) / np.sqrt(cancers.count(axis=1))).groupby(level=0).mean()
    features = read_cohort(name)[0].features.to_series()
    return features.map(_symbols()).fillna(features).map(z).dropna()


@cache
def _symbols() -> pd.Series:
    """Of probe sets and Ensembl ids."""
    probes = pd.Series(read_annotation(real_data() / "annotation/GPL96.txt.gz").genes)
    hgnc = pd.read_table(real_data() / "genes/hgnc.tsv.gz", usecols=["symbol", "ensembl_gene_id"]).dropna()
    both = pd.concat([probes, hgnc.set_index("ensembl_gene_id")["symbol"]])
    return both[~both.index.duplicated()]
