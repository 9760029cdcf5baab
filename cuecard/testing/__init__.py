"""Tools for testing an assistant without a real model."""

from cuecard.testing.model import Call, ScriptedModel, plan

__all__ = ["Call", "ScriptedModel", "plan"]
