"""A cohort from a few lines of text, with ` | ` between the rows."""

from genewinnow.data.load import load_cohort
from support.geo_mirror import cohort_with, put


def put_table(path, text):
    return str(put(path, text.replace(" | ", "\n") + "\n"))


def put_matrix(path, names):
    """Each sample's values are its place among the names, plus a half."""
    values = "\t".join(f"{at}.5" for at in range(len(names)))
    return str(put(path, "\t".join(["gene", *names]) + f"\nTP53\t{values}\nMYC\t{values}\n"))


def small_cohort(folder, text, names, **keys):
    files = {"clinical": put_table(folder / "mine.csv", text), "matrix": put_matrix(folder / "m.tsv", names)}
    return load_cohort(cohort_with(**files | keys), folder / "out", folder / "cache")


def origins(cohort):
    """The place in the user's matrix of each sample that was kept."""
    matrix = cohort.measurements
    return dict(zip(matrix.samples, matrix.values[0].astype(int).tolist(), strict=True))
