"""The templates of all pages."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from genewinnow.report.formatting import FILTERS
from genewinnow.report.metrics import Metrics
from genewinnow.report.pictures import Pictures
from genewinnow.stats.intervals import Estimate


def load_template(name: str, pictures: Pictures) -> Template:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= FILTERS
    environment.globals |= {"pictures": pictures, "Estimate": Estimate, "Metrics": Metrics}
    return environment.get_template(name)
