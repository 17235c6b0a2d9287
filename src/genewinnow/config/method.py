"""What `train` takes from the settings."""

from typing import Any

from genewinnow.config.chips import Chips
from genewinnow.config.search import Gp, Learning, Models
from genewinnow.config.section import Section, key


class Method(Section):
    """A job is given only the parts that it uses, so that a change in the others does not rerun it."""

    learning: Learning
    chips: Chips = key({})
    gp: Gp = key({})  # sizes that it lacks are chosen from the data's
    models: Models = key({})
    given: dict[str, Any] = key({})  # what makes each one's `Given`
    simulated: bool = False

    def with_given(self, given: dict[str, Any]) -> "Method":
        """Once their names have been matched to features."""
        return self.model_copy(update={"given": given})

    def only(self, *parts: str) -> "Method":
        return Method(**{name: getattr(self, name) for name in ("learning", *parts)})
