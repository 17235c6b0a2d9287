"""Trains on one real cohort and validates on others. docs/external.md has the figures."""

import genewinnow
from harness import THREADS, print_table, real_data

# For each training cohort: the clinical column beside age, the horizon, and the external cohorts.
STUDIES = {
    "glioma/freije": ("grade", 2, ["glioma/phillips", "glioma/nutt", "glioma/ducray", "glioma/joo"]),
    "panel/breast_metabric": ("stage", 5, ["panel/tcga_brca"]),
}
WITHOUT_AGE = "glioma/nutt"
SHOWN = [
    *((model, "c_index") for model in ("compact", "committee", "clinical", "combined")),
    ("compact", "observed_over_expected"),
]


def cohort(stem):
    path, roles = real_data() / "cohorts" / stem, ["time", "event", *["age"] * (stem != WITHOUT_AGE)]
    columns = {role: role for role in roles}
    return genewinnow.Cohort.from_files(
        matrix=f"{path}_expression.tsv.gz", clinical=f"{path}_clinical.tsv", columns=columns
    )


def figures(metrics):
    table = metrics.set_index(["model", "metric"]).sort_index()
    return ["{value:.2f} ({low:.2f} to {high:.2f})".format(**table.loc[[own]].iloc[0]) for own in SHOWN]


def main():
    for stem, (column, horizon, others) in STUDIES.items():
        external = {other.split("/")[1]: {"cohort": cohort(other)} for other in others}
        result = genewinnow.discover(
            cohort(stem),
            n_jobs=THREADS,
            progress=False,
            gp={"shared_with_external": True},
            evaluate={"clinical": [column], "horizon": horizon, "external": external},
        )
        rows = [["itself, cross-validated", *figures(result.metrics.query("set != 'train'"))]]
        rows += [[name, *figures(own.metrics)] for name, own in result.external.items()]
        print_table([f"trained on {stem}", *map(" ".join, SHOWN)], rows)
        print(*(own.summary["claim"] for own in result.external.values()), sep="\n", end="\n\n")


if __name__ == "__main__":
    main()
