"""Derives the second table of who.yaml from the first: python who_tables.py resources/who"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

AGES = ["LT1", "1-4", *(f"{age}-{age + 4}" for age in range(5, 100, 5)), "100PLUS"]
# WHO's world standard population, in percent (Ahmad et al. 2001). Its first band is divided by years.
STANDARD = [8.86 / 5, 8.86 * 4 / 5, 8.69, 8.60, 8.47, 8.22, 7.93, 7.61, 7.15, 6.59, 6.04, 5.37, 4.55]
STANDARD += [3.72, 2.96, 2.21, 1.52, 0.91, 0.44, 0.15, 0.04, 0.005]
COPIED = {"GGE": "WHS7_113", "FD75": "LIFE_0000000032.AGE75-79.FMLE", "MD70": "LIFE_0000000032.AGE70-74.MLE"}


def triplets(indicators: pd.DataFrame) -> pd.DataFrame:
    """The mortality rates are the life tables' deaths per 100,000, standardised for age."""
    table = pd.DataFrame({name: indicators[column] for name, column in COPIED.items()})
    for name, sex in (("FMR_derived", "FMLE"), ("MMR_derived", "MLE")):
        rates = indicators[[f"LIFE_0000000029.AGE{age}.{sex}" for age in AGES]]
        table[name] = (100_000 * np.average(rates, axis=1, weights=STANDARD)).round(1)
    return table


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    found = triplets(pd.read_table(folder / "who_gho_2012.tsv.gz", index_col=0))
    found.to_csv(folder / "who_gala_triplets.tsv", sep="\t")
