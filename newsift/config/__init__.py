"""Settings, from `newsift.toml` and `NEWSIFT_*`."""

from newsift.config.load import load_settings
from newsift.config.settings import ChannelSettings, Settings

__all__ = ["ChannelSettings", "Settings", "load_settings"]
