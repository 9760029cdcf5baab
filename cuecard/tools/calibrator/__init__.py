"""Chooses the fields of an observation that answer a question, and writes them for a model to read."""

from cuecard.tools.calibrator.calibrator import Calibrator, Decision, Focus

__all__ = ["Calibrator", "Decision", "Focus"]
