"""What the report's rule takes from the settings."""

from typing import Any

from genewinnow.config.search import Budget
from genewinnow.config.settings import Settings
from genewinnow.pipeline.search import search_settings

UNREPORTED = {"lgp", "eddie", "tiles", "fujiyama", "device", "max_threads", "cache"}


def reported_settings(settings: Settings) -> dict[str, Any]:
    """All but the settings that can change nothing on the page, with the search's size if it is known."""
    found = settings.model_dump(mode="json", exclude=UNREPORTED, exclude_none=True)
    found["gp"] |= search_settings(settings).model_dump(
        mode="json", include=set(Budget.model_fields), exclude_none=True
    )
    return found
