"""What rules/eddie.smk needs to know. It imports nothing heavy."""

from pathlib import Path

from genewinnow.config.eddie import Eddie
from genewinnow.errors import GenewinnowError
from genewinnow.pipeline.resources import plain_errors

SIMULATED = "simulated"
FIGURES = ("best_tree", "signals", "rates")


def stocks(settings: Eddie) -> dict[str, str]:
    """Each stock's price file."""
    with plain_errors():
        if not settings.prices:
            raise GenewinnowError(
                "The target eddie needs prices. Set `eddie: {prices: {NAME: FILE}}`; "
                f"the word `{SIMULATED}` in place of a file gives stand-in data."
            )
    return settings.prices


def price_file(settings: Eddie, stock: str) -> Path | list[Path]:
    source = stocks(settings)[stock]
    if source == SIMULATED:
        return []
    with plain_errors():
        if not (path := Path(source).expanduser()).is_file():
            raise GenewinnowError(f"eddie.prices.{stock}: there is no file {path}. Correct the path.")
    return path


def as_timed(settings: Eddie) -> Eddie:
    """As much work as the timing of the paper's populations, to size its job."""
    return settings.model_copy(update={"population": 1000, "runs": 13})


def memory_mb(settings: Eddie) -> float:
    """Room for a batch of small runs or one large one, if every tree were as large as its depth allows."""
    tree_bytes = 20 * settings.max_depth * 2**settings.max_depth
    table_bytes = 100 * settings.max_period * (settings.training_days + settings.test_days)
    return 1000 + (settings.population * tree_bytes + table_bytes) / 1e6


def minutes(settings: Eddie) -> float:
    trees = settings.runs * settings.population * settings.generations
    evaluations = trees * (1 + settings.hill_climbing * settings.hill_climbing_steps)
    return 10 + evaluations * settings.training_days / 1e9
