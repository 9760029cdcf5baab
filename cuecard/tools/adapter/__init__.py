"""Turns a tool's raw result into a typed observation."""

from cuecard.tools.adapter.adapter import Adapter
from cuecard.tools.adapter.declaration import observed

__all__ = ["Adapter", "observed"]
