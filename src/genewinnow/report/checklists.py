"""The reporting guidelines' items, with the sections that answer each, and what is left to authors."""

from pathlib import Path

import pandas as pd


def checklists() -> pd.DataFrame:
    """guideline, item, topic, sections (their names in the report, parted by spaces), authors."""
    return pd.read_csv(
        Path(__file__).with_name("templates") / "checklists.tsv", sep="\t", dtype=str, keep_default_na=False
    )
