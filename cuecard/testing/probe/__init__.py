"""`cuecard check --model`: one real call of each kind, and what to change."""

from cuecard.testing.probe.trials import ModelTrial, advice, try_model

__all__ = ["ModelTrial", "advice", "try_model"]
