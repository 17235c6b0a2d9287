"""The templates of all pages."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from genewinnow.evaluate.estimate import Estimate
from genewinnow.report.formatting import FILTERS
from genewinnow.report.results import Results


def load_template(name: str, run: Results) -> Template:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= FILTERS
    environment.globals |= {"run": run, "Estimate": Estimate}
    return environment.get_template(name)
