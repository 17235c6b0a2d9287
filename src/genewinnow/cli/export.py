"""Write a saved model as a scorer that needs no genewinnow: Python, R, a workbook or a web page."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from genewinnow.errors import GenewinnowError, errors_about


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="genewinnow export", description=__doc__)
    parser.add_argument("model", metavar="MODEL", type=Path, help="such as results/run/model/compact.json")
    parser.add_argument("--to", type=str.lower, choices=("python", "r", "xlsx", "html"), required=True)
    parser.add_argument("--output", metavar="FILE", type=Path, required=True, help="the file to write")
    reference = "for chips: the run's folder `reference`, if it is not beside the model's folder"
    parser.add_argument("--reference", metavar="FOLDER", type=Path, help=reference)
    study = (
        "for a model of several studies: the one whose platform the scorer is for, to score each sample alone"
    )
    parser.add_argument("--study", metavar="NAME", help=study)
    options = parser.parse_args(arguments)

    # --help needs no pandas
    from genewinnow.export.measured import recipe_of
    from genewinnow.export.scripts import script
    from genewinnow.export.workbook import write_workbook
    from genewinnow.formats.output import write_text
    from genewinnow.model.file import load_model
    from genewinnow.model.on_study import on_study

    signature = on_study(load_model(options.model, options.reference), options.study)
    signature.require_risk("`export`")
    if options.output.is_dir() or options.output.resolve() == options.model.resolve():
        raise GenewinnowError(f"--output {options.output} is a folder or the model itself. Name a new file.")
    with errors_about(f"{options.model} cannot be exported"):
        if options.to == "xlsx":
            write_workbook(signature, options.output)
        else:
            write_text(script(signature, options.to), options.output)
    print(f"Wrote {options.output}. {recipe_of(signature).values}")
    return 0
