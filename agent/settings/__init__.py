"""Settings are read once, into one typed object, and passed down."""

from agent.settings.layers import owner_values
from agent.settings.typed import Settings, parse_settings

__all__ = ["Settings", "load_settings"]


def load_settings() -> Settings:
    """The owner's settings: the environment, then `.env`, then what the Settings page saved."""
    return parse_settings(owner_values())
